//! The socket over which other processes ask things of a live `run` or `proxy`.

mod kin;
mod person;
mod request;
mod server;
mod views;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

pub use self::person::Person;
pub use self::request::{Declined, Request};
pub use self::views::{
    Approval, ApprovalAnswer, Herald, LiveCourse, LiveState, Notice, Steering, SteeringAction,
};
pub use super::verify::HookEvent;
use crate::socket::Line;

const SOCKET: &str = "control";

/// Asks the process that holds `folder`, and blocks. Its own refusal is a [`Declined`].
pub fn ask<T: DeserializeOwned>(folder: &Path, request: &Request, patience: Duration) -> Result<T> {
    let answer = Line::connect(folder, SOCKET, patience).and_then(|mut line| line.ask(request));
    let answer: Result<T, Declined> =
        answer.with_context(|| format!("no answer from {}", folder.display()))?;
    Ok(answer?)
}
