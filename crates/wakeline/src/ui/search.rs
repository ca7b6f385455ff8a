//! What a search found.

use unicode_width::UnicodeWidthStr;
use wakeline_engine::read::{Hit, Snippet};

use super::style::{self, paint};
use super::{format, text};

const INDENT: &str = "  ";

pub(crate) fn render(hit: &Hit) -> String {
    let place = format!("{} --step {}", format::short_id(&hit.session_id), hit.step_number);
    let about = [
        Some(format!("{} of {}", hit.kind, hit.step_name)),
        hit.agent.clone(),
        Some(format::time(hit.at)),
    ];
    let about = Vec::from_iter(about.into_iter().flatten()).join(" · ");
    format!(
        "{}  {}\n{INDENT}{}\n",
        paint(style::ACCENT, text::line(&place)),
        paint(style::FAINT, text::line(&about)),
        highlighted(&hit.snippet, super::terminal_width().saturating_sub(INDENT.len())),
    )
}

/// What was found is shown whole. The text around it shares the room that is left.
fn highlighted(snippet: &Snippet, room: usize) -> String {
    let [before, found, after] =
        [&snippet.before, &snippet.found, &snippet.after].map(|it| text::line(it));
    let room = room.saturating_sub(found.width());
    let before = text::cut_start(&before, (room / 2).max(room.saturating_sub(after.width())));
    let after = text::cut_end(&after, room.saturating_sub(before.width()));
    format!("{before}{}{after}", paint(style::FOUND, found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_still_shows_what_was_found() {
        let [before, found, after] =
            ["很长的一段前文", "错误", " and what follows it"].map(String::from);
        let line = highlighted(&Snippet { before, found, after }, 20);
        assert_eq!(anstream::adapter::strip_str(&line).to_string(), "…段前文错误 and wha…");
    }
}
