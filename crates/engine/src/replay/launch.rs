//! Fits a command and its environment to the copy.

use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use wakeline_analyze::likeness::move_folder;
use wakeline_model::SessionId;

use super::clone::GIT_VARIABLES;
use super::{Places, Setup};
use crate::home::random;
use crate::run::Environment;

/// No provider ever sees it.
const STAND_IN_KEY: &str = "wakeline-replay-needs-no-key";

impl Places {
    pub(super) fn moved(&self, text: &str) -> String {
        let copy = self.copy.to_string_lossy();
        self.tops().fold(text.to_owned(), |text, top| move_folder(&text, &top, &copy).into())
    }

    /// A path keeps naming the real workspace if the copy lacks it, or if it is a file that the user
    /// has just named: that may be the agent's mended source.
    pub(super) fn argument(&self, word: &OsStr, is_given: bool) -> OsString {
        let Some(moved) = word.to_str().map(|text| self.moved(text)) else {
            return word.to_owned();
        };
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

    /// The folders in variables such as `PATH` that the copy lacks, each with its variable.
    pub(super) fn still_real(&self, environment: &Environment) -> Vec<String> {
        let is_real = |it: &PathBuf| self.real.as_ref().is_some_and(|top| it.starts_with(top));
        let lists = self.folder_lists(environment).into_iter();
        let real =
            lists.filter_map(|(name, folders)| Some((name, folders.into_iter().find(is_real)?)));
        real.map(|(name, folder)| format!("{name} ({})", folder.display())).collect()
    }

    /// The variables that name a folder of the workspace, with each one moved that the copy has.
    fn folder_lists(&self, environment: &Environment) -> Vec<(String, Vec<PathBuf>)> {
        let is_inside = |it: &PathBuf| self.tops().any(|top| it.starts_with(top)) && it.is_dir();
        // The user's settings and Wakeline's store stay where they are.
        let is_own = |name: &String| name == "HOME" || name.starts_with("WAKELINE_");
        let list = |name: String| {
            let folders = Vec::from_iter(split_paths(environment.get(&name)?));
            let moved = folders.iter().map(|it| self.argument(it.as_os_str(), false).into());
            folders.iter().any(is_inside).then(|| (name, moved.collect()))
        };
        environment.names().into_iter().filter(|name| !is_own(name)).filter_map(list).collect()
    }

    pub(super) fn move_into(&self, environment: &mut Environment) {
        for (name, folders) in self.folder_lists(environment) {
            join_paths(folders).into_iter().for_each(|moved| environment.set(&name, moved));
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

/// The agent's log of a conversation with the origin's id would be imported into the origin.
pub(super) fn renew_conversation(arguments: &mut [OsString], taken: &[SessionId]) {
    let hex = hex::encode(random::<15>());
    let fresh =
        format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..]);
    let mut follows_flag = false;
    for word in arguments {
        let text = word.to_string_lossy().into_owned();
        let id = text.strip_prefix("--session-id=").or(follows_flag.then_some(&text));
        if let Some(id) = id.filter(|id| taken.iter().any(|name| name.as_str() == *id)) {
            *word = text.replace(id, &fresh).into();
        }
        follows_flag = text == "--session-id";
    }
}
