//! Whether a note helped, by the turns that follow it.

use super::Trigger;
use crate::Outcome;

/// What happens later is not put down to the note.
const TURNS: u32 = 5;

pub(super) struct Trial {
    trigger: Trigger,
    turns: u32,
    has_helped: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Troubled,
    /// Its last call failed, in a way that is no trouble yet.
    Failed,
    Succeeded,
    /// It only thought, planned or talked.
    Idle,
    /// The model called no tool.
    Ended,
}

impl Trial {
    pub(super) fn of(trigger: Trigger) -> Self {
        Self { trigger, turns: 0, has_helped: None }
    }

    /// Returns an outcome only where it differs from the last one.
    pub(super) fn see(&mut self, turn: Turn, tests_fail: bool) -> Option<Outcome> {
        self.turns = self.turns.saturating_add(1);
        let is_of_tests = self.trigger == Trigger::TestRegression;
        let (has_helped, why) = match turn {
            _ if self.turns > TURNS && !(is_of_tests && self.has_helped.is_none()) => return None,
            Turn::Troubled => (false, "The trouble went on"),
            _ if is_of_tests && !tests_fail => (true, "The tests pass again"),
            Turn::Ended if is_of_tests => {
                (false, "The agent ended with no run of the tests passing")
            }
            _ if is_of_tests => return None,
            Turn::Succeeded => (true, "The agent changed course, and its call succeeded"),
            Turn::Ended if self.has_helped.is_none() => (true, "The agent left off, and answered"),
            Turn::Ended | Turn::Failed | Turn::Idle => return None,
        };
        let outcome = if has_helped { Outcome::Helped } else { Outcome::DidNotHelp };
        (self.has_helped.replace(has_helped) != Some(has_helped)).then(|| outcome(why.to_owned()))
    }
}
