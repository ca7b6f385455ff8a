//! Runs a command as its caller would have, and records it as a tool step.

mod again;
mod excerpt;
mod input;
mod output;
mod step;
mod stop;

use std::io;
use std::process::Command;

use wakeline_decode::Setup;
use wakeline_engine::run::{Child, Ending};
use wakeline_heal::Mode;
use wakeline_heal::retry::ToolPolicy;

use self::again::Again;
use self::output::Outputs;
use self::step::{News, Step};
use self::stop::StopFlag;
use crate::recorder::{Destination, Recorder};
use crate::retry::Tries;

pub struct Exec<F> {
    pub tool: String,
    /// Makes the command, for each try.
    pub command: F,
    pub retry: Option<(ToolPolicy, Mode)>,
}

impl<F: Fn() -> Command> Exec<F> {
    /// Fails only if the command could not be started, which is recorded too.
    pub fn run(self, setup: Setup, destination: Destination) -> io::Result<Ending> {
        let (stop, warn) = (StopFlag::register()?, destination.warn);
        let step = Step::new(self.tool.clone(), &(self.command)(), setup);
        let recorder = Recorder::start(step, destination);
        let feed = recorder.feed();
        let record = move |step| feed.tell(News::Retry(Box::new(step)), 0);
        let tries = self.retry.map(|(policy, mode)| Tries::new(self.tool, policy, mode, record));
        let mut again = tries.map(|tries| Again::new(tries, warn));
        let (news, ending) = loop {
            let (child, outputs) = match start((self.command)(), again.as_mut()) {
                Ok(started) => started,
                Err(error) => break (not_started(&error), Err(error)),
            };
            recorder.feed().tell(News::Started { pid: child.pid() }, 0);
            let ending = child.supervise();
            let outputs = outputs.finish(&stop);
            if !again.as_mut().is_some_and(|it| it.awaits(ending.exit, &outputs, &stop)) {
                break (News::Ended { exit: ending.exit, outputs }, Ok(ending));
            }
        };
        drop(again);
        recorder.finish(news);
        ending
    }
}

/// What a shell exits with when it cannot start a command.
pub fn failure_code(error: &io::Error) -> u8 {
    if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
}

fn start(mut command: Command, again: Option<&mut Again>) -> io::Result<(Child, Outputs)> {
    again.into_iter().try_for_each(|again| again.prepare(&mut command))?;
    let outputs = Outputs::tap(&mut command)?;
    Ok((Child::spawn(command)?, outputs))
}

fn not_started(error: &io::Error) -> News {
    News::NotStarted { reason: format!("cannot start: {error}"), code: failure_code(error).into() }
}
