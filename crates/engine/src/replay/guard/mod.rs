//! Keeps a replay's tool calls in its copy of the workspace. It is no sandbox: it reads their
//! arguments, and knows nothing of what a program does once it runs.

mod links;
#[cfg(test)]
mod tests;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use wakeline_analyze::reach::{Access, Reach, mentions};
use wakeline_analyze::strings;
use wakeline_model::ToolCall;
use wakeline_model::redact::has_placeholder;

use self::links::{entry, target};

/// Writing to these, or below them, changes no file.
const DEVICES: &[&str] = &[
    "/dev/fd",
    "/dev/full",
    "/dev/null",
    "/dev/pts",
    "/dev/stderr",
    "/dev/stdout",
    "/dev/tcp",
    "/dev/tty",
    "/dev/udp",
    "/dev/zero",
    "/proc/self/fd",
];

pub(crate) struct Guard {
    /// Each as it was given and as it resolves. The innermost that holds a path decides.
    zones: Vec<(PathBuf, Zone)>,
    /// The real one's [`identity`]. Where case is ignored, it has many names that are no links.
    workspace: Option<(u64, u64)>,
    cwd: PathBuf,
    home: Option<PathBuf>,
    /// Where the last `cd` led. Some agents' shells stay there, and others start anew.
    last_folder: Mutex<Option<PathBuf>>,
}

/// Completes the sentence "the call of TOOL …".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Trespass {
    #[error("names {0}, which is in the real workspace")]
    NamesWorkspace(String),
    #[error("writes to {0}, which is outside the copy; `--allow PATH` permits that")]
    WritesOutside(String),
    #[error("holds a placeholder where a secret was redacted")]
    HoldsPlaceholder,
}

/// Of two on one folder, the later one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Zone {
    Free,
    Workspace,
}

impl Guard {
    /// All paths are absolute, and `cwd` is in the copy.
    pub(crate) fn new(
        real: Option<PathBuf>,
        copy: PathBuf,
        cwd: PathBuf,
        home: Option<PathBuf>,
        allowed: Vec<PathBuf>,
    ) -> Self {
        let workspace = real.as_deref().and_then(|real| identity(&target(real)));
        let free = allowed.into_iter().chain([copy]).chain(DEVICES.iter().map(PathBuf::from));
        let zones =
            free.map(|folder| (folder, Zone::Free)).chain(real.map(|it| (it, Zone::Workspace)));
        let zones = zones.flat_map(|(folder, zone)| [(target(&folder), zone), (folder, zone)]);
        Self { zones: zones.collect(), workspace, cwd, home, last_folder: Mutex::default() }
    }

    /// `call` is as the agent will get it, with the recorded paths mapped to the copy.
    pub(crate) fn check(&self, call: &ToolCall) -> Result<(), Trespass> {
        let texts = strings(&call.arguments);
        if texts.iter().any(|text| has_placeholder(text)) {
            return Err(Trespass::HoldsPlaceholder);
        }
        let known = Vec::from_iter(self.zones.iter().map(|(folder, _)| folder.as_path()));
        let mut named = texts.iter().flat_map(|text| mentions(text, self.home.as_deref(), &known));
        named.try_for_each(|path| self.check_path(Access::Name, &path))?;

        let mut last_folder = self.last_folder.lock();
        let if_stayed = last_folder.as_deref().filter(|folder| folder.is_dir());
        let if_stayed = if_stayed.and_then(|folder| self.check_from(folder, call).ok());
        let moved_to = if_stayed.map_or_else(|| self.check_from(&self.cwd, call), Ok)?;
        if let Some(folder) = moved_to {
            *last_folder = Some(target(&folder)).filter(|it| self.zone(it) == Some(Zone::Free));
        }
        Ok(())
    }

    /// Returns the folder that the call moves to, if it does.
    fn check_from(&self, cwd: &Path, call: &ToolCall) -> Result<Option<PathBuf>, Trespass> {
        let Reach { paths, moved_to } = Reach::of(call, cwd, self.home.as_deref());
        paths.iter().try_for_each(|(access, path)| self.check_path(*access, path))?;
        Ok(moved_to)
    }

    fn check_path(&self, access: Access, path: &Path) -> Result<(), Trespass> {
        let path = if access == Access::Relink { entry(path) } else { target(path) };
        let shown = || path.display().to_string();
        match (self.zone(&path), access) {
            (Some(Zone::Workspace), _) => Err(Trespass::NamesWorkspace(shown())),
            (None, Access::Write | Access::Relink) => Err(Trespass::WritesOutside(shown())),
            _ => Ok(()),
        }
    }

    fn zone(&self, path: &Path) -> Option<Zone> {
        path.ancestors().find_map(|folder| {
            if self.workspace.is_some() && identity(folder) == self.workspace {
                return Some(Zone::Workspace);
            }
            self.zones.iter().filter(|(known, _)| known == folder).map(|(_, zone)| *zone).max()
        })
    }
}

/// The device and the inode. A link has its own.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.symlink_metadata().ok().map(|it| (it.dev(), it.ino()))
}
