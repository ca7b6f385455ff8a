//! Says what went wrong and what was wasted, from what the fold produces. No I/O.
//!
//! [`signs`] reads content once, as it is recorded. A session's [`Watch`] turns the fold's changes
//! into `moves`, and shows those to the `detectors` in order of time.
//!
//! Internal to Wakeline: not a stable API.

mod ancestry;
mod arguments;
mod detectors;
pub mod diff;
mod findings;
mod fingerprint;
pub mod insights;
pub mod likeness;
pub mod metrics;
mod moves;
mod pattern;
pub mod reach;
mod shell;
pub mod signs;
mod spikes;
mod trail;
mod watch;

pub use arguments::{command_of, shown_command, strings};
pub use spikes::{Baseline, Spell};
pub use watch::{News, Watch};
