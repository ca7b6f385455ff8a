//! Redacts and bounds the names and ids that an observation holds itself. Every source's pass
//! through here, so those that were equal still are, and steps still join by them.

use std::borrow::Cow;

use wakeline_model::redact::{LONGEST_NAME, Redaction};
use wakeline_model::{
    CallIds, CallSummary, Event, Input, Labels, ModelCall, Note, ObservationKey, Outcome,
    Placement, Report, SessionId, StepId, Subject,
};

/// The report's own key, and that of the call which it continues.
pub(super) fn redact_keys(report: &mut Report, redaction: Redaction<'_>) {
    if let Some(key) = redacted_key(&report.key, redaction) {
        // Other steps have derived their parent's id from the key as it was.
        report.placement.id.get_or_insert(StepId::of(&report.key));
        report.key = key;
    }
    let Subject::Call(call) = &mut report.subject else { return };
    let after = match &mut call.input {
        Input::Continued { after, .. } => after,
        Input::Spliced(prompt) => &mut prompt.after,
        Input::Unknown | Input::Whole(_) => return,
    };
    if let Some(key) = after.as_ref().and_then(|key| redacted_key(key, redaction)) {
        *after = Some(key);
    }
}

/// Of Wakeline's own. Resuming, rolling back and a folder's settings need the folder as it is.
pub(super) fn redact_labels(labels: &mut Labels, redaction: Redaction<'_>) {
    let Labels { agent, agent_id, guessed_agent, user, host, branch, unit, container, pod, .. } =
        labels;
    redact([agent, agent_id, guessed_agent, user, host, branch, unit, container, pod], redaction);
    redaction.tags(&mut labels.tags);
}

pub(super) fn redact_reported_labels(labels: &mut Labels, redaction: Redaction<'_>) {
    redact_labels(labels, redaction);
    // Its own settings say where a session may be pushed, and only its path leads to them.
    let is_path = |folder: &str| folder.starts_with('/') && folder.len() <= LONGEST_NAME;
    if !labels.folder.as_deref().is_some_and(is_path) {
        redact([&mut labels.folder], redaction);
    }
    labels.replay_of.iter_mut().for_each(|id| redact_session(id, redaction));
}

pub(super) fn redact_session(id: &mut SessionId, redaction: Redaction<'_>) {
    if let Cow::Owned(redacted) = redaction.name(id.as_str()) {
        *id = redacted.into();
    }
}

pub(super) fn redact_placement(placement: &mut Placement, redaction: Redaction<'_>) {
    let Placement { id, parent, task, thread, aliases, caller, .. } = placement;
    let steps = (id.iter_mut().chain(parent).chain(aliases))
        .chain(task.as_mut().map(|task| &mut task.id))
        .chain(thread.as_mut().map(|thread| &mut thread.id))
        .chain(caller.as_mut().map(|(call, _)| call));
    steps.for_each(|id| redact_step(id, redaction));
}

pub(super) fn redact_event(event: &mut Event, redaction: Redaction<'_>) {
    match event {
        Event::ModelCall(call) => redact_call(call, redaction),
        Event::Activity(activity) => {
            let summary = &mut activity.summary;
            redact([&mut summary.name, &mut summary.call_id], redaction);
            summary.roll_up.iter_mut().for_each(|call| redact_summary(call, redaction));
        }
        Event::UnknownRequest(request) => {
            redaction.name_in_place(&mut request.method);
            redact_url(&mut request.url, redaction);
        }
        Event::Note(note) => redact_note(note, redaction),
        Event::RunStarted(_) | Event::RunEnded(_) | Event::Loss { .. } => {}
    }
}

fn redact_call(call: &mut ModelCall, redaction: Redaction<'_>) {
    redact_summary(&mut call.summary, redaction);
    let CallIds { response, request, trace, span } = &mut call.ids;
    redact([response, request, trace, span], redaction);
    redact([&mut call.betas, &mut call.lineage.sub_agent], redaction);
    call.response_headers.values_mut().for_each(|value| redaction.name_in_place(value));
    for tool in &mut call.tool_calls {
        redaction.name_in_place(&mut tool.name);
        redact([&mut tool.id, &mut tool.delegates_to], redaction);
    }
    for result in &mut call.tool_results {
        redact([&mut result.call_id, &mut result.name], redaction);
    }
}

fn redact_summary(summary: &mut CallSummary, redaction: Redaction<'_>) {
    let CallSummary { url, provider, model, finish_reason, service_tier, passes, outcome, .. } =
        summary;
    url.iter_mut().for_each(|url| redact_url(url, redaction));
    redact([provider, model, finish_reason, service_tier], redaction);
    redact(passes.iter_mut().map(|pass| &mut pass.model), redaction);
    if let Outcome::Failed(error) = outcome {
        redact([&mut error.code], redaction);
    }
}

fn redact_note(note: &mut Note, redaction: Redaction<'_>) {
    note.forked_from.iter_mut().for_each(|id| redact_session(id, redaction));
    let Some(annotation) = note.annotation.as_deref_mut() else { return };
    annotation.redact(redaction);
    annotation.remove_note.iter_mut().for_each(|id| redact_step(id, redaction));
}

/// A key in a query may have any shape and any name.
fn redact_url(url: &mut String, redaction: Redaction<'_>) {
    url.truncate(url.find('?').unwrap_or(url.len()));
    redaction.name_in_place(url);
}

/// One that is derived holds no text, and its step may know it only by its key.
fn redact_step(id: &mut StepId, redaction: Redaction<'_>) {
    if !StepId::is_one(id.as_str()) {
        *id = redaction.name(id.as_str()).into();
    }
}

fn redacted_key(key: &ObservationKey, redaction: Redaction<'_>) -> Option<ObservationKey> {
    match redaction.key(key.as_str()) {
        Cow::Owned(redacted) => Some(redacted.into()),
        Cow::Borrowed(_) => None,
    }
}

fn redact<'a>(names: impl IntoIterator<Item = &'a mut Option<String>>, redaction: Redaction<'_>) {
    names.into_iter().flatten().for_each(|name| redaction.name_in_place(name));
}
