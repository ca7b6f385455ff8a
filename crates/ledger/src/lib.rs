//! The fold: observations become sessions, threads and steps. No I/O.
//!
//! [`route`] finds the session of an observation. Within a session each source tells its own
//! story in a `lane`, and `join` makes one step of what several have seen. [`SessionFold`] does
//! both, step by step, and [`arrange`] settles what only the whole tree shows.
//!
//! Internal to Wakeline: not a stable API.

mod annotations;
mod arrange;
mod copies;
mod crashes;
mod fold;
mod halt;
mod join;
mod lane;
mod route;

pub use arrange::arrange;
pub use copies::adds_nothing;
pub use fold::{Change, SessionFold, fold_order};
pub use route::{Directory, Holder, SessionKey, Side, route};

/// Changes whenever the same observations would fold to something else. Stores then rebuild.
pub const FOLD_VERSION: u32 = 4;

/// How many recent things of one kind a fold can refer back to. It bounds the memory of a
/// session and the work of a step, however long the session grows.
const MEMORY: usize = 1024;
