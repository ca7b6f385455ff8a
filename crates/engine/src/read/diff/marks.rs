//! What was noted of each aspect while recording. It stands in for content that was not kept.

use std::collections::HashMap;

use anyhow::Result;
use wakeline_analyze::diff::Aspect;
use wakeline_model::{Digest, Event, Mark, ModelCall, Observation, PartRef, Step};

use crate::read::Reader;
use crate::read::content::Contents;

/// Of a call that brings no new words.
const NO_PROMPT: Mark = Mark(0);

pub(super) struct Marks<'a> {
    contents: Contents<'a>,
    results: HashMap<PartRef, Mark>,
}

impl<'a> Marks<'a> {
    pub(super) fn new(reader: &'a Reader, observations: &[Observation]) -> Self {
        let results = observations.iter().flat_map(results).collect();
        Self { contents: reader.contents(), results }
    }

    pub(super) fn of(
        &self,
        aspect: Aspect,
        step: &Step,
        sightings: &[&ModelCall],
    ) -> Result<Option<Mark>> {
        let sent = sightings.iter().find(|call| call.context.is_some());
        Ok(match (aspect, sent, step.tool_use()) {
            (Aspect::SystemPrompt, Some(call), _) => call.lineage.system,
            (Aspect::ToolDefinitions, Some(call), _) => call.lineage.tools,
            (Aspect::Prompt, Some(call), _) => self.prompt(call)?,
            (Aspect::Reply, ..) => sightings.iter().find_map(|call| call.signs.as_ref()?.text),
            (Aspect::Arguments, _, Some(tool)) => tool.arguments_mark,
            (Aspect::Result, _, Some(tool)) => {
                tool.result.and_then(|at| self.results.get(&at).copied())
            }
            _ => None,
        })
    }

    /// The words that open a conversation, or else the last message if it begins a turn.
    fn prompt(&self, call: &ModelCall) -> Result<Option<Mark>> {
        let Some(context) = &call.context else { return Ok(None) };
        if call.lineage.opening.is_empty() && call.lineage.turn.is_some() {
            let last = context.messages.walk(|at| self.contents.branch(at)).next_back();
            return Ok(last.transpose()?.map(Digest::mark));
        }
        Ok(Some(call.lineage.opening.first().copied().unwrap_or(NO_PROMPT)))
    }
}

fn results(observation: &Observation) -> Vec<(PartRef, Mark)> {
    match &observation.event {
        Event::ModelCall(call) => {
            let results = call.tool_results.iter();
            results.filter_map(|it| Some((it.stored_at, it.signs.as_ref()?.gist))).collect()
        }
        Event::Activity(tool) => {
            Vec::from_iter(tool.result.zip(tool.signs.result.as_ref().map(|signs| signs.gist)))
        }
        _ => Vec::new(),
    }
}
