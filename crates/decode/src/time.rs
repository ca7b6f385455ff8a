//! Times, as sources write them and where they write none.

use jiff::{SignedDuration, Timestamp};

const TICK: SignedDuration = SignedDuration::from_nanos(1);

/// RFC 3339, or the same in UTC with no offset.
pub(crate) fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| format!("{text}Z").parse()).ok()
}

/// The next moment, which keeps in order what has no time of its own.
pub(crate) fn tick_after(time: Timestamp) -> Timestamp {
    time.checked_add(TICK).unwrap_or(time)
}
