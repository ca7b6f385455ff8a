//! The sandbox in which tests and benchmarks run Wakeline, agents and peers. Internal to Wakeline.
//!
//! Wakeline reads agents' traffic and logs, and agents read their user's logins and call home. So
//! nothing under test may see the developer's environment, home folder or network:
//!
//! - [`Sandbox::command`] hides the environment and the home folder, and needs no privileges. It
//!   is enough for Wakeline itself against mocks on loopback.
//! - [`Sandbox::isolated_command`] also takes away the network and the other processes. Every real
//!   agent, SDK and peer needs it.
//!
//! A test or benchmark that serves the programs it starts has to share their loopback. It starts
//! itself again through [`Sandbox::isolated_command`], and there uses [`Sandbox::command`].

pub mod clickhouse;
mod corpus;
mod isolation;
pub mod phoenix;
mod sandbox;
pub mod trajectories;

pub use corpus::corpus;
pub use isolation::{MODEL_HOSTS, is_isolated};
pub use sandbox::{DUMMY_KEY, Sandbox};
