//! Rules on tool calls that wait for a person.

use anyhow::Result;
use wakeline_model::{Digest, Event, Observation, Phase, Source, StepId, StepKind};

use super::{Look, Watch};
use crate::alert::{Alert, AlertKind};

pub(super) struct Approvals;

/// The start of a wait that Wakeline makes on this machine. No other can be answered from here.
#[derive(Debug, Clone)]
pub(in crate::alert) struct Wait {
    tool: String,
    step: StepId,
    details: Option<Digest>,
}

impl Wait {
    pub(in crate::alert) fn of(observation: &Observation) -> Option<Self> {
        let Event::Activity(activity) = &observation.event else { return None };
        let summary = &activity.summary;
        let is_begun = (observation.source, summary.kind, summary.phase)
            == (Source::Run, StepKind::Approval, Phase::Begin);
        let is_here = observation.forwarded_by.is_none();
        let tool = summary.name.as_ref().filter(|_| is_begun && is_here)?.clone();
        Some(Self { tool, step: observation.step_id(), details: observation.details })
    }
}

impl Watch for Approvals {
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()> {
        for news in look.news.clone() {
            for Wait { tool, step, details } in news.arrivals.iter().flat_map(|it| &it.wait) {
                let facts = look.reader.step_details(details.as_slice())?.attributes;
                // The calls of one reply share an id, unless the payload policy withholds it.
                let id = facts.get("approval_id").and_then(|id| id.as_str());
                let summary = format!("A call of {tool} waits for you: see `wakeline approve`");
                let alert = look.alert(AlertKind::Approval, summary, &news.session, Some(step));
                let alert = Alert { subject: Some(tool.clone()), ..alert };
                look.find_once(&[news.session.id.as_str(), id.unwrap_or(step.as_str())], alert);
            }
        }
        Ok(())
    }
}
