//! Records agents from the kernel.

mod discover;
mod known;
pub mod users;

pub use wakeline_ebpf::census::{Evidence, Selection, Users};

pub use self::discover::{Discovered, Traffic, chosen, discover};
pub use self::known::known_agent;
