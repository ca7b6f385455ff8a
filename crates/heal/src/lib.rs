//! What to do about a run in trouble. Each module is one part: its settings, and the logic that
//! turns evidence and time into an [`Action`]. No I/O: the engine carries actions out.
//!
//! Internal to Wakeline: not a stable API.

mod action;
pub mod approve;
mod endpoint;
mod length;
pub mod limits;
pub mod replan;
pub mod retry;
pub mod rollback;
pub mod verify;

pub use self::action::{Action, ActionKind, Mode, Outcome, clause};
pub use self::endpoint::{BaseUrl, ModelEndpoint, Protocol};
pub use self::length::Length;
