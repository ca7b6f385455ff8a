//! Healing, with the test itself as the agent and its model.

mod replan;
mod verify;
