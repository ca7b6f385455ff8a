//! The stdio transport: the relay takes the server's place, and the server is its child.

use std::ffi::c_int;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use wakeline_decode::Setup;
use wakeline_decode::mcp::{self, Server, Side};
use wakeline_engine::config::Retrying;
use wakeline_engine::run::is_ignored;
use wakeline_model::{Exit, Report};

use super::group::Group;
use super::replayed::{Handover, StdioStandIn};
use super::retry::StdioRetrier;
use crate::pipe;
use crate::recorder::{Decoder, Destination, Feed, Recorder};

const FORWARDED: [c_int; 6] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
/// How long the client gets to read the last words of a server that has ended.
const DELIVERY_PATIENCE: Duration = Duration::from_secs(10);

pub struct Wrap {
    pub command: Command,
    pub server: Server,
    /// Once the client has gone, the server gets this long before SIGTERM, and again before SIGKILL.
    pub grace: Duration,
}

pub(crate) enum News {
    Bytes(Side, Vec<u8>),
    Retry(Box<Report>),
    AnsweredBy { pid: u32, is_replayed: bool },
    Exit(Exit),
    NotStarted,
}

enum Event {
    InputEnded,
    OutputEnded,
    Signal(Signal),
    Exited(io::Result<ExitStatus>),
}

struct Supervisor {
    events: Receiver<Event>,
    grace: Duration,
    /// What the server gets if it is still there by then.
    ultimatum: Option<(Instant, Signal)>,
    was_told_to_stop: bool,
    has_output_ended: bool,
}

impl Wrap {
    /// Relays this process's input and output until the server has ended. Fails only if that could
    /// not be started.
    pub fn relay(self, setup: Setup, destination: Destination) -> io::Result<Exit> {
        let signals = Signals::new(FORWARDED.into_iter().filter(|signal| !is_ignored(*signal)))?;
        let retrying = destination.courier.retrying().clone();
        let recorder = Recorder::start(mcp::Stdio::new(setup, self.server.clone()), destination);
        let feed = recorder.feed();
        let exit = match StdioStandIn::find(&self.server.locator)? {
            None => self.supervise(None, signals, feed, retrying),
            Some(stand_in) => stand_in.serve(&feed).and_then(|handover| match handover {
                None => Ok(Exit::Code(0)),
                Some(_) => self.supervise(handover, signals, feed, retrying),
            }),
        };
        recorder.finish(exit.as_ref().map_or(News::NotStarted, |exit| News::Exit(*exit)));
        exit
    }

    fn supervise(
        mut self,
        handover: Option<Handover>,
        signals: Signals,
        feed: Feed<News>,
        retrying: Retrying,
    ) -> io::Result<Exit> {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let child = command.process_group(0).spawn()?;
        let group = Group::led_by(&child);
        feed.tell(News::AnsweredBy { pid: child.id(), is_replayed: false }, 0);
        handover.and_then(|handover| handover.brief(&child, &feed));
        let mut supervisor = Supervisor {
            events: watch(child, signals, feed, retrying),
            grace: self.grace,
            ultimatum: None,
            was_told_to_stop: false,
            has_output_ended: false,
        };
        let exit = supervisor.wait_for_exit(&group);
        drop(group);
        supervisor.wait_for_delivery();
        Ok(exit)
    }
}

/// Each of these blocks on a peer, so each has a thread, and none is waited for without a deadline.
fn watch(
    mut child: Child,
    mut signals: Signals,
    feed: Feed<News>,
    retrying: Retrying,
) -> Receiver<Event> {
    let (events, receiver) = mpsc::channel();
    if let Some((input, output)) = child.stdin.take().zip(child.stdout.take()) {
        let ends = [Event::InputEnded, Event::OutputEnded];
        for (relay, end) in relays(input, output, feed, retrying).into_iter().zip(ends) {
            spawn(&events, move |events| {
                relay();
                events.send(end)
            });
        }
    }
    // The copy cannot reach the end of the input while the server reads none of it.
    spawn(&events, |events| {
        pipe::wait_for_hang_up(io::stdin()).then(|| events.send(Event::InputEnded))
    });
    spawn(&events, move |events| {
        let mut signals = signals.forever().filter_map(Signal::from_named_raw);
        signals.try_for_each(|signal| events.send(Event::Signal(signal)))
    });
    spawn(&events, move |events| events.send(Event::Exited(child.wait())));
    receiver
}

/// The client's way to the server, and the way back.
fn relays(
    input: ChildStdin,
    output: ChildStdout,
    feed: Feed<News>,
    retrying: Retrying,
) -> [Box<dyn FnOnce() + Send>; 2] {
    if retrying.is_on() {
        let there = StdioRetrier::new(retrying, input, feed);
        let back = Arc::clone(&there);
        return [
            Box::new(move || there.relay_input()),
            Box::new(move || back.relay_output(output)),
        ];
    }
    let (there, back) = (feed.clone(), feed);
    [
        Box::new(move || copy(io::stdin(), input, Side::Client, &there)),
        Box::new(move || copy(output, io::stdout(), Side::Server, &back)),
    ]
}

fn spawn<T>(events: &Sender<Event>, work: impl FnOnce(Sender<Event>) -> T + Send + 'static) {
    let events = events.clone();
    thread::spawn(move || drop(work(events)));
}

/// Tells of bytes before passing them on, so that no response is seen before its request.
fn copy(from: impl AsFd, to: impl AsFd, sender: Side, feed: &Feed<News>) {
    let mut buffer = vec![0; pipe::CHUNK];
    while let Some(bytes) = pipe::read(&from, &mut buffer) {
        feed.tell(News::Bytes(sender, bytes.to_vec()), bytes.len());
        if pipe::write_all(&to, bytes).is_err() {
            break;
        }
    }
}

impl Supervisor {
    fn wait_for_exit(&mut self, group: &Group) -> Exit {
        loop {
            match self.next(self.ultimatum.map(|(deadline, _)| deadline)) {
                Some(Event::Exited(status)) => {
                    return status.map_or(Exit::Unseen, |it| self.exit(it));
                }
                Some(Event::Signal(signal)) => self.send(signal, group),
                Some(Event::InputEnded | Event::OutputEnded) => {
                    self.ultimatum.get_or_insert((Instant::now() + self.grace, Signal::TERM));
                }
                None => match self.ultimatum.take() {
                    Some((_, signal)) => self.send(signal, group),
                    None => return Exit::Unseen,
                },
            }
        }
    }

    fn wait_for_delivery(&mut self) {
        let deadline = Instant::now() + DELIVERY_PATIENCE;
        while !self.has_output_ended {
            if matches!(self.next(Some(deadline)), None | Some(Event::Signal(_))) {
                return;
            }
        }
    }

    fn next(&mut self, deadline: Option<Instant>) -> Option<Event> {
        let patience =
            deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
        let event = self.events.recv_timeout(patience).ok();
        self.has_output_ended |= matches!(event, Some(Event::OutputEnded));
        event
    }

    fn send(&mut self, signal: Signal, group: &Group) {
        group.signal(signal);
        if signal == Signal::TERM && !std::mem::replace(&mut self.was_told_to_stop, true) {
            self.ultimatum = Some((Instant::now() + self.grace, Signal::KILL));
        }
    }

    fn exit(&self, status: ExitStatus) -> Exit {
        let exit = status.signal().map_or(Exit::Code(status.code().unwrap_or(0)), Exit::Signal);
        let code = exit.code().unwrap_or_default();
        let is_obedient = [SIGINT, SIGTERM, SIGHUP, SIGPIPE].contains(&(code - 128));
        if code != 0 && (self.was_told_to_stop || is_obedient) { Exit::Stopped(code) } else { exit }
    }
}

impl Decoder for mcp::Stdio {
    type News = News;

    fn see(&mut self, news: News, at: Timestamp) -> Vec<Report> {
        match news {
            News::Bytes(from, bytes) => self.push(from, &bytes, at),
            News::Retry(step) => self.adopt(*step),
            News::AnsweredBy { pid, is_replayed } => {
                self.answered_by(pid, is_replayed);
                Vec::new()
            }
            News::Exit(exit) => self.close(exit, at),
            News::NotStarted => Vec::new(),
        }
    }

    fn skip(&mut self, cause: &str, at: Timestamp) -> Vec<Report> {
        Self::skip(self, cause, at)
    }
}
