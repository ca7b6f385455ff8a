//! Records agents from the kernel, in two processes. The *tracer* is privileged, and loads the
//! probes. The *recorder* is the store's owner, and is told only what is to be stored.

mod discover;
mod escort;
mod introduction;
mod known;
mod link;
mod listener;
mod outbox;
mod service;
mod tracer;
pub mod users;

pub use wakeline_ebpf::census::{Evidence, Selection, Users};

pub use self::discover::{Discovered, Traffic, chosen, discover};
pub use self::escort::Escort;
pub(crate) use self::escort::Escorting;
pub use self::known::known_agent;
#[doc(hidden)]
pub use self::link::count_messages;
pub use self::listener::Notice;
pub use self::service::{Recorder, trace};
pub use self::tracer::Target;
