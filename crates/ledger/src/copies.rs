//! Tells an export that has come back to its own store from one that brings news.

use wakeline_model::{Event, Labels, Note, Observation, Phase, Session, Step};

/// Whether the session, and its step of the same id, have all that an exported `copy` tells.
pub fn adds_nothing(copy: &Observation, session: &Session, step: Option<&Step>) -> bool {
    let at = copy.observed_at;
    let has_step = |ended_at| {
        step.is_some_and(|step| {
            copy.placement.sources.iter().all(|source| step.sources.contains(source))
                && step.ended_at >= ended_at
        })
    };
    let has_subject = match &copy.event {
        _ if copy.annotation().is_some() => {
            session.annotations.iter().any(|dated| dated.id == copy.step_id())
        }
        Event::Note(note) => {
            (session.started_at..=session.last_seen_at).contains(&at) && has_note(session, note)
        }
        Event::RunEnded(exit) => {
            session.crashes.iter().any(|crash| crash.id == copy.step_id())
                || (session.exit_code == exit.code() && copy.placement.parent.is_none())
        }
        Event::Activity(activity) if activity.summary.phase == Phase::Begin => has_step(None),
        _ => has_step(Some(at)),
    };
    has_subject && has_labels(session, &copy.labels)
}

fn has_note(session: &Session, note: &Note) -> bool {
    (note.title.is_none() || note.title == session.title)
        && (note.verdict.is_none() || note.verdict == session.verdict)
        && (note.forked_from.is_none() || note.forked_from == session.forked_from)
        && note.dropped_calls <= session.dropped_calls
        && note.vitals.as_ref().map(|it| it.at) <= session.vitals.as_ref().map(|it| it.at)
}

fn has_labels(session: &Session, labels: &Labels) -> bool {
    // An export does not say whether the agent's name was guessed.
    let agent = session.labels.agent_name().map(str::to_owned);
    let known = Labels { agent, ..session.labels.clone() };
    let mut updated = known.clone();
    updated.update(labels);
    updated == known
}
