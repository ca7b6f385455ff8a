//! Real agents and SDKs under `wakeline run`, judged by what Wakeline then shows.
//!
//! A scenario lives in one of the [`suites`]. It opens a [`lab`], has one of the [`agents`] do the
//! [`task`] against the scripted [`provider`], and compares the [`recording`] with the provider's
//! books. `cargo xtask test` installs the programs that this needs, and runs the suites by name.

#![allow(clippy::unwrap_used, reason = "all of this is test code, the helpers too")]

mod agents;
mod crash;
mod lab;
mod likeness;
mod provider;
mod recording;
mod suites;
mod task;
mod usage;
