//! How much may be kept, and for how long.

use jiff::{SignedDuration, Timestamp};

use super::shift::is_pruning;
use super::size::size;
use crate::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) bytes: Option<u64>,
    pub(crate) content_days: Option<u32>,
    pub(crate) metadata_days: Option<u32>,
    pub(crate) checkpoints: Option<u32>,
    /// Whether the user has set an age or a count. The defaults wait until room is needed.
    pub(crate) is_timed: bool,
}

/// How much of its size limit the store takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fill {
    pub bytes: u64,
    pub limit: u64,
}

impl Limits {
    /// Whether work that can wait should, as a round is due or under way.
    pub(crate) fn are_pressing(self, home: &Home) -> bool {
        is_pruning(home) || self.fill(home).is_some_and(|fill| fill.reaches(Fill::PRUNED_AT))
    }

    pub(crate) fn fill(self, home: &Home) -> Option<Fill> {
        self.bytes.map(|limit| Fill { bytes: size(home), limit })
    }
}

/// The marks, in per cent of the limit.
impl Fill {
    /// A round reads all that is kept, so it makes room for a good while.
    const PRUNED_TO: u64 = 75;
    pub(super) const WARNED_AT: u64 = 80;
    pub const PRUNED_AT: u64 = 90;
    /// From here on, senders that can wait do.
    pub(super) const PRESSING_AT: u64 = 95;
    pub(super) const FULL_AT: u64 = 100;

    pub(crate) fn reaches(self, mark: u64) -> bool {
        self.bytes >= self.at(mark)
    }

    pub(super) fn at(self, mark: u64) -> u64 {
        self.limit * mark / 100
    }

    /// How much has to go.
    pub(super) fn excess(self) -> u64 {
        if self.reaches(Self::PRUNED_AT) { self.bytes - self.at(Self::PRUNED_TO) } else { 0 }
    }
}

/// What was last seen before the result is older than `days`.
pub(super) fn horizon(days: Option<u32>, now: Timestamp) -> Timestamp {
    let age = days.map(|days| SignedDuration::from_hours(24 * i64::from(days)));
    age.and_then(|age| now.checked_sub(age).ok()).unwrap_or(Timestamp::MIN)
}
