//! One attempt to deliver one alert.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;
use wakeline_model::redact::{Redactor, Rule};
use wakeline_proxy::Network;

use super::{Channel, Failure, Program, desktop};
use crate::alert::{Alert, Console};
use crate::config::Settings;
use crate::config::alerts::without_paths;
use crate::forward::OwnRuntime;
use crate::home::throwaway_key;
use crate::recording::network;

const PATIENCE: Duration = Duration::from_secs(20);

/// Its methods block.
pub(in crate::alert) struct Client {
    pub(super) console: Arc<dyn Console>,
    network: Network,
    redaction_rules: Vec<Rule>,
    runtime: OwnRuntime,
    /// Turns true when the command can wait no longer to exit.
    is_out_of_time: watch::Receiver<bool>,
}

impl Client {
    pub(in crate::alert) fn new(
        settings: &Settings,
        console: Arc<dyn Console>,
        is_out_of_time: watch::Receiver<bool>,
    ) -> Result<Self> {
        let runtime = OwnRuntime::new()?;
        let redaction_rules = settings.redaction_rules()?;
        Ok(Self { console, network: network()?, redaction_rules, runtime, is_out_of_time })
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        *self.is_out_of_time.borrow()
    }

    pub(super) fn send(&self, channel: &Channel, alert: &Alert) -> Result<(), Failure> {
        let mut is_out_of_time = self.is_out_of_time.clone();
        let attempt = async {
            let exit = is_out_of_time.wait_for(|it| *it);
            tokio::select! {
                biased;
                outcome = self.deliver(channel, alert) => outcome,
                _ = tokio::time::timeout(PATIENCE, exit) => {
                    Err(Failure::new("it does not answer in time"))
                }
            }
        };
        self.runtime.block_on(attempt)
    }

    async fn deliver(&self, channel: &Channel, alert: &Alert) -> Result<(), Failure> {
        match channel {
            Channel::Webhook(webhook) => webhook.post(alert, &self.network).await?,
            Channel::Program(program) => {
                program.run(alert).await.map_err(|error| self.redact(&error, program))?;
            }
            Channel::Desktop => desktop::notifier(alert).run(alert).await?,
            Channel::Terminal => self.console.show(alert),
        }
        Ok(())
    }

    /// A command may complain with its keys, and the reason for a failure is stored and shown.
    fn redact(&self, error: &anyhow::Error, program: &Program) -> Failure {
        let redactor = Redactor::new(throwaway_key(), self.redaction_rules.iter().cloned());
        let reason = format!("{error:#}");
        Failure::new(&without_paths(&redactor.with(&program.arguments).text(&reason)))
    }
}
