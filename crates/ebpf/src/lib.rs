//! Watches agents from the kernel: finds them, follows their processes, and reads their traffic.
//!
//! Internal to Wakeline: not a stable API.

#![cfg(target_os = "linux")]

pub mod census;
mod follow;
mod kernel;
pub mod sighting;
pub mod support;
pub mod tls;

pub use self::follow::{Limits, Tracer};
#[doc(hidden)]
pub use self::{follow::server_name, kernel::is_event};
