use std::path::Path;

use gix_ignore::glob::pattern::Case;

use crate::rules::List;
use crate::{Error, RelPath, Result};

/// Paths that a restore neither changes nor creates.
#[derive(Debug, Clone)]
pub struct Protected(List);

impl Protected {
    /// Takes lines of a `.gitignore` in the workspace's root. They match in any case, as a file
    /// system may take `.ENV` for `.env`.
    pub fn new(patterns: &[String]) -> Result<Self> {
        match patterns.iter().find(|line| gix_ignore::parse(line.as_bytes(), false).count() != 1) {
            Some(line) => Err(Error::BadPattern(line.clone())),
            None => Ok(Self::of(&patterns.join("\n"))),
        }
    }

    fn of(lines: &str) -> Self {
        Self(List::parse(lines.as_bytes(), Path::new(""), Case::Fold))
    }

    pub fn covers(&self, path: &RelPath, is_folder: bool) -> bool {
        let matches =
            |path: &RelPath, is_folder| self.0.ignores(path.as_bytes(), is_folder) == Some(true);
        matches(path, is_folder) || path.ancestors().any(|folder| matches(&folder, true))
    }
}

impl Default for Protected {
    fn default() -> Self {
        Self::of("")
    }
}
