//! Keeps the store within its limits, and erases.
//!
//! A round of `pruning` takes a `census` of the sessions, and has the `inventory` tell which
//! content only the oldest of them hold. The `janitor` starts rounds by itself. Recorders in any
//! process learn of a sweep, and of a full store, from the `bulletin`.

mod bulletin;
mod caretaker;
mod census;
mod erasure;
mod inventory;
mod janitor;
mod limits;
mod log;
mod order;
mod pruning;
mod relay;
mod reserve;
mod shift;
mod size;

pub(crate) use self::bulletin::{Hold, Lookout, announce_sweep, is_full};
pub use self::caretaker::Notice;
pub use self::census::Spared;
pub use self::erasure::{Erasure, StillRunning, Whose, erase, finish_erasure, preview_erasure};
pub(crate) use self::janitor::Bell;
pub use self::janitor::Janitor;
pub use self::limits::Fill;
pub(crate) use self::limits::Limits;
pub use self::pruning::{Pruned, preview_pruning, prune};
pub use self::reserve::release_reserve;
pub(crate) use self::shift::exclude_others;
pub(crate) use self::size::{MEBIBYTE, free_mb};

/// Of what retention remembers. It is true of one store alone.
pub(crate) const REGISTER: &str = "retention";
