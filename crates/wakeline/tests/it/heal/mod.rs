//! Healing, with the test itself as the agent and its model.

mod approve;
mod limits;
mod raw;
mod replan;
mod retry;
mod sessions;
mod verify;
