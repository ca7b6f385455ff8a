use std::cmp::Ordering;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, iter};

use bstr::ByteSlice;
use gix_quote::ansi_c;
use gix_validate::path::component;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Result};

/// A path under the workspace: never empty or absolute, and with no `..` or `.git` in it.
///
/// A folder sorts just before its content. As text it is itself if that is plain UTF-8, and
/// otherwise quoted as git does.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RelPath(Vec<u8>);

impl RelPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let path = Self(bytes.into());
        if path.names().all(is_allowed) { Ok(path) } else { Err(Error::BadPath(path.to_string())) }
    }

    /// The path of `name` in a folder, or else in the root.
    pub(crate) fn within(folder: Option<&Self>, name: &[u8]) -> Result<Self> {
        Self::new(folder.map_or_else(|| name.to_vec(), |it| [it.as_bytes(), b"/", name].concat()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        path_of(&self.0)
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'/')
    }

    pub fn name(&self) -> &[u8] {
        self.names().next_back().unwrap_or_default()
    }

    /// `None` for what lies in the root.
    pub fn parent(&self) -> Option<Self> {
        self.0.rfind_byte(b'/').map(|slash| Self(self.0[..slash].to_vec()))
    }

    /// The folders that hold it, nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        iter::successors(self.parent(), Self::parent)
    }

    /// Whether it is `other` or lies under it.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.strip_prefix(other.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }
}

pub(crate) fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub(crate) fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Refuses every spelling that some file system takes for `.git`.
pub(crate) fn is_allowed(name: &[u8]) -> bool {
    let options = component::Options { protect_windows: false, ..Default::default() };
    !name.contains(&0) && component(name.as_bstr(), None, options).is_ok()
}

impl Ord for RelPath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.names().cmp(other.names())
    }
}

impl PartialOrd for RelPath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match str::from_utf8(&self.0) {
            Ok(text) if !text.starts_with('"') && !text.contains(char::is_control) => f.pad(text),
            _ => f.pad(&ansi_c::quote(self.0.as_bstr()).to_str_lossy()),
        }
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for RelPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match ansi_c::undo(text.into()) {
            Ok((bytes, length)) if length == text.len() => Self::new(bytes.into_owned()),
            _ => Err(Error::BadPath(text.to_owned())),
        }
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_workspace_or_enters_a_repository() {
        let outside = ["", "/a", "a/", "a//b", ".", "a/../b", "a\0b", "\"a\"b", r#""\056\056""#];
        let git = [".git", "a/.GIT/b", ".git.", "git~1/config", ".g\u{200c}it"];
        for text in outside.into_iter().chain(git) {
            assert!(matches!(text.parse::<RelPath>(), Err(Error::BadPath(_))), "{text:?}");
        }
    }

    #[test]
    fn text_is_quoted_only_where_it_must_be_and_reads_back() {
        let cases: [(&[u8], &str); 5] = [
            ("é/.gitignore".as_bytes(), "é/.gitignore"),
            (br#"a\b "c""#, r#"a\b "c""#),
            (b"a\nb", r#""a\nb""#),
            (b"\xff", r#""\377""#),
            (br#""a""#, r#""\"a\"""#),
        ];
        for (bytes, text) in cases {
            assert_eq!(RelPath::new(bytes).unwrap().to_string(), text);
            assert_eq!(text.parse::<RelPath>().unwrap().as_bytes(), bytes);
        }
    }

    #[test]
    fn a_folder_sorts_just_before_its_content() {
        let [folder, content, sibling] = ["a", "a/z", "a.b"].map(|it| RelPath::new(it).unwrap());
        assert!(folder < content && content < sibling);
        assert!(content.starts_with(&folder) && !sibling.starts_with(&folder));
    }
}
