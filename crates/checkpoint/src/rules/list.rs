use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;
use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::{Case, Mode};
use gix_ignore::glob::wildmatch;

use crate::path::bytes_of;

/// Each folder on a way repeats all those above it.
const DEEPEST_WAY: usize = 256;

/// The patterns of one ignore file. It is asked only about absolute paths under its folder.
#[derive(Debug, Clone)]
pub(crate) struct List {
    base: Base,
    patterns: Vec<Pattern>,
    case: Case,
}

/// A folder that paths are made relative to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Base(usize);

impl List {
    pub(crate) fn parse(text: &[u8], folder: &Path, case: Case) -> Self {
        let text = decode(text);
        let patterns = gix_ignore::parse(&text, false).map(|(pattern, ..)| pattern).collect();
        Self { base: Base::of(folder), patterns, case }
    }

    /// `None` if no pattern matches.
    pub(crate) fn ignores(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        let path = self.base.strip(path);
        let name_at = path.rfind_byte(b'/').map(|slash| slash + 1);
        let last = self.patterns.iter().rfind(|pattern| {
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let is_folder = Some(is_folder);
            pattern.matches_repo_relative_path(path.into(), name_at, is_folder, self.case, mode)
        });
        last.map(|pattern| !pattern.is_negative())
    }

    /// The folders that lead to what it re-includes: `a` and `a/b` for `!a/b/c`.
    pub(super) fn ways_in(&self) -> Self {
        let named = self.patterns.iter().filter(|pattern| pattern.is_negative());
        let folders = named
            .flat_map(|it| it.text.find_iter("/").take(DEEPEST_WAY).map(|slash| &it.text[..slash]));
        let patterns = folders
            .filter(|folder| !folder.starts_with(b"**"))
            .filter_map(Pattern::from_bytes_without_negation)
            .map(|pattern| Pattern { mode: pattern.mode | Mode::ABSOLUTE, ..pattern });
        Self { patterns: patterns.collect(), ..*self }
    }
}

/// PowerShell writes UTF-16, with a byte-order mark. Any other bytes stay as they are.
fn decode(bytes: &[u8]) -> Vec<u8> {
    let (mut decoder, mut text) = (DecodeReaderBytesBuilder::new(), Vec::new());
    let read = decoder.utf8_passthru(true).build(bytes).read_to_end(&mut text);
    if read.is_ok() { text } else { bytes.to_vec() }
}

impl Base {
    pub(super) fn of(folder: &Path) -> Self {
        Self(bytes_of(&folder.join("")).len())
    }

    pub(super) fn strip(self, path: &[u8]) -> &[u8] {
        &path[self.0..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_way_in_is_cut_short() {
        let line = format!("!{}b", "a/".repeat(100_000));
        let list = List::parse(line.as_bytes(), Path::new(""), Case::Sensitive);
        assert_eq!(list.ways_in().patterns.len(), DEEPEST_WAY);
    }
}
