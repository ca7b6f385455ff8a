//! Snapshots of a folder, their differences, and the way back. Knows files, and nothing of sessions.
//!
//! Internal to Wakeline: not a stable API.

mod change;
mod entry;
mod error;
mod id;
mod limits;
mod path;

pub use crate::change::{Change, DatedChange};
pub use crate::entry::{Entry, Skipped};
pub use crate::error::{Error, Result};
pub use crate::id::{CheckpointId, ObjectId, TreeId};
pub use crate::limits::Limits;
pub use crate::path::RelPath;
