//! Whether a command that has ended is started once more.

use std::io;
use std::process::Command;
use std::time::Duration;

use wakeline_heal::retry::Failure;
use wakeline_model::Exit;

use super::excerpt::Excerpt;
use super::input::Input;
use super::stop::StopFlag;
use crate::retry::Tries;

pub(super) struct Again {
    tries: Tries,
    input: Input,
    warn: fn(String),
}

impl Again {
    pub(super) fn new(tries: Tries, warn: fn(String)) -> Self {
        Self { tries, input: Input::of_process(), warn }
    }

    pub(super) fn prepare(&mut self, command: &mut Command) -> io::Result<()> {
        self.input.attach(command)
    }

    /// Returns when it is time for the next try, if there is to be one.
    pub(super) fn awaits(
        &mut self,
        exit: Exit,
        outputs: &[(&str, Excerpt)],
        stop: &StopFlag,
    ) -> bool {
        let has_input = self.input.detach();
        let Some(wait) = self.judge(exit, outputs) else { return false };
        // Standard output that is apart from standard error is taken to be data.
        let has_given_data = outputs.iter().any(|(name, it)| *name == "stdout" && it.length > 0);
        let obstacle = match (has_input, has_given_data) {
            (false, _) => "its standard input was too long to keep",
            (_, true) => "it has written to standard output, which cannot be taken back",
            _ => {
                (self.warn)(format!("it failed; trying again in {:.1} s", wait.as_secs_f64()));
                return stop.stays_down_for(wait);
            }
        };
        (self.warn)(format!("it is not tried again, as {obstacle}"));
        self.tries.abandon(obstacle);
        false
    }

    fn judge(&mut self, exit: Exit, outputs: &[(&str, Excerpt)]) -> Option<Duration> {
        match exit {
            Exit::Code(0) => {
                self.tries.worked();
                None
            }
            Exit::Code(code) => {
                let said = String::from_iter(outputs.iter().map(|(_, it)| it.clone().into_text()));
                let failure = self.tries.policy.of_exit(code, &said);
                self.tries.failed(failure, &format!("exit code {code}"))
            }
            _ => self.tries.failed(Failure::Lasting, "it was ended by a signal"),
        }
    }
}
