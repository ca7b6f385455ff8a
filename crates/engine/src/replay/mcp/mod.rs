//! MCP's results, served from the recording.
//!
//! A relay that finds itself under a replay shows each of its client's messages to the
//! [`Understudy`], over a socket in the run's folder. There the `script` finds the recorded
//! `exchange`.

mod exchange;
mod script;
mod understudy;

pub(super) use self::exchange::{Exchange, recorded};
pub(super) use self::understudy::open;
pub use self::understudy::{Understudy, Verdict};
