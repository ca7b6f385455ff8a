//! Whether to try again, and when. A [`Failure`] goes into a [`Streak`], and a [`Verdict`] comes
//! out. The time and the randomness are arguments.

mod failure;
mod streak;

pub use self::failure::Failure;
pub use self::streak::{Backoff, Reason, Streak, Verdict};
