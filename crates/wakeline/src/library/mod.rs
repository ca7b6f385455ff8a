//! The public API. It is kept for good, so no internal type shows in it.

pub mod checkpoints;
pub mod replan;
pub mod retry;
