//! An event's identity, and its place in the tree.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{
    NativeCall, ObservationKey, Phase, Placement, ProcessFacts, ProcessView, ReportedActivity,
    SessionId, Source, StepId, StepKind, Subject, Task, Thread,
};

use super::fields::{Fields, Names, Result, parse};
use crate::json::Read;

const PARENT: Names = &["parent_id", "parent"];
const WHOLE: &str = "whole";

/// The session that an event's ids belong to. Users' ids are kept only as digests.
pub(super) struct Scope<'a>(pub(super) &'a SessionId);

impl Scope<'_> {
    /// The key of the `model_call` that has this id.
    pub(super) fn call_key(&self, id: &str) -> ObservationKey {
        self.key_as(id, WHOLE)
    }

    pub(super) fn key(&self, id: &str, subject: &Subject) -> ObservationKey {
        self.key_as(id, role(subject))
    }

    fn key_as(&self, id: &str, role: &str) -> ObservationKey {
        format!("event/{}/{role}", self.derive(id)).into()
    }

    /// An id that Wakeline gave stands for itself.
    pub(super) fn step(&self, id: &str) -> StepId {
        if StepId::is_one(id) { id.into() } else { self.derive(id) }
    }

    fn derive(&self, id: &str) -> StepId {
        StepId::of(&format!("event\0{}\0{id}", self.0).into())
    }

    pub(super) fn placement(
        &self,
        id: &str,
        fields: &mut Fields,
    ) -> Result<(Placement, Option<Box<NativeCall>>)> {
        let task = fields.read(&["task"], |task| match task {
            Value::Object(_) => parse(task),
            title => {
                let title = title.to_text();
                Ok(Task { id: self.derive(&format!("task\0{title}")), title: Some(title) })
            }
        })?;
        let placement = Placement {
            id: Some(self.step(id)),
            parent: fields.text(PARENT)?.map(|parent| self.step(&parent)),
            task,
            ..Placement::default()
        };
        let exported = fields.parsed::<Exported>(&["wakeline"])?;
        let Some(exported) = exported.filter(|it| !it.sources.is_empty()) else {
            return Ok((placement, None));
        };
        // They are for other readers, and would not be true here.
        fields.any(&["cost_usd"]);
        fields.any(&["cursor"]);
        let Exported { sources, thread, aliases, caller, derived: is_derived, native } = exported;
        Ok((Placement { sources, thread, aliases, caller, is_derived, ..placement }, native))
    }

    /// What the kernel saw of a `process` step.
    pub(super) fn process(&self, fields: &mut Fields) -> Result<Option<Box<ProcessFacts>>> {
        let told = fields.parsed_with::<ProcessView>(&["process"], "deed")?;
        Ok(told.map(|told| {
            let parent_id = told.parent_id.as_ref().map(|id| self.step(id.as_str()));
            Box::new(ProcessView { parent_id, ..told }.into())
        }))
    }

    /// A tool call's `id` and `call_id` each stand in for the other.
    pub(super) fn with_call_id(
        &self,
        mut activity: ReportedActivity,
        id: Option<String>,
        placement: &mut Placement,
    ) -> ReportedActivity {
        let summary = &mut activity.summary;
        if summary.kind == StepKind::Tool && summary.phase != Phase::End && !placement.is_exported()
        {
            placement.aliases.extend(summary.call_id.as_deref().map(|it| self.step(it)));
            summary.call_id = summary.call_id.take().or(id);
        }
        activity
    }
}

/// What only Wakeline can know of a step.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Exported {
    pub(super) sources: Vec<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) thread: Option<Thread>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) aliases: Vec<StepId>,
    /// The model call that asked for a tool, and the tool's place in the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) caller: Option<(StepId, usize)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) derived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) native: Option<Box<NativeCall>>,
}

/// Events with one id are the same only if they say the same of it. A beginning sorts first.
fn role(subject: &Subject) -> &'static str {
    match subject {
        Subject::Activity(activity) if activity.summary.phase == Phase::Begin => "begin",
        Subject::Activity(activity) if activity.summary.phase == Phase::End => "end",
        Subject::Note(..) => "note",
        _ => WHOLE,
    }
}
