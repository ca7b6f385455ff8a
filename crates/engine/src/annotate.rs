//! Tags, notes and pins that a person gives a session afterwards.

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use wakeline_model::{
    Annotation, Labels, NameOrigin, Observation, Report, Session, Source, Subject,
};

use crate::config::Settings;
use crate::read::catalogue::Missing;
use crate::run::user_name;
use crate::{Home, Intake, new_session_id};

/// A session's notes are read with every list that it is in.
const MOST_BYTES: usize = 16 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum BadAnnotation {
    #[error("there is nothing to change; give `tags`, `untag`, `note`, `remove_note` or `pinned`")]
    Empty,
    #[error("a tag needs a name, with no `=` in it")]
    TagName,
    #[error("a note needs a text")]
    BlankNote,
    #[error("a note and its tags can have up to {MOST_BYTES} bytes")]
    LongNote,
    #[error("the tags that are given at once can have up to {MOST_BYTES} bytes")]
    LongTags,
}

/// With no author, it is by the user of this process.
pub fn annotate(
    home: &Home,
    settings: &Settings,
    session: &Session,
    mut annotation: Annotation,
) -> Result<()> {
    check(session, &annotation)?;
    annotation.author = annotation.author.or_else(user_name);
    let subject = Subject::annotation(time_of_next(session), annotation);
    let key = format!("annotation/{}", new_session_id());
    // The weakest origin, so that the session can still get a better name, or be merged.
    let report =
        Report::new(Source::Event, key, subject).named(NameOrigin::Trace, session.id.clone());
    let report = Report { channel: Observation::AFTERWARDS.to_owned(), ..report };
    Intake::open(home, settings, Labels::default())?.take(vec![report]).map(drop)
}

/// It must win over the earlier ones, also those from a machine whose clock is ahead.
fn time_of_next(session: &Session) -> Timestamp {
    let tick = SignedDuration::from_nanos(1);
    let after_last = session.annotations.last().and_then(|last| last.at.checked_add(tick).ok());
    after_last.into_iter().fold(Timestamp::now(), Timestamp::max)
}

fn check(session: &Session, annotation: &Annotation) -> Result<()> {
    let Annotation { tags, note, remove_note, .. } = annotation;
    let is_name = |name: &String| !name.trim().is_empty() && !name.contains('=');
    ensure!(!annotation.changes_nothing(), BadAnnotation::Empty);
    ensure!(tags.keys().all(is_name), BadAnnotation::TagName);
    ensure!(note.as_ref().is_none_or(|it| !it.trim().is_empty()), BadAnnotation::BlankNote);
    let too_long = if note.is_some() { BadAnnotation::LongNote } else { BadAnnotation::LongTags };
    ensure!(serde_json::to_vec(annotation)?.len() <= MOST_BYTES, too_long);
    if let Some(id) = remove_note {
        let missing = Missing(format!("session {} has no note `{id}`", session.id));
        ensure!(session.note_ids().any(|note| note == id), missing);
    }
    Ok(())
}
