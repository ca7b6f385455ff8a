//! All that a replay needs, wherever it comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::{Entry, RelPath, Vault};
use wakeline_model::SessionId;

use super::clone::Git;
use super::launch::renew_conversation;
use super::{Fork, Replay, Scratch, Tape, Terms};
use crate::config::{Layer, Settings};
use crate::run::Run;

const MOST_LACKING_NAMES: usize = 200;

pub struct Case {
    pub setup: Setup,
    pub(super) tape: Tape,
    pub(super) files: Files,
    /// The folder that was worked in, which a replay must leave alone.
    pub workspace: Option<PathBuf>,
    /// Where the workspace's files are to be had as they are now.
    pub(super) checkout: Option<PathBuf>,
    /// Folders whose repository may have the recorded commit, the likeliest first.
    pub(super) repositories: Vec<PathBuf>,
}

/// A suite holds this as TOML, which people edit: only add to it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub session: String,
    pub title: Option<String>,
    /// Empty if it is not known.
    pub command: Vec<String>,
    /// Paths that are taken as they are now, such as the agent's own source.
    pub current: Vec<RelPath>,
    pub has_piped_input: bool,
    /// The name that the user gave it.
    pub(super) agent: Option<String>,
    /// As the recording names it.
    pub(super) folder: Option<String>,
    /// A replay's calls must not go by these, or they would join the origin.
    pub(crate) names: Vec<SessionId>,
    /// Those that were called.
    pub(super) hosts: Vec<String>,
    /// The variables that held a key.
    pub(super) keys: Vec<String>,
    /// What was in the workspace, and is not in the checkpoint.
    pub(super) lacks: Vec<String>,
    /// Git does not keep these.
    pub(super) empty_folders: Vec<RelPath>,
    /// A suite's own cases. They come from git, as each would else hold all the earlier ones.
    pub(super) cases: Vec<RelPath>,
    /// Those that choose the provider and the model.
    pub(super) variables: BTreeMap<String, String>,
    pub(super) git: Option<Git>,
    pub tolerate: Tolerance,
    pub(super) heal: Terms,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    /// Regular expressions for what varies too.
    pub ignore: Vec<String>,
    /// Whether the model, the system prompt and the tools may differ.
    pub ignore_setup: bool,
    /// Where tools may write, outside the copy.
    pub allow: Vec<PathBuf>,
}

/// The workspace as the run found it.
pub(super) enum Files {
    Unknown,
    Checkpoint(Vault, Vec<(RelPath, Entry)>),
    /// In this folder of a suite.
    Case(PathBuf),
}

impl Case {
    pub fn has_files(&self) -> bool {
        !matches!(self.files, Files::Unknown)
    }

    pub fn calls_before(&self, step: usize) -> usize {
        self.tape.takes.partition_point(|take| take.step < step)
    }

    /// The recorded checks and limits apply, unless `flags` say otherwise.
    pub fn settings(
        &self,
        files: Settings,
        mut flags: Layer,
        copy: &Scratch,
        is_live: bool,
    ) -> Result<Settings> {
        flags.proxy.extra_hosts.extend(self.setup.hosts.iter().cloned());
        self.setup.heal.reworded(|text| copy.places.moved(text))?.apply(&mut flags.heal, is_live);
        Ok(files.with_flags(flags))
    }

    /// Makes `run` a replay in the copy. Its command is the user's own if `is_given`.
    pub fn stage(self, run: &mut Run, copy: &Scratch, is_given: bool, fork: Option<Fork>) {
        let (Self { setup, tape, .. }, places) = (self, copy.places.clone());
        let moved = |word: &OsString| places.argument(word, is_given);
        run.program = places.program(&moved(&run.program));
        run.arguments = run.arguments.iter().map(moved).collect();
        renew_conversation(&mut run.arguments, &setup.names);
        run.workspace.clone_from(&places.folder);
        places.move_into(&mut run.environment);
        if fork.is_none() {
            setup.stand_in_for_provider(&mut run.environment);
        }
        run.labels.agent = run.labels.agent.take().or_else(|| setup.agent.clone());
        run.labels.replay_of = Some(setup.session.as_str().into());
        run.replay = Some(Replay { setup, tape, places, fork });
    }
}

impl Setup {
    /// Matches the lines of `ls` and `find` that name what the copy lacks.
    pub(super) fn lacking_lines(&self) -> Result<Option<regex::Regex>> {
        let paths = self.lacks.iter().filter_map(|lack| Some(lack.rsplit_once(" (")?.0));
        let names = BTreeSet::from_iter(paths.filter_map(|path| path.rsplit('/').next()));
        let names = Vec::from_iter(names.into_iter().take(MOST_LACKING_NAMES).map(regex::escape));
        let line = format!(
            r"(?m)^(?:[dl-][rwxsStT-]{{9}}.* |[^ \n]*/)?(?:{})(?:/[^ \n]*| -> .*)?$\n?",
            names.join("|")
        );
        Ok((!names.is_empty()).then(|| line.parse()).transpose()?)
    }
}

impl Tolerance {
    pub fn extend(&mut self, more: Self) {
        self.ignore.extend(more.ignore);
        self.ignore_setup |= more.ignore_setup;
        self.allow.extend(more.allow);
    }

    pub(super) fn patterns(&self) -> Result<Vec<regex::Regex>> {
        let own = self.ignore.iter().map(|pattern| pattern.parse());
        Ok(own.chain(crate::agents::volatile().into_iter().map(Ok)).collect::<Result<_, _>>()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_compared_without_what_the_copy_lacks() {
        let setup = Setup { lacks: vec!["src/c++ (ignored)".to_owned()], ..Setup::default() };
        let listed = "a\nc++\n./src/c++/x.o\ndrwxr-xr-x 2 a a 60 May 1 c++\nuse c++\nc++20";
        let lines = setup.lacking_lines().unwrap().unwrap();
        assert_eq!(lines.replace_all(listed, ""), "a\nuse c++\nc++20");
    }
}
