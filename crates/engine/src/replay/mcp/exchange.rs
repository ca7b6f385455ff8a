//! What a client asked of an MCP server, and was answered. A suite holds this as JSON.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_decode::mcp::{Recalled, recall};
use wakeline_model::redact::Redaction;
use wakeline_model::{Activity, Event, Observation, Phase, Step, StepKind};

use crate::read::Reader;
use crate::record::media;

const NOT_KEPT: &str = "its MCP call's content was not kept; record with `--content full`";
const NO_LOCATOR: &str = "an older Wakeline recorded its MCP call, and did not note how the \
    server is found; record it again";

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::replay) struct Exchange {
    pub(super) step: usize,
    pub(super) server: String,
    pub(super) method: String,
    pub(super) params: Value,
    pub(super) answer: Answer,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Result(Value),
    Error(Value),
    /// The client gave up, or the connection ended first.
    None,
}

impl Exchange {
    pub(in crate::replay) fn redact(&mut self, redaction: Redaction<'_>) {
        redaction.in_place(&mut self.server);
        redaction.json(&mut self.params);
        self.answer.json().into_iter().for_each(|json| redaction.json(json));
    }
}

impl Answer {
    pub(super) fn json(&mut self) -> Option<&mut Value> {
        match self {
            Self::Result(json) | Self::Error(json) => Some(json),
            Self::None => None,
        }
    }
}

/// Those of `steps`, which are a session's first, in order.
pub(in crate::replay) fn recorded(
    reader: &Reader,
    relayed: &[Observation],
    steps: &[Step],
) -> Result<Vec<Exchange>> {
    let ids = steps.iter().zip(1_usize..).flat_map(|(step, number)| {
        step.aliases.iter().chain([&step.id]).map(move |id| (id, number))
    });
    let (numbers, mut latest) = (HashMap::<_, _>::from_iter(ids), BTreeMap::new());
    for seen in relayed {
        if let (Event::Activity(activity), Some(&step)) =
            (&seen.event, numbers.get(&seen.step_id()))
            && (activity.summary.phase != Phase::Begin || !latest.contains_key(&step))
        {
            latest.insert(step, (seen, activity));
        }
    }
    let exchanges = latest.into_iter().map(|(step, (seen, activity))| {
        read(reader, step, seen, activity).with_context(|| format!("step {step}"))
    });
    exchanges.filter_map(Result::transpose).collect()
}

fn read(
    reader: &Reader,
    step: usize,
    seen: &Observation,
    activity: &Activity,
) -> Result<Option<Exchange>> {
    let details = reader.step_details(seen.details.as_slice())?;
    let Some(Recalled { locator, method, mut params, answer }) =
        recall(reader.as_reported(activity)?, details)
    else {
        ensure!(activity.summary.kind != StepKind::Tool, NOT_KEPT);
        return Ok(None);
    };
    let mut answer =
        answer.map_or(Answer::None, |it| it.map_or_else(Answer::Error, Answer::Result));
    for json in answer.json().into_iter().chain([&mut params]) {
        media::restore(json, &mut |digest| reader.media(digest).ok()?);
    }
    Ok(Some(Exchange { step, server: locator.context(NO_LOCATOR)?, method, params, answer }))
}
