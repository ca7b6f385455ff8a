//! What the store holds of the call.

use anyhow::{Context as _, Result, anyhow, bail};
use serde_json::Value;
use url::Url;
use wakeline_model::{Api, Session, Step};

use super::Answer;
use crate::read::{CallContent, Reader, StepDetail};

pub(super) struct Original {
    pub(super) step: usize,
    pub(super) api: Api,
    pub(super) url: Url,
    /// Whether Wakeline's own proxy or tracer saw the call go to that URL.
    pub(super) is_own: bool,
    pub(super) body: Value,
    pub(super) betas: Option<String>,
    pub(super) answer: Answer,
}

impl Original {
    pub(super) fn read(reader: &Reader, session: Session, reference: &str) -> Result<Self> {
        let steps = reader.steps(&session.id)?;
        let is_pruned = session.pruned_until.is_some();
        let mut trace = reader.trace(session)?;
        reader.narrow_to_step(&mut trace, reference)?;
        let view = trace.steps.pop().context("the step is gone")?;
        let (number, step) = (view.number, steps.iter().find(|step| step.id == view.id));
        let (StepDetail::Model(model), Some((step, call))) =
            (view.detail, step.and_then(|step| Some((step, step.call()?))))
        else {
            return Err(no_model_call(&steps, number));
        };

        // A step's own list of sources will not do: an import can claim any.
        let sightings = reader.sightings(step.observations())?;
        let is_own = sightings
            .iter()
            .filter(|it| it.source.is_tap() && it.forwarded_by.is_none())
            .any(|sighting| sighting.model_call().is_some_and(|seen| seen.summary.url == call.url));
        let betas = sightings.iter().find_map(|it| it.model_call()?.betas.clone());
        let CallContent { raw_request, output, .. } = model.content.unwrap_or_default();
        let url = call.url.as_deref().and_then(|url| Url::parse(url).ok());
        let (Some(api), Some(url)) = (call.api, url) else {
            bail!(
                "step {number} was reported without the provider's own request; \
                 record the agent with `wakeline run` or `wakeline proxy` to get that"
            );
        };
        let body = raw_request.with_context(|| match &call.problem {
            Some(problem) => format!("the request of step {number} is not stored: {problem}"),
            None if is_pruned => format!("the request of step {number} was pruned"),
            None => format!("the request of step {number} was not kept; see the payload policy"),
        })?;
        let answer = Answer::new(call, output, model.cost_usd);
        Ok(Self { step: number, api, url, is_own, body, betas, answer })
    }
}

/// Of two that are as near, the earlier call is the one that led to the step.
fn no_model_call(steps: &[Step], number: usize) -> anyhow::Error {
    let calls = steps.iter().zip(1_usize..).filter(|(step, _)| step.call().is_some());
    match calls.map(|(_, other)| other).min_by_key(|other| other.abs_diff(number)) {
        Some(nearest) => anyhow!("step {number} is no model call; the nearest is step {nearest}"),
        None => anyhow!("step {number} is no model call, and the session has none"),
    }
}
