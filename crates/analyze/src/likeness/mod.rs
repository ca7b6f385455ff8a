//! The form in which texts of two runs are compared: without what varies from run to run.

mod rules;
mod spelling;

use std::borrow::Cow;
use std::cmp::Reverse;

use regex::{Captures, Regex};

use self::rules::{Blank, rules};
pub(crate) use self::spelling::path_within;
pub use self::spelling::{spelt_out, text_of};
use crate::pattern::pattern;

const WORKSPACE: &str = "<workspace>";

#[derive(Debug, Clone, Default)]
pub struct Likeness {
    /// The longest first.
    folders: Vec<String>,
    ignored: Vec<Regex>,
}

impl Likeness {
    /// `folders` all stand for the workspace, and whatever `ignored` matches varies too.
    pub fn new(folders: impl IntoIterator<Item = String>, ignored: Vec<Regex>) -> Self {
        let mut folders = Vec::from_iter(folders.into_iter().filter(|folder| folder.len() > 1));
        folders.sort_by_key(|folder| Reverse(folder.len()));
        Self { folders, ignored }
    }

    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let blanked = self.blank(text, |_, _| {});
        then(blanked, with_paths_sorted)
    }

    /// Also the ids and temporary paths that are blanked. Texts that are alike have as many.
    pub fn text_and_names(&self, text: &str) -> (String, Vec<String>) {
        let mut names = Vec::new();
        let blanked = self.blank(text, |blank, found| {
            names.extend(matches!(blank, Blank::Id | Blank::Temp).then(|| found.to_owned()));
        });
        (then(blanked, with_paths_sorted).into_owned(), names)
    }

    fn blank<'t>(&self, text: &'t str, mut tell: impl FnMut(Blank, &str)) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for pattern in &self.ignored {
            text = then(text, |text| pattern.replace_all(text, ""));
        }
        for folder in &self.folders {
            text = then(text, |text| move_folder(text, folder, WORKSPACE));
            text = then(text, |text| move_folder(text, &slug(folder), WORKSPACE));
        }
        rules().iter().fold(text, |text, rule| then(text, |text| rule.apply(text, &mut tell)))
    }
}

/// Replaces a folder's path wherever it is not part of another folder's.
pub fn move_folder<'t>(text: &'t str, from: &str, to: &str) -> Cow<'t, str> {
    let is_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let (mut moved, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(from) {
        let (before, after) = (&text[..start], &text[start + from.len()..]);
        // Such as `\n` in a script, and `-I` for a compiler.
        let follows_sign = pattern!(r"(?:\\[nrt]|\s-[A-Za-z])$").is_match(before);
        let is_inside = before.ends_with(|it| is_name(it) || matches!(it, '.' | '~'));
        let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_name);
        if (follows_sign || !is_inside) && !goes_on {
            moved.extend([&text[done..start], to]);
            done = start + from.len();
        }
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(moved + &text[done..]) }
}

/// The name under which Claude Code keeps a folder's data.
pub fn slug(folder: &str) -> String {
    folder.replace(|it: char| !it.is_ascii_alphanumeric(), "-")
}

/// `find` and `grep -r` go by the order of a folder's entries, which no copy keeps.
fn with_paths_sorted(text: &str) -> Cow<'_, str> {
    let paths = pattern!(
        r"(?m)(?:^[^[:space:]:]*(?:/[^[:space:]:]+|\w\.[A-Za-z]\w{0,4})(?::\S.*|: {2}.*)?(?:\n|\z)){2,}"
    );
    paths.replace_all(text, |found: &Captures<'_>| {
        let mut lines = Vec::from_iter(found[0].lines());
        lines.sort_by_key(|line| line.split(':').next());
        lines.join("\n") + if found[0].ends_with('\n') { "\n" } else { "" }
    })
}

/// Copies the text only if `edit` changes it.
pub fn then<'t>(text: Cow<'t, str>, edit: impl FnOnce(&str) -> Cow<'_, str>) -> Cow<'t, str> {
    match edit(&text) {
        Cow::Owned(edited) => Cow::Owned(edited),
        Cow::Borrowed(_) => text,
    }
}

#[cfg(test)]
mod tests;
