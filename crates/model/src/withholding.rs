//! Takes out of a stored observation the text that the payload policy `metadata` would not have
//! let in.

use std::sync::Arc;

use crate::{
    Activity, CallError, CallSummary, Details, ErrorKind, Event, Launch, ModelCall, Observation,
    Outcome, ResultSigns,
};

/// Stands in for an error's text.
pub const MESSAGE_NOT_KEPT: &str = "(message not kept)";
/// Stands in for the reason why a tool call is invalid.
pub const FAULT_NOT_KEPT: &str = "the call does not fit the tools on offer";

impl Observation {
    /// Leaves names, labels, counts, times, marks and digests.
    pub fn withhold_text(&mut self) {
        self.placement.task.iter_mut().for_each(|task| task.title = None);
        match &mut self.event {
            Event::RunStarted(launch) => launch.withhold_text(),
            Event::ModelCall(call) => call.withhold_text(),
            Event::Activity(activity) => activity.withhold_text(),
            Event::Note(note) => {
                note.title = None;
                note.annotation.iter_mut().for_each(|annotation| annotation.note = None);
            }
            Event::RunEnded(_) | Event::UnknownRequest(_) | Event::Loss { .. } => {}
        }
    }
}

impl Launch {
    pub fn withhold_text(&mut self) {
        let arguments = self.command.drain(self.command.len().min(1)..).count();
        self.withheld_arguments.get_or_insert(arguments);
        self.terms = None;
    }
}

impl Details {
    #[must_use]
    pub fn without_text(mut self) -> Self {
        self.attributes.retain(|_, value| value.is_number() || value.is_boolean());
        Self { attributes: self.attributes, ..Self::default() }
    }
}

impl ModelCall {
    fn withhold_text(&mut self) {
        self.summary.withhold_text();
        self.lineage.turn.iter_mut().for_each(|turn| turn.prompt = None);
        self.thought.iter_mut().for_each(|thought| thought.details = None);
        for call in &mut self.tool_calls {
            replace(&mut call.delegates_to, &call.name);
            replace(&mut call.problem, FAULT_NOT_KEPT);
        }
        self.tool_results.iter_mut().for_each(|result| withhold_complaint(&mut result.signs));
    }
}

impl CallSummary {
    /// A provider's message can quote the request, and that of a broken connection cannot.
    pub fn may_error_quote(&self) -> bool {
        self.http_status.is_some() || self.error().is_some_and(|it| it.kind != ErrorKind::Network)
    }

    fn withhold_text(&mut self) {
        if self.may_error_quote()
            && let Outcome::Failed(CallError { message, code, .. }) = &mut self.outcome
        {
            code.as_deref().unwrap_or(MESSAGE_NOT_KEPT).clone_into(message);
        }
    }
}

impl Activity {
    fn withhold_text(&mut self) {
        replace(&mut self.summary.error, MESSAGE_NOT_KEPT);
        replace(&mut self.summary.problem, MESSAGE_NOT_KEPT);
        self.summary.roll_up.iter_mut().for_each(|call| call.withhold_text());
        withhold_complaint(&mut self.signs.result);
    }
}

fn withhold_complaint(signs: &mut Option<Arc<ResultSigns>>) {
    let complaint = signs.as_mut().and_then(|signs| Arc::make_mut(signs).complaint.as_mut());
    complaint.into_iter().for_each(|complaint| complaint.line.clear());
}

fn replace(text: &mut Option<String>, stand_in: &str) {
    text.iter_mut().for_each(|text| stand_in.clone_into(text));
}
