//! What events say of their session.

use serde_json::Value;
use wakeline_model::{Annotation, Exit, Labels, Note, SessionStatus, Subject, Tags, parse_tag};

use super::clock::Span;
use super::fields::{Fields, Reading, Result, Words, must_be};
use super::kind::Kind;
use super::scope::Scope;
use crate::json::Read;

const END_STATES: &Words<SessionStatus> = &[
    (SessionStatus::Succeeded, &["succeeded", "success", "ok", "completed", "done"]),
    (SessionStatus::Failed, &["failed", "failure", "fail", "error"]),
    (SessionStatus::Stopped, &["stopped", "cancelled", "canceled", "interrupted"]),
    (SessionStatus::Crashed, &["crashed"]),
    (SessionStatus::Ended, &["ended", "indeterminate", "unknown"]),
];

pub(super) fn labels(fields: &mut Fields, kind: Kind) -> Result<Labels> {
    let of_any_event = Labels {
        agent: fields.text(&["agent", "agent_name"])?,
        agent_id: fields.text(&["agent_id"])?,
        user: fields.text(&["user", "user_id"])?,
        tags: if kind == Kind::Marks { Tags::new() } else { given_tags(fields)? },
        ..Labels::default()
    };
    // In a step these words could be about the step.
    if kind != Kind::SessionStart {
        return Ok(of_any_event);
    }
    Ok(Labels {
        host: fields.text(&["host"])?,
        folder: fields.text(&["folder", "cwd"])?,
        branch: fields.text(&["branch"])?,
        unit: fields.text(&["unit"])?,
        container: fields.text(&["container"])?,
        pod: fields.text(&["pod"])?,
        pid: fields.parsed(&["pid"])?,
        replay_of: fields.text(&["replay_of"])?.map(Into::into),
        scripted: fields.parsed(&["scripted"])?.unwrap_or(false),
        ..of_any_event
    })
}

pub(super) fn read(fields: &mut Fields, kind: Kind, span: Span) -> Result<Vec<Subject>> {
    let (verdict, exit) = if kind == Kind::SessionEnd { ending(fields)? } else { (None, None) };
    let note = Note {
        title: fields.text(&["title"])?,
        verdict,
        forked_from: fields.text(&["forked_from"])?.map(Into::into),
        dropped_calls: fields.parsed(&["dropped_calls"])?.unwrap_or(0),
        vitals: fields.parsed(&["vitals"])?,
        ..Note::default()
    };
    let exit = exit.map(|exit| Subject::Exit(span.last(), exit));
    Ok([Subject::Note(span.last(), note)].into_iter().chain(exit).collect())
}

pub(super) fn annotation(fields: &mut Fields, span: Span, scope: &Scope<'_>) -> Result<Subject> {
    let annotation = Annotation {
        tags: given_tags(fields)?,
        untag: fields.parsed(&["untag"])?.unwrap_or_default(),
        note: fields.text(&["note"])?,
        remove_note: fields.text(&["remove_note"])?.map(|id| scope.step(&id)),
        pinned: fields.parsed(&["pinned"])?,
        author: fields.text(&["author"])?,
    };
    Ok(Subject::annotation(span.last(), annotation))
}

/// With no status, the way in which the process ended gives the verdict.
fn ending(fields: &mut Fields) -> Result<(Option<SessionStatus>, Option<Exit>)> {
    let status = fields.word(&["status", "end_state", "state", "outcome"], END_STATES)?;
    let by_success = |is_ok| if is_ok { SessionStatus::Succeeded } else { SessionStatus::Failed };
    let status = status.or(fields.parsed(&["success"])?.map(by_success));
    let signal = fields.parsed::<u8>(&["signal"])?.map(|signal| Exit::Signal(signal.into()));
    let is_out_of_memory = fields.parsed(&["out_of_memory"])?.unwrap_or(false);
    let killed = is_out_of_memory.then_some(Exit::OutOfMemory).or(signal);
    let by_code = if status == Some(SessionStatus::Stopped) { Exit::Stopped } else { Exit::Code };
    let exit = killed.or(fields.parsed(&["exit_code"])?.map(by_code));
    Ok((status.or(exit.is_none().then_some(SessionStatus::Ended)), exit))
}

fn given_tags(fields: &mut Fields) -> Result<Tags> {
    Ok(fields.read(&["tags"], tags)?.unwrap_or_default())
}

fn tags(tags: Value) -> Reading<Tags> {
    let text = |value: Value| value.filled().map(Value::to_text).unwrap_or_default();
    match tags {
        Value::Object(tags) => Ok(tags.into_iter().map(|(name, it)| (name, text(it))).collect()),
        Value::Array(_) | Value::String(_) => {
            Ok(tags.items().iter().filter_map(|tag| parse_tag(&tag.to_text())).collect())
        }
        other => Err(must_be("an object or an array of `name=value`", &other)),
    }
}
