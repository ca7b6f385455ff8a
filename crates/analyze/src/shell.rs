//! What both readers of shell commands must skip.
//!
//! `signs` skims the start of every recorded command for what kind of thing it does. `reach`
//! follows all of a replayed one, with its quotes, variables and folders, for the paths it touches.

use crate::pattern::pattern;

/// What stands before the name of a part's program.
pub(crate) fn wrappers(part: &str) -> &str {
    let wrappers = pattern!(
        r"^(?:[ \t({]|\w+=[^ ]* |(?:sudo|time|env|nice|do|then|exec|npx|xargs(?: -[^ ]+| \{\})*|timeout [0-9]+\w?",
        r"|(?:uv|poetry|pipenv|bundle|pnpm) (?:run|exec)) )*(?:/[^ ]*bin/)?",
    );
    wrappers.find(part).map_or("", |found| found.as_str())
}

/// The lines that are not in a here-document.
pub(crate) fn without_documents(text: &str) -> impl Iterator<Item = &str> {
    // `<<<` feeds one word, and `<< 2` is a shift.
    let opening = pattern!(r#"(?:^|[^<])<<-? *["']?([A-Za-z_]\w*)"#);
    let mut closing: Option<&str> = None;
    text.lines().filter(move |line| {
        let is_inside = closing.is_some();
        closing = match closing {
            Some(word) => Some(word).filter(|word| line.trim() != *word),
            None => opening.captures(line).map(|it| it.extract::<1>().1[0]),
        };
        !is_inside
    })
}
