//! Fits a command and its environment to the copy.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use wakeline_analyze::likeness::move_folder;

use super::clone::GIT_VARIABLES;
use super::{Places, Setup};
use crate::run::Environment;

/// No provider ever sees it.
const STAND_IN_KEY: &str = "wakeline-replay-needs-no-key";

impl Places {
    /// A path keeps naming the real workspace if the copy lacks it, or if it is a file that the user
    /// has just named: that may be the agent's mended source.
    pub(super) fn argument(&self, word: &OsStr, is_given: bool) -> OsString {
        let Some(text) = word.to_str() else { return word.to_owned() };
        let copy = self.copy.to_string_lossy();
        let moved =
            self.tops().fold(text.to_owned(), |text, top| move_folder(&text, &top, &copy).into());
        let real = Path::new(word);
        let stays = (is_given && real.is_file()) || (real.exists() && !Path::new(&moved).exists());
        if stays { word.to_owned() } else { moved.into() }
    }

    /// One in an ignored folder, such as `.venv/bin/python`, is only in the real workspace.
    pub(super) fn program(&self, word: &OsStr) -> OsString {
        let is_lacking =
            Path::new(word).components().count() > 1 && !self.folder.join(word).exists();
        let inside = self.folder.strip_prefix(&self.copy).unwrap_or(Path::new(""));
        let real = self.real.as_ref().map(|top| top.join(inside).join(word));
        real.filter(|it| is_lacking && it.exists()).map_or_else(|| word.to_owned(), Into::into)
    }

    pub(super) fn move_into(&self, environment: &mut Environment) {
        for name in environment.names() {
            let value = environment.get(&name).filter(|value| Path::new(value).is_dir());
            // The user's settings and Wakeline's store stay where they are.
            let is_own = name == "HOME" || name.starts_with("WAKELINE_");
            if let Some(moved) = value.filter(|_| !is_own).map(|it| self.argument(it, false)) {
                environment.set(&name, moved);
            }
        }
        GIT_VARIABLES.iter().for_each(|name| environment.remove(name));
        environment.set("PWD", &self.folder);
    }
}

impl Setup {
    /// Agents refuse to start without a key, and ask otherwise of another provider.
    pub(super) fn stand_in_for_provider(&self, environment: &mut Environment) {
        let keys = self.keys.iter().map(|name| (name, STAND_IN_KEY));
        for (name, value) in keys.chain(self.variables.iter().map(|(name, it)| (name, &**it))) {
            if environment.get(name).is_none() {
                environment.set(name, value);
            }
        }
    }
}
