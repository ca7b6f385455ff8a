//! Wakeline's healing, for an agent that is written in Rust.
//!
//! | Module | Answers |
//! |---|---|
//! | [`retry`] | Is this failure worth another try, and after how long? |
//! | [`checkpoints`] | What has changed in the folder, and how do I get it back? |
//! | [`replan`] | Is the agent stuck, and what should its model be told? |
//!
//! Each stands alone and needs no async runtime. An agent that runs under `wakeline run --heal`
//! needs none of them. Only what is documented here is a stable API: Wakeline's other crates are
//! internal.

#![warn(missing_docs)]

mod library;

pub use self::library::{checkpoints, replan, retry};
