//! What the conventions have no words for, but Wakeline needs to read its own spans back as the
//! same steps at the same cost. It is made of the types that observations are stored in, so it is
//! as stable as they are.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{
    ActivitySummary, CallSummary, Detail, Details, NameOrigin, Note, Outcome, Phase, Placement,
    Report, ReportedActivity, Session, SessionStatus, Source, Step, Subject, UnknownRequest,
};

use super::dialects::gen_ai;
use super::draft::Draft;
use super::messages::parsed;
use super::report;

pub(super) const RECORD: &str = "wakeline.record";
/// Of the resource.
pub(super) const LABELS: &str = "wakeline.labels";
pub(super) const INPUT: &str = "wakeline.input";
pub(super) const OUTPUT: &str = "wakeline.output";
/// Comes before the name of an attribute that would be misread under its own.
pub(super) const SET_ASIDE: &str = "wakeline.attributes.";

#[derive(Serialize, Deserialize)]
pub(super) struct Exported {
    placement: Placement,
    /// `None` if the span only holds others together.
    step: Option<Summary>,
    /// On the root of each trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    session: Option<Note>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Summary {
    Call(Box<CallSummary>),
    Activity(ActivitySummary),
    Request(UnknownRequest),
}

impl Exported {
    pub(super) fn new(session: &Session, step: &Step, is_root: bool, has_content: bool) -> Self {
        let mut placement = Placement {
            id: Some(step.id.clone()),
            parent: step.parent_id.clone(),
            task: step.task.clone(),
            thread: step.thread.clone(),
            sources: step.sources.clone(),
            aliases: step.aliases.clone(),
            caller: step.tool_use().and_then(|tool| Some((tool.caller.clone()?, tool.position))),
            is_derived: step.remarks.is_derived,
        };
        if let Some(task) = &mut placement.task {
            task.title.take_if(|_| !has_content);
        }
        let note = || Note {
            title: session.title.clone().filter(|_| has_content),
            verdict: session.verdict.filter(|verdict| *verdict != SessionStatus::Running),
            forked_from: session.forked_from.clone(),
            dropped_calls: session.dropped_calls,
            vitals: session.vitals.clone(),
            ..Note::default()
        };
        let summary = (!step.sources.is_empty()).then(|| Summary::of(step, has_content));
        Self { placement, step: summary, session: is_root.then(note) }
    }

    /// Takes it out of a span that has it, and that this version can read.
    pub(super) fn take_from(draft: &mut Draft<'_>) -> Option<Self> {
        let exported = serde_json::from_str(draft.attribute(RECORD).as_str()?).ok()?;
        draft.attributes().take(RECORD);
        Some(exported)
    }

    /// The span's content is read as any other's.
    pub(super) fn reports(self, mut draft: Draft<'_>) -> Vec<Report> {
        let (resource, details) = (draft.origin.resource, take_details(&mut draft));
        gen_ai::read(&mut draft);
        let Some(mut told) = report::of(draft).into_iter().next() else { return Vec::new() };
        told.names.retain(|name| name.origin == NameOrigin::Agent);
        told.labels = resource.exported_labels().unwrap_or(told.labels);
        let note = self.session.map(|note| Report {
            names: told.names.clone(),
            labels: told.labels.clone(),
            placement: Placement { sources: vec![Source::Otlp], ..Placement::default() },
            ..Report::new(
                Source::Otlp,
                format!("{}:note", told.key),
                Subject::Note(told.at(), note),
            )
        });
        let step = self.step.map(|summary| {
            let subject = summary.with_content_of(told.subject);
            Report { subject, details, placement: self.placement, ..told }
        });
        step.into_iter().chain(note).collect()
    }
}

impl Summary {
    fn of(step: &Step, has_content: bool) -> Self {
        match &step.detail {
            Detail::Model { call, .. } => {
                let mut call = CallSummary::clone(call);
                call.problem.take_if(|_| !has_content);
                if let (Outcome::Failed(error), false) = (&mut call.outcome, has_content) {
                    error.message = error.code.clone().unwrap_or_else(|| "It failed.".to_owned());
                }
                Self::Call(Box::new(call))
            }
            Detail::UnknownRequest(request) => Self::Request(request.clone()),
            detail => {
                let (name, ended_at) =
                    (step.name.clone(), step.ended_at.unwrap_or(step.started_at));
                Self::Activity(ActivitySummary {
                    phase: if step.ended_at.is_some() { Phase::Whole } else { Phase::Begin },
                    status: step.status,
                    call_id: step.call_id().map(str::to_owned),
                    error: step.remarks.error.clone().filter(|_| has_content),
                    problem: step.remarks.problem.clone().filter(|_| has_content),
                    decision: if let Detail::Approval { decision, .. } = detail {
                        *decision
                    } else {
                        None
                    },
                    pid: step.remarks.pid,
                    process: step.remarks.process.clone(),
                    ..ActivitySummary::new(step.kind(), Some(name), step.started_at, ended_at)
                })
            }
        }
    }

    fn with_content_of(self, told: Subject) -> Subject {
        match (self, told) {
            (Self::Call(summary), Subject::Call(mut call)) => {
                call.summary = *summary;
                Subject::Call(call)
            }
            (Self::Call(summary), _) => Subject::Call(Box::new((*summary).into())),
            (Self::Activity(summary), Subject::Activity(activity)) => {
                ReportedActivity { summary, ..*activity }.into()
            }
            (Self::Activity(summary), _) => summary.into(),
            (Self::Request(request), _) => Subject::Request(request),
        }
    }
}

/// The attributes that the step had before it was exported.
fn take_details(draft: &mut Draft<'_>) -> Details {
    const WRITTEN: [&str; 6] =
        ["gen_ai.", "wakeline.", "session.id", "user.id", "error.type", "server.address"];
    let attributes = draft.attributes();
    let (input, output) = (parsed(attributes.take(INPUT)), parsed(attributes.take(OUTPUT)));
    let set_aside = attributes.take_prefixed(SET_ASIDE).into_iter();
    let set_aside = set_aside.map(|(key, value)| (key[SET_ASIDE.len()..].to_owned(), value));
    let (written, own): (Vec<(String, Value)>, Vec<_>) = (attributes.take_prefixed("").into_iter())
        .partition(|(key, _)| WRITTEN.iter().any(|start| key.starts_with(start)));
    attributes.extend(written);
    let own = own.into_iter().chain(set_aside).map(|(key, value)| (key, parsed(value)));
    Details { input, output, attributes: own.collect() }
}
