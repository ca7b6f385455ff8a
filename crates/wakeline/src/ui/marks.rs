//! A session's tags, notes and pin.

use wakeline_engine::read::{NoteView, SessionView};
use wakeline_model::format_tag;

use super::style::{self, paint};
use super::{format, text};

/// Enough to tell one session's notes apart.
const SHORT_ID_LEN: usize = 6;

pub(crate) fn render(session: &SessionView) -> String {
    let id = format::short_id(&session.id).to_owned();
    let pin = session.pinned.then(|| "pinned".to_owned());
    let facts = [id].into_iter().chain(pin).chain(session.tags.iter().map(format_tag));
    let lines = [text::line(&Vec::from_iter(facts).join(" · "))].into_iter().chain(notes(session));
    Vec::from_iter(lines).join("\n") + "\n"
}

/// With their heading, if there are any.
pub(super) fn notes(session: &SessionView) -> Vec<String> {
    if session.notes.is_empty() {
        return Vec::new();
    }
    let heading = [String::new(), paint(style::STRONG, "Notes")];
    heading.into_iter().chain(session.notes.iter().flat_map(note)).collect()
}

fn note(NoteView { id, at, text, author }: &NoteView) -> Vec<String> {
    let by = author.as_ref().map(|name| format!(" · {name}")).unwrap_or_default();
    let byline = format!("  {id:.SHORT_ID_LEN$} · {}{by}", format::time(*at));
    let body = text::block(text);
    let body = body.lines().map(|line| format!("    {line}"));
    [paint(style::FAINT, text::line(&byline))].into_iter().chain(body).collect()
}
