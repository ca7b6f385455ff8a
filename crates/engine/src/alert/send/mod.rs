//! Where alerts go, and how they get there.

mod chat;
mod client;
mod desktop;
mod program;
mod sender;
mod webhook;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use tokio::sync::watch;
use wakeline_model::{DigestKey, Mark, Project};

pub(crate) use self::chat::Dialect;
pub(super) use self::client::Client;
pub(crate) use self::program::{Program, Running};
pub(super) use self::sender::{Order, Sender};
pub(crate) use self::webhook::Webhook;
use super::message::one_line;
use super::{Alert, AlertKind, Console};
use crate::config::Settings;

const LONGEST_REASON: usize = 200;

#[derive(Debug, Clone)]
pub struct Destination {
    pub name: String,
    /// Names its queue. It outlasts a change of address, so that what waits goes to the new one.
    pub(super) mark: Mark,
    channel: Channel,
}

#[derive(Debug, Clone)]
pub(crate) enum Channel {
    Webhook(Webhook),
    Program(Program),
    Desktop,
    Terminal,
}

/// Why an alert was not taken.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
struct Failure {
    reason: String,
    retry_after: Option<Duration>,
}

impl Destination {
    pub(crate) const BUILT_IN: [&str; 2] = ["desktop", "terminal"];

    /// `folder` is that of the file which defines it.
    pub(crate) fn new(name: &str, folder: &Path, channel: Channel) -> Self {
        let parts = [folder.as_os_str().as_encoded_bytes(), name.as_bytes()];
        let mark = DigestKey::new(b"destination", &Project::default()).mark(parts);
        Self { name: name.to_owned(), mark, channel }
    }

    pub(crate) fn built_in(name: &str) -> Option<Self> {
        let channel = match name {
            "desktop" => Channel::Desktop,
            "terminal" => Channel::Terminal,
            _ => return None,
        };
        Some(Self::new(name, Path::new(""), channel))
    }

    /// Fails if a variable or a program that it needs is not there.
    pub(crate) fn check(&self) -> Result<()> {
        let program = match &self.channel {
            Channel::Webhook(webhook) => return webhook.check(),
            Channel::Terminal => return Ok(()),
            Channel::Program(program) => &program.path,
            Channel::Desktop => Path::new(desktop::NOTIFIER),
        };
        ensure!(which::which(program).is_ok(), "there is no program {}", program.display());
        Ok(())
    }

    pub(super) fn is_terminal(&self) -> bool {
        matches!(self.channel, Channel::Terminal)
    }
}

/// Sends one alert that says it is a test, and stores nothing.
pub fn test(settings: &Settings, to: &Destination, console: Arc<dyn Console>) -> Result<()> {
    let summary = format!("This is a test of the destination {}.", to.name);
    let alert = Alert {
        url: Some(settings.alert_links().front_page()),
        ..Alert::new("test", AlertKind::Test, summary, Timestamp::now())
    };
    let is_out_of_time = watch::Sender::new(false);
    Ok(Client::new(settings, console, is_out_of_time.subscribe())?.send(&to.channel, &alert)?)
}

impl Failure {
    fn new(reason: &str) -> Self {
        let words = one_line(&Vec::from_iter(reason.split_whitespace()).join(" "));
        let reason = words.trim_end_matches(':').chars().take(LONGEST_REASON).collect();
        Self { reason, retry_after: None }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new(&format!("{error:#}"))
    }
}
