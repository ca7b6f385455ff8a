//! The stdio transport: one message, or one batch, to a line.

use jiff::Timestamp;
use wakeline_model::{Exit, Report, Subject};

use super::connection::{Connection, Envelope};
use super::lines::{Line, Lines};
use super::message::Message;
use super::reporter::{Reporter, Transport};
use super::request::Outcome;
use super::{Server, Side};
use crate::{Setup, mend_utf8, parse_json};

/// Each method gives the reports that its news completes.
pub struct Stdio {
    connection: Connection,
    /// By [`Side`].
    lines: [Lines; 2],
    is_replayed: bool,
}

impl Stdio {
    pub fn new(setup: Setup, server: Server) -> Self {
        let reporter = Reporter::new(setup, Transport { name: "pipe", server, pid: None });
        Self {
            connection: Connection::new(reporter),
            lines: Default::default(),
            is_replayed: false,
        }
    }

    /// From now on this process answers: from a recording, or as the real server.
    pub fn answered_by(&mut self, pid: u32, is_replayed: bool) {
        (self.connection.reporter.transport.pid, self.is_replayed) = (Some(pid), is_replayed);
    }

    pub fn push(&mut self, from: Side, bytes: &[u8], at: Timestamp) -> Vec<Report> {
        self.lines[from as usize].push(bytes).into_iter().for_each(|it| self.read(from, it, at));
        self.connection.reporter.take()
    }

    /// Puts a step of the relay's own into the session.
    pub fn adopt(&mut self, report: Report) -> Vec<Report> {
        self.connection.reporter.adopt(report);
        self.connection.reporter.take()
    }

    /// Some bytes, of either side, will never be pushed.
    pub fn skip(&mut self, cause: &str, at: Timestamp) -> Vec<Report> {
        self.lines.fill_with(Lines::after_gap);
        self.connection.reporter.loss(cause, at);
        self.connection.reporter.take()
    }

    /// The server's process has ended.
    pub fn close(&mut self, exit: Exit, at: Timestamp) -> Vec<Report> {
        for from in [Side::Client, Side::Server] {
            let last = self.lines[from as usize].finish();
            self.read(from, last, at);
        }
        let death = match exit {
            Exit::Code(0) | Exit::Stopped(_) | Exit::Unseen => None,
            Exit::Code(code) => Some(format!("the server exited with code {code}")),
            Exit::OutOfMemory => Some("the server ran out of memory".to_owned()),
            Exit::Signal(signal) => Some(format!("the server was killed by signal {signal}")),
        };
        let outcome = |from| match (from, &death) {
            (Side::Client, Some(death)) => Outcome::Failed(format!("no answer: {death}")),
            _ => Outcome::Unanswered,
        };
        self.connection.end_all(outcome, at);
        let reporter = &mut self.connection.reporter;
        death.into_iter().for_each(|how| reporter.death(how, at));
        reporter.tell_of_session(Subject::Exit(at, exit));
        reporter.take()
    }

    fn read(&mut self, from: Side, line: Line, at: Timestamp) {
        let (Line::Whole(bytes) | Line::AfterGap(bytes)) = &line else {
            return self.connection.reporter.loss("one is longer than 64 MiB", at);
        };
        let text = mend_utf8(bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        let messages = parse_json(text).map(Message::all_in).unwrap_or_default();
        if messages.is_empty() && !text.is_empty() && matches!(line, Line::Whole(_)) {
            self.connection.reporter.stray_text(from, text, at);
        }
        let envelope = Envelope { from, stream: None, at, is_replayed: self.is_replayed };
        messages.into_iter().for_each(|message| self.connection.see(message, envelope));
    }
}
