//! One step in full. What a model was sent can be large, and is asked for apart.

use std::collections::VecDeque;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use wakeline_analyze::insights::{CallInsight, Outline};
use wakeline_model::{
    CallIds, Observation, Part, SessionId, Source, Step, StepId, StepStatus, Usage,
};

use crate::read::catalogue::{Catalogue, Missing};
use crate::read::steps::find_step;
use crate::read::{CallContent, Reader, RequestView, StepDetail, StepView};

/// Other tries of a call are looked for within so many steps of it.
const NEARBY: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct Inspection {
    #[serde(flatten)]
    pub step: StepView,
    /// What a model answered.
    pub reply: Vec<Part>,
    /// A tool's result where that is more than text, or was withheld.
    pub result_parts: Option<Vec<Part>>,
    /// Every try of a model call, this one included. Empty if there was only one.
    pub attempts: Vec<Attempt>,
    /// What each source saw of a model call, the most trusted first.
    pub sightings: Vec<Sighting>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Attempt {
    pub id: StepId,
    pub number: usize,
    pub status: StepStatus,
    pub http_status: Option<u16>,
    pub error: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Sighting {
    pub source: Source,
    pub ids: CallIds,
    pub usage: Option<Usage>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CallContext {
    /// Null if no source gave it, or the step is no model call.
    pub request: Option<RequestView>,
    pub insight: Option<CallInsight>,
}

/// The provider's own JSON, redacted. Each is null unless all of it was kept.
#[derive(Debug, Serialize, ToSchema)]
pub struct RawCall {
    pub request: Option<Value>,
    pub response: Option<Value>,
}

/// All that can be asked about one step.
pub struct Dossier {
    pub step: Inspection,
    /// Of a model call.
    pub call: Option<(CallContext, RawCall)>,
}

/// A step, among the others of its session.
struct Spot<'a> {
    reader: &'a Reader,
    session: &'a SessionId,
    steps: &'a [Step],
    index: usize,
}

/// `step` is an id or a number.
impl Catalogue {
    pub fn inspect(&self, session: &SessionId, step: &str) -> Result<Inspection> {
        self.at(session, step, |spot| spot.inspect())
    }

    pub fn context(&self, session: &SessionId, step: &str) -> Result<CallContext> {
        self.at(session, step, |spot| Ok(spot.call(&Outline::new(spot.session, spot.steps))?.0))
    }

    pub fn raw_call(&self, session: &SessionId, step: &str) -> Result<RawCall> {
        let CallContent { raw_request, raw_response, .. } =
            self.at(session, step, |it| it.content())?;
        Ok(RawCall { request: raw_request, response: raw_response })
    }

    /// Far quicker than asking about each step.
    pub fn visit_dossiers(
        &self,
        session: &SessionId,
        mut visit: impl FnMut(Dossier) -> Result<()>,
    ) -> Result<()> {
        let reader = &*self.readers.lend()?;
        let listing = reader.listing(session)?;
        let (steps, session) = (&*self.trees.steps(reader, &listing)?, &listing.session.id);
        let outline = Outline::new(session, steps);
        for (index, step) in steps.iter().enumerate() {
            let spot = Spot { reader, session, steps, index };
            let call = step.call().map(|_| spot.call(&outline)).transpose()?;
            visit(Dossier { step: spot.inspect()?, call })?;
        }
        Ok(())
    }

    fn at<T>(
        &self,
        session: &SessionId,
        step: &str,
        read: impl FnOnce(Spot<'_>) -> Result<T>,
    ) -> Result<T> {
        let reader = &*self.readers.lend()?;
        let listing = reader.listing(session)?;
        let (steps, session) = (&*self.trees.steps(reader, &listing)?, &listing.session.id);
        let index = find_step(steps, session, step).map_err(|why| Missing(why.to_string()))?;
        read(Spot { reader, session, steps, index })
    }
}

impl Spot<'_> {
    fn inspect(&self) -> Result<Inspection> {
        let seen = self.reader.sightings(self.step().observations())?;
        let calls = Vec::from_iter(seen.iter().filter_map(Observation::model_call));
        let (contents, mut step) = (self.reader.contents(), self.view(self.index));
        step.fill_in_tool(&contents)?;
        step.details = contents.details(&step.stored_details)?;
        let (reply, mut attempts) = (contents.reply(&calls)?, Vec::new());
        if let StepDetail::Model(model) = &mut step.detail {
            model.tool_calls = reply.iter().filter_map(Part::as_tool_call).cloned().collect();
            attempts = self.attempts()?;
        }
        let sightings = seen.iter().filter_map(Sighting::of).collect();
        Ok(Inspection { step, reply, result_parts: self.result_parts()?, attempts, sightings })
    }

    fn call(&self, outline: &Outline<'_>) -> Result<(CallContext, RawCall)> {
        let CallContent { request, raw_request, raw_response, .. } = self.content()?;
        let context = CallContext { request, insight: self.reader.explain(outline, self.index)? };
        Ok((context, RawCall { request: raw_request, response: raw_response }))
    }

    fn step(&self) -> &Step {
        &self.steps[self.index]
    }

    fn view(&self, index: usize) -> StepView {
        let step = &self.steps[index];
        StepView::new(self.reader.totals(step), step.clone(), index + 1)
    }

    fn content(&self) -> Result<CallContent> {
        let seen = self.reader.sightings(self.step().observations())?;
        self.reader
            .contents()
            .of_sightings(&Vec::from_iter(seen.iter().filter_map(Observation::model_call)))
    }

    fn result_parts(&self) -> Result<Option<Vec<Part>>> {
        let Some(tool) = self.step().tool_use() else { return Ok(None) };
        let parts = self.reader.contents().result(tool)?.map(|result| result.content);
        Ok(parts.filter(|parts| parts.iter().any(|part| part.as_text().is_none())))
    }

    fn attempts(&self) -> Result<Vec<Attempt>> {
        let own = self.step();
        let is_sibling = |index: &usize| {
            let step = &self.steps[*index];
            step.call().is_some()
                && step.parent_id == own.parent_id
                && step.thread.as_ref().map(|it| it.kind) == own.thread.as_ref().map(|it| it.kind)
        };
        let mut tries = VecDeque::from([self.index]);
        for earlier in (0..self.index).rev().take(NEARBY).filter(is_sibling) {
            if !self.is_retried_by(earlier, tries[0])? {
                break;
            }
            tries.push_front(earlier);
        }
        for later in (self.index + 1..self.steps.len()).take(NEARBY).filter(is_sibling) {
            if !self.is_retried_by(tries[tries.len() - 1], later)? {
                break;
            }
            tries.push_back(later);
        }
        let attempt = |&index: &usize| {
            let StepView { id, number, status, error, .. } = self.view(index);
            let http_status = self.steps[index].call().and_then(|call| call.http_status);
            Attempt { id, number, status, http_status, error }
        };
        Ok(tries.iter().filter(|_| tries.len() > 1).map(attempt).collect())
    }

    /// Where a source does not give the history, a failure and the next call of its task are taken
    /// for one.
    fn is_retried_by(&self, earlier: usize, later: usize) -> Result<bool> {
        let (earlier, later) = (&self.steps[earlier], &self.steps[later]);
        if earlier.status == StepStatus::Ok {
            return Ok(false);
        }
        let history = |step: &Step| -> Result<_> {
            let seen = self.reader.sightings(step.observations())?;
            Ok(seen.iter().find_map(|it| it.model_call()?.lineage.history))
        };
        Ok(match history(earlier)?.zip(history(later)?) {
            Some((before, after)) => before == after,
            None => earlier.task == later.task,
        })
    }
}

impl Sighting {
    fn of(seen: &Observation) -> Option<Self> {
        let call = seen.model_call()?;
        Some(Self { source: seen.source, ids: call.ids.clone(), usage: call.summary.usage() })
    }
}
