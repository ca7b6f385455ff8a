//! The promises of docs/guarantees.md.

mod kills;
mod limits;
mod releases;
mod secrets;
mod trouble;
