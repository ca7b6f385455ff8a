//! Sends one recorded call again, perhaps changed, and records that as a session of its own.

mod answer;
mod destination;
mod exchange;
mod original;
mod provider;
#[cfg(test)]
mod tests;

use anyhow::{Context as _, Result};
use serde::Serialize;
use wakeline_decode::{with_model, with_system};
use wakeline_model::redact::has_placeholder;
use wakeline_model::{CapturedRequest, Event, Labels, Note, Session, SessionId};

pub use self::answer::Answer;
use self::destination::Destination;
use self::original::Original;
use crate::config::Settings;
use crate::read::Reader;
use crate::recording::{Recording, Role, network};
use crate::run::Environment;
use crate::{Health, Home};

#[derive(Clone, Copy, Default)]
pub struct Changes<'a> {
    pub model: Option<&'a str>,
    pub system_prompt: Option<&'a str>,
}

/// A call that is ready to go.
pub struct Resend {
    origin: Session,
    step: usize,
    recorded: Answer,
    request: CapturedRequest,
    missing_key: Option<String>,
}

/// Its JSON is a public interface.
#[derive(Debug, Serialize)]
pub struct Resent {
    pub session_id: SessionId,
    pub replay_of: SessionId,
    pub step_number: usize,
    pub recorded: Answer,
    pub new: Answer,
    /// The variable to set, if the call went without a key and was turned away.
    #[serde(skip)]
    pub wanted_key: Option<String>,
    #[serde(skip)]
    pub health: Health,
}

impl Resend {
    /// `step` is a number or an id.
    pub fn prepare(
        reader: &Reader,
        origin: Session,
        step: &str,
        changes: Changes<'_>,
        environment: &Environment,
    ) -> Result<Self> {
        let Original { step, api, url, is_own, body, betas, answer } =
            Original::read(reader, origin.clone(), step)?;
        let destination = Destination::of(api, &url, is_own, environment)
            .with_context(|| format!("cannot send step {step} again"))?;
        let mut request = destination.request(api, &body, betas.as_deref())?;
        if let Some(text) = changes.system_prompt {
            request.body = with_system(api, &request.url, &request.body, text)
                .with_context(|| format!("step {step} is a call that takes no system prompt"))?;
        }
        if let Some(model) = changes.model {
            (request.url, request.body) = with_model(&request.url, &request.body, model)
                .with_context(|| format!("step {step} has no place for the model `{model}`"))?;
        }
        Ok(Self { origin, step, recorded: answer, request, missing_key: destination.missing_key })
    }

    pub fn step(&self) -> usize {
        self.step
    }

    pub fn host(&self) -> &str {
        self.request.url.authority().map_or("", |authority| authority.as_str())
    }

    /// Whether the model will see a placeholder where it once saw a secret.
    pub fn holds_placeholder(&self) -> bool {
        has_placeholder(&String::from_utf8_lossy(&self.request.body))
    }

    /// A call that fails, or that `give_up` cuts short, is recorded and answered too.
    pub async fn send(
        self,
        home: &Home,
        settings: &Settings,
        labels: Labels,
        give_up: impl Future<Output = ()>,
    ) -> Result<Resent> {
        let (network, prices) = (network()?, settings.prices()?);
        let role = Role::Run { shunned: Vec::new() };
        let recording = Recording::start(home, settings, self.labels(labels), role, None)?;
        let exchange = exchange::make(&network, self.request, give_up).await;
        let answered = recording.pipeline().record_resent(exchange).await;
        let new = answered.map(|it| Answer::new(&it.summary, it.output, prices.cost(&it.summary)));
        let note = Note {
            title: Some(format!("Step {} again", self.step)),
            verdict: new.as_ref().map(Answer::verdict),
            ..Note::default()
        };
        let session_id = recording.id.clone();
        let health = recording.finish(|pipeline| pipeline.record(Event::Note(note))).await;
        let new = new.context("the call was sent, but could not be recorded")?;
        Ok(Resent {
            session_id,
            replay_of: self.origin.id,
            step_number: self.step,
            recorded: self.recorded,
            wanted_key: self.missing_key.filter(|_| matches!(new.http_status, Some(401 | 403))),
            new,
            health,
        })
    }

    /// The agent's names keep its payload policy in force. With no folder, `last` stays the origin.
    fn labels(&self, given: Labels) -> Labels {
        let Labels { agent, guessed_agent, .. } = self.origin.labels.clone();
        let replay_of = Some(self.origin.id.clone());
        Labels { agent: given.agent.or(agent), guessed_agent, replay_of, ..given }
    }
}
