//! The sources that Wakeline fetches from or stands in: files, MCP servers and commands.
//!
//! Internal to Wakeline: not a stable API.

pub mod exec;
pub mod import;
pub mod mcp;
mod pipe;
mod recorder;
mod retry;

pub use recorder::Destination;
