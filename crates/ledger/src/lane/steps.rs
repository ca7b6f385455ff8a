//! The step that an observation is by itself.

use jiff::Timestamp;
use wakeline_model::{
    Activity, ActivitySummary, CallSummary, Detail, ModelCall, Observation, Outcome, Phase,
    Remarks, Signs, Step, StepKind, StepStatus, Thought, ToolUse, UnknownRequest,
};

pub(super) fn of_call(observation: &Observation, call: &ModelCall) -> Step {
    let summary = &call.summary;
    let status = match summary.outcome {
        Outcome::Complete => StepStatus::Ok,
        Outcome::Cancelled => StepStatus::Cancelled,
        Outcome::Failed(_) => StepStatus::Error,
        Outcome::Incomplete => StepStatus::Unanswered,
    };
    let observations = vec![observation.key.clone()];
    let detail = Detail::Model { call: Box::new(summary.clone()), observations };
    let name = summary.name().to_owned();
    let step = observed(observation, name, status, Some(summary.ended_at), detail);
    Step { signs: Signs { reply: call.signs.clone(), ..Signs::default() }, ..step }
}

/// The thinking in the text of `call`. It is known when the reply ends.
pub(super) fn of_thought(call: &Step, thought: &Thought) -> Step {
    let (details, at) = (Vec::from_iter(thought.details), call.ended_at.unwrap_or(call.started_at));
    Step {
        parent_id: Some(call.id.clone()),
        ended_at: Some(at),
        sources: call.sources.clone(),
        remarks: Remarks { details, is_derived: true, ..Remarks::default() },
        ..Step::new(call.id.thought(), String::new(), at, Detail::Plain(StepKind::Thought))
    }
}

pub(super) fn of_request(observation: &Observation, request: &UnknownRequest) -> Step {
    let succeeded = request.http_status.is_some_and(|status| status < 400);
    let status = if succeeded { StepStatus::Ok } else { StepStatus::Error };
    let name = format!("{} {}", request.method, request.url);
    let detail = Detail::UnknownRequest(request.clone());
    observed(observation, name, status, Some(request.ended_at), detail)
}

/// Its name is empty if the source gave none.
pub(super) fn of_activity(observation: &Observation, activity: &Activity) -> Step {
    let summary = activity.summary.clone();
    let (caller, position) = observation.placement.caller.clone().unzip();
    let detail = match summary.kind {
        StepKind::Tool => Detail::Tool(ToolUse {
            call_id: summary.call_id,
            arguments: activity.arguments,
            arguments_mark: activity.arguments_mark,
            result: activity.result,
            caller,
            position: position.unwrap_or(0),
        }),
        StepKind::Approval => {
            Detail::Approval { call_id: summary.call_id, decision: summary.decision }
        }
        StepKind::Model => Detail::Plain(StepKind::Other),
        kind => Detail::Plain(kind),
    };
    let (status, ended_at) = match summary.phase {
        Phase::Begin => (StepStatus::Unanswered, None),
        Phase::Whole | Phase::End => (summary.status, Some(summary.ended_at)),
    };
    let step = observed(observation, summary.name.unwrap_or_default(), status, ended_at, detail);
    let ActivitySummary { error, problem, pid, process, .. } = summary;
    let remarks = Remarks { error, problem, pid, process, ..step.remarks };
    Step { remarks, signs: activity.signs.clone(), ..step }
}

/// The call that stands for the usage which `parent` sums up.
pub(super) fn of_roll_up(parent: &Step, call: &CallSummary) -> Step {
    let detail = Detail::Model { call: Box::new(call.clone()), observations: Vec::new() };
    Step {
        parent_id: Some(parent.id.clone()),
        ended_at: parent.ended_at,
        sources: parent.sources.clone(),
        task: parent.task.clone(),
        signs: parent.signs.clone(),
        ..Step::new(parent.id.roll_up(), call.name().to_owned(), parent.started_at, detail)
    }
}

fn observed(
    observation: &Observation,
    name: String,
    status: StepStatus,
    ended_at: Option<Timestamp>,
    detail: Detail,
) -> Step {
    let placement = observation.placement.clone();
    let is_original = !placement.is_exported();
    Step {
        aliases: placement.aliases,
        parent_id: placement.parent,
        status,
        ended_at,
        sources: if is_original { vec![observation.source] } else { placement.sources },
        thread: placement.thread,
        task: placement.task,
        remarks: Remarks {
            details: Vec::from_iter(observation.details),
            is_derived: placement.is_derived,
            ..Remarks::default()
        },
        ..Step::new(observation.step_id(), name, observation.started_at(), detail)
    }
}
