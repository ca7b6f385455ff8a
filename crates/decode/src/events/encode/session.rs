//! The events around a session's steps.

use serde_json::Value;
use wakeline_model::{Annotation, Crash, DatedAnnotation, Exit, Session, SessionStatus, Source};

use super::Draft;
use crate::events::kind::Kind;
use crate::events::scope::Exported;

pub fn opening(session: &Session) -> Value {
    let labels = &session.labels;
    let draft = Draft::new(Kind::SessionStart, &session.id)
        .with("time", session.started_at)
        .with("title", &session.title)
        .with("agent", labels.agent_name())
        .with("agent_id", &labels.agent_id)
        .with("user", &labels.user)
        .with("host", &labels.host)
        .with("folder", &labels.folder)
        .with("branch", &labels.branch)
        .with("unit", &labels.unit)
        .with("container", &labels.container)
        .with("pod", &labels.pod)
        .with("pid", labels.pid)
        .with_any("tags", &labels.tags)
        .with("forked_from", &session.forked_from)
        .with("replay_of", &labels.replay_of)
        .with_any("scripted", labels.scripted)
        .with_any("dropped_calls", session.dropped_calls)
        .with("vitals", &session.vitals);
    finish(draft)
}

/// One event for each time that the agent crashed, and one for how the session ended, if it has.
pub fn ending(session: &Session) -> Vec<Value> {
    let mut drafts: Vec<_> = session.crashes.iter().map(|it| crash(session, it)).collect();
    if let Some(status) = session.verdict.filter(|it| *it != SessionStatus::Running) {
        let crash = session.crashes.last().filter(|it| it.exit.code() == session.exit_code);
        let is_the_end = crash.is_some_and(|crash| crash.at == session.last_seen_at);
        let draft = drafts.pop_if(|_| is_the_end).unwrap_or_else(|| {
            Draft::new(Kind::SessionEnd, &session.id)
                .with("time", session.last_seen_at)
                .with("exit_code", session.exit_code.filter(|_| crash.is_none()))
        });
        drafts.push(draft.with("status", status));
    }
    drafts.into_iter().map(finish).collect()
}

/// One event for each time that a person has tagged, annotated or pinned it.
pub fn marks(session: &Session) -> Vec<Value> {
    let event = |DatedAnnotation { id, at, annotation }: &DatedAnnotation| {
        let Annotation { tags, untag, note, remove_note, pinned, author } = annotation;
        Draft::new(Kind::Marks, &session.id)
            .with("id", id)
            .with("time", at)
            .with_any("tags", tags)
            .with_any("untag", untag)
            .with("note", note)
            .with("remove_note", remove_note)
            .with("pinned", pinned)
            .with("author", author)
    };
    let standing = session.annotations.iter().filter(|dated| !dated.annotation.changes_nothing());
    standing.map(event).map(finish).collect()
}

/// Tells when a session was last heard of, for where no other event does.
pub fn last_sign(session: &Session) -> Value {
    let draft = Draft::new(Kind::Tags, &session.id).with("time", session.last_seen_at);
    finish(draft.with("tags", &session.labels.tags))
}

fn crash(session: &Session, crash: &Crash) -> Draft {
    let draft = Draft::new(Kind::SessionEnd, &session.id)
        .with("id", &crash.id)
        .with("parent_id", &crash.step)
        .with("time", crash.at);
    let draft = match crash.exit.signal() {
        Some(signal) => draft.with("signal", signal),
        None => draft.with("exit_code", crash.exit.code()),
    };
    draft.with_any("out_of_memory", crash.exit == Exit::OutOfMemory)
}

fn finish(draft: Draft) -> Value {
    draft.finish(Exported::seen_by(&[Source::Event]))
}
