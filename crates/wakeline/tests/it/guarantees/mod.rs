//! The promises of docs/guarantees.md.

mod kills;
mod limits;
pub(crate) mod releases;
mod secrets;
mod trouble;
