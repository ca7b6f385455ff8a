//! Which paths a tool call names and which it writes, as far as its arguments show.
//!
//! `tools` knows how agents call their tools, `shell` follows a command, and `programs` knows what
//! common ones write. Paths come out absolute, with their `..` left for a file system to resolve.

mod mentions;
mod programs;
mod script;
mod shell;
#[cfg(test)]
mod tests;
mod tools;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wakeline_model::ToolCall;

pub use self::mentions::mentions;
use self::shell::Shell;

const LONGEST_PATH: usize = 4096;

#[derive(Debug, Default)]
pub struct Reach {
    pub paths: BTreeSet<(Access, PathBuf)>,
    /// Where a shell that outlives the call is left, if it has moved to a known place.
    pub moved_to: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Makes, moves or removes the entry itself, even if that is a link.
    Relink,
    Write,
    /// Any word that could be a path.
    Name,
}

impl Reach {
    pub fn of(call: &ToolCall, cwd: &Path, home: Option<&Path>) -> Self {
        let mut reach = Self::default();
        tools::follow(call, &Shell::new(cwd, home), &mut reach);
        reach
    }
}
