//! The kinds of entry in the audit, and their names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::VariantNames;
use wakeline_model::StepKind;

const DEED: &str = "deed";

/// What an entry of the audit tells of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum AuditKind {
    Step(StepKind),
    /// What a person did.
    Deed,
}

impl AuditKind {
    /// Those that are listed unless others are asked for.
    pub const USUAL: [Self; 5] = [
        Self::Step(StepKind::Model),
        Self::Step(StepKind::Tool),
        Self::Step(StepKind::Approval),
        Self::Step(StepKind::Process),
        Self::Deed,
    ];

    pub fn names() -> Vec<&'static str> {
        [StepKind::VARIANTS, &[DEED]].concat()
    }

    pub(super) fn of_step(&self) -> Option<StepKind> {
        match self {
            Self::Step(kind) => Some(*kind),
            Self::Deed => None,
        }
    }
}

impl fmt::Display for AuditKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.of_step().map_or(DEED, <&str>::from))
    }
}

impl FromStr for AuditKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = |_| format!("`{name}` is none of {}", Self::names().join(", "));
        if name == DEED { Ok(Self::Deed) } else { name.parse().map(Self::Step).map_err(unknown) }
    }
}

impl TryFrom<String> for AuditKind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<AuditKind> for String {
    fn from(kind: AuditKind) -> Self {
        kind.to_string()
    }
}
