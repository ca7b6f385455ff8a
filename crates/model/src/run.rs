//! The start and the end of an agent's process.

use serde::{Deserialize, Serialize};

use crate::is_default;

/// How an agent's process was started.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// Only the program, where the payload policy withholds messages.
    pub command: Vec<String>,
    /// How many there were, in that case.
    #[serde(skip_serializing_if = "is_default")]
    pub withheld_arguments: Option<usize>,
    /// Whether its standard input was a pipe or a file.
    #[serde(skip_serializing_if = "is_default")]
    pub has_piped_input: bool,
    /// Whether `resume` wrote the command, for the agent to take up its own conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub is_rewritten: bool,
    /// The names of the variables that held a provider's key.
    #[serde(skip_serializing_if = "is_default")]
    pub keys: Vec<String>,
    /// Its checks and limits, as TOML, unless the payload policy withholds messages.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Option<String>,
}

/// How an agent's process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// It exited by itself.
    Code(i32),
    /// A signal that no person sent killed it.
    Signal(i32),
    /// The kernel killed it for want of memory.
    OutOfMemory,
    /// A person or a supervisor asked it to stop, and it ended with this code.
    Stopped(i32),
    /// Wakeline was gone before the agent was.
    Unseen,
}

impl Exit {
    pub const SIGKILL: i32 = 9;

    /// It was stopped, if it died of a hang-up, an interrupt, a broken pipe or a request to
    /// terminate, or exits as a shell does after one.
    #[must_use]
    pub fn unless_told_to_stop(self) -> Self {
        let is_stop = |code: &i32| [1, 2, 13, 15].contains(&code.saturating_sub(128));
        let code = self.code().filter(is_stop);
        code.map_or(self, Self::Stopped)
    }

    /// The code that a shell would report.
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Code(code) | Self::Stopped(code) => Some(code),
            _ => self.signal().map(|signal| signal.saturating_add(128)),
        }
    }

    /// The one that killed it.
    pub fn signal(self) -> Option<i32> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::OutOfMemory => Some(Self::SIGKILL),
            Self::Code(_) | Self::Stopped(_) | Self::Unseen => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_to_stop_is_told_from_any_other_code() {
        assert_eq!(Exit::Signal(15).unless_told_to_stop(), Exit::Stopped(143));
        assert_eq!(Exit::Code(i32::MIN).unless_told_to_stop(), Exit::Code(i32::MIN));
    }
}
