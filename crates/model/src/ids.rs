//! Ids. Those of derived things are derived too, so a rebuild gives them again.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::InterruptionKind;

const DERIVED_LEN: usize = 16;

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[derive(utoipa::ToSchema)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

text_id! {
    /// The unit of access. Every key and digest is scoped by it.
    Project
}
text_id! {
    /// What a resend of an observation repeats, so that it counts once.
    ObservationKey
}
text_id! {
    /// Any of a session's names.
    SessionId
}
text_id! {
    /// The id of a step, and of the thread or task that the step begins.
    StepId
}
text_id! {
    /// Derived from the interruption's type and first evidence.
    InterruptionId
}

impl Default for Project {
    fn default() -> Self {
        "default".into()
    }
}

impl Project {
    const LONGEST_NAME: usize = 64;

    /// A name that needs no quoting in an address, a header or a command.
    pub fn named(name: &str) -> Result<Self, BadProjectName> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        let is_name = name.len() <= Self::LONGEST_NAME
            && name.starts_with(|it: char| it.is_ascii_alphanumeric())
            && name.chars().all(is_plain);
        is_name.then(|| name.into()).ok_or(BadProjectName)
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a project's name has up to 64 letters, digits, `-`, `_` and `.`, and starts with a letter or a digit"
)]
pub struct BadProjectName;

impl SessionId {
    /// The name of a session that nobody named, from the observation that begins it.
    pub fn generated(first: &ObservationKey) -> Self {
        Self(derive(&["session", first.as_str()]))
    }
}

impl StepId {
    pub fn of(observation: &ObservationKey) -> Self {
        Self(derive(&["step", observation.as_str()]))
    }

    /// Whether the text has the form of these ids.
    pub fn is_one(text: &str) -> bool {
        text.len() == DERIVED_LEN && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    }

    /// The tool call at `position` in this model call's reply. Providers' own ids repeat.
    #[must_use]
    pub fn tool_call(&self, position: usize) -> Self {
        Self(derive(&["tool", &self.0, &position.to_string()]))
    }

    /// The model call that stands for the usage which this step sums up.
    #[must_use]
    pub fn roll_up(&self) -> Self {
        Self(derive(&["roll-up", &self.0]))
    }

    /// The thinking in this model call's text.
    #[must_use]
    pub fn thought(&self) -> Self {
        Self(derive(&["thought", &self.0]))
    }

    /// The sub-agent whose first model call this is.
    #[must_use]
    pub fn sub_agent(&self) -> Self {
        Self(derive(&["agent", &self.0]))
    }
}

impl InterruptionId {
    pub fn derived(kind: InterruptionKind, first_evidence: &StepId) -> Self {
        Self(derive(&["interruption", &kind.to_string(), first_evidence.as_str()]))
    }
}

fn derive(parts: &[&str]) -> String {
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..DERIVED_LEN].to_owned()
}
