//! Healing, with the test itself as the agent and its model.

mod approve;
mod replan;
mod verify;
