//! The stdio transport, until the real server is needed.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::Child;

use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use wakeline_decode::mcp::Side;
use wakeline_engine::replay::{Understudy, Verdict};
use wakeline_engine::run::is_ignored;

use super::{frame, is_lasting};
use crate::mcp::wrap::News;
use crate::pipe;
use crate::recorder::Feed;

pub(crate) struct StdioStandIn {
    understudy: Understudy,
    locator: String,
    /// Can be read once a signal has come that would end a server.
    stop: UnixStream,
}

/// What the real server has missed.
pub(crate) struct Handover {
    handshake: Vec<Value>,
    /// Read from the client, and not answered.
    unanswered: Vec<u8>,
    stop: UnixStream,
}

impl StdioStandIn {
    /// `None` unless a replay serves this server.
    pub(crate) fn find(locator: &str) -> io::Result<Option<Self>> {
        let Some(understudy) = Understudy::find() else { return Ok(None) };
        if matches!(understudy.ask(locator, &Value::Null)?, Verdict::Live) {
            return Ok(None);
        }
        let (stop, bell) = UnixStream::pair()?;
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|it| !is_ignored(*it)) {
            signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
        }
        Ok(Some(Self { understudy, locator: locator.to_owned(), stop }))
    }

    /// `None` if the client has left without needing the real server.
    pub(crate) fn serve(self, feed: &Feed<News>) -> io::Result<Option<Handover>> {
        feed.tell(News::AnsweredBy { pid: std::process::id(), is_replayed: true }, 0);
        let (mut buffer, mut unanswered, mut handshake) =
            (vec![0; pipe::CHUNK], Vec::new(), Vec::new());
        while let Some(bytes) = read(io::stdin(), &mut buffer, &self.stop) {
            let mut searched = unanswered.len();
            unanswered.extend_from_slice(bytes);
            while let Some(end) = unanswered[searched..].iter().position(|byte| *byte == b'\n') {
                let message = frame(&unanswered[..searched + end]);
                let Verdict::Served(response) = self.understudy.ask(&self.locator, &message)?
                else {
                    return Ok(Some(Handover { handshake, unanswered, stop: self.stop }));
                };
                tell(feed, Side::Client, unanswered.drain(..=searched + end).as_slice());
                response.into_iter().for_each(|response| deliver(&response, feed));
                handshake.extend(Some(message).filter(is_lasting));
                searched = 0;
            }
        }
        Ok(None)
    }
}

impl Handover {
    /// A server that fails here is left for the relay to notice.
    pub(crate) fn brief(self, server: &Child, feed: &Feed<News>) -> Option<()> {
        let (input, output) = server.stdin.as_ref().zip(server.stdout.as_ref())?;
        tell(feed, Side::Client, &self.unanswered);
        for message in &self.handshake {
            pipe::write_all(input, format!("{message}\n").as_bytes()).ok()?;
            if let Some(id) = message.get("id") {
                self.swallow_response(id, output, feed)?;
            }
        }
        pipe::write_all(input, &self.unanswered).ok()
    }

    /// Reads byte by byte, as all that follows is the relay's.
    fn swallow_response(&self, id: &Value, output: impl AsFd, feed: &Feed<News>) -> Option<()> {
        let mut line = Vec::new();
        loop {
            line.extend_from_slice(read(&output, &mut [0], &self.stop)?);
            if line.ends_with(b"\n") {
                match frame(&std::mem::take(&mut line)) {
                    message if message.get("method").is_some() => deliver(&message, feed),
                    response if response["id"] == *id => return Some(()),
                    _ => {}
                }
            }
        }
    }
}

fn read<'b>(from: impl AsFd, buffer: &'b mut [u8], stop: &UnixStream) -> Option<&'b [u8]> {
    pipe::wait_for_bytes(&from, stop).then(|| pipe::read(&from, buffer))?
}

/// A client that has gone is noticed by the end of its input.
fn deliver(message: &Value, feed: &Feed<News>) {
    let line = format!("{message}\n");
    tell(feed, Side::Server, line.as_bytes());
    let _ = pipe::write_all(io::stdout(), line.as_bytes());
}

fn tell(feed: &Feed<News>, sender: Side, bytes: &[u8]) {
    feed.tell(News::Bytes(sender, bytes.to_vec()), bytes.len());
}
