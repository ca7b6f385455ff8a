//! The dashboard, the HTTP API and the OTLP receiver.
//!
//! A request passes `access`, which gives it its project's part of the `tenants`, and then goes to
//! one of the `routes`. Those that take telemetry hand its body to the `receiver`, which answers
//! only once the reports are stored.
//!
//! Internal to Wakeline: not a stable API.

mod access;
mod admission;
mod agentops;
mod api;
mod collector;
mod connections;
mod events;
mod extract;
mod metrics;
mod observations;
mod otlp;
mod pages;
mod ports;
mod receiver;
mod refusal;
mod routes;
mod server;
mod tenants;
mod warnings;

pub use admission::MOST_REQUEST_MIB;
pub use collector::RunCollector;
pub use routes::all as routes;
pub use server::{OTLP_PORTS, Options, Server};

/// The crate's private parsers, for the fuzz targets.
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::access::{credentials_in, passes_as_local};
    pub use crate::otlp::grpc_message;
    #[cfg(target_os = "linux")]
    pub use crate::ports::socket_between;
}
