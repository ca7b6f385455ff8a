//! Absolute paths in any text: prose, code or commands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::LONGEST_PATH;
use crate::pattern::pattern;

/// A path ends at a space or a mark, except within one of the `known` folders' own names.
pub fn mentions(text: &str, home: Option<&Path>, known: &[&Path]) -> BTreeSet<PathBuf> {
    let start = pattern!(
        r#"(?:^|[ \t\r\n=:,;(\[{"'`|&>]|\\[nt]|file://|\s-[a-zA-Z])(/|~/|\$HOME"?/|\$\{HOME\}"?/)"#
    );
    let text = pattern!(r"\\+([ /()&'])").replace_all(text, "$1");
    let path_at = |found: regex::Captures<'_>| {
        let root = found.get(1)?;
        let rest = &text[root.end()..text.floor_char_boundary(root.end() + LONGEST_PATH)];
        let is_address = found[0].starts_with(':') && rest.starts_with('/');
        let root = if root.as_str() == "/" { Path::new("/") } else { home? };
        (!is_address).then(|| root.join(leading_path(rest, root, known).trim_start_matches('/')))
    };
    start.captures_iter(&text).filter_map(path_at).collect()
}

fn leading_path<'a>(text: &'a str, root: &Path, known: &[&Path]) -> &'a str {
    let names = known.iter().filter_map(|folder| folder.strip_prefix(root).ok()?.to_str());
    let known_len = names.filter(|name| text.starts_with(name)).map(str::len).max().unwrap_or(0);
    let is_end = |c: char| !c.is_alphanumeric() && !"/._-+@~%".contains(c);
    let end = text[known_len..].find(is_end).map_or(text.len(), |more| known_len + more);
    let path = &text[..end];
    // A full stop ends the sentence.
    if path.ends_with("/..") { path } else { path.trim_end_matches('.') }
}
