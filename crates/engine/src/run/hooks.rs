//! Gives the agent Wakeline's hooks, for this run alone and beside the user's own.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::Program;
use super::launch::Wiring;
use crate::agents::Hook;
use crate::heal::verify::Verifier;
use crate::recording::Recording;

const INSTEAD: &str = "so a false \"done\" could not be refused on the spot";

/// Whether the agent was given hooks. It fails for one that takes them, and cannot this time.
pub(super) fn pass<C>(
    verifier: &Verifier,
    program: &Program,
    recording: &Recording,
    wiring: &mut Wiring<C>,
) -> Result<bool> {
    let give = program.agent.and_then(|agent| agent.hooks);
    let Some((give, patience)) = give.zip(verifier.hook_patience()) else { return Ok(false) };
    let at = program.position.context("it is started by a shell's script")?;
    let command = command(recording.folder().context("the run has no folder")?)?;
    let hook = Hook { command, timeout_seconds: patience.as_secs() };
    let folder = wiring.folder.as_ref().context("there is no room for temporary files")?;
    let added = give(&hook, &wiring.arguments[at..], folder.path())?;
    wiring.arguments.splice(at..at, added.into_iter().map(OsString::from));
    Ok(true)
}

/// At the end of the run, as the terminal is the agent's until then.
pub(super) fn warning(passed: Result<bool>, verifier: &Verifier) -> Option<String> {
    match passed {
        Ok(true) if !verifier.has_live_hooks() => {
            Some(format!("the agent did not run Wakeline's hooks, {INSTEAD}"))
        }
        Ok(_) => None,
        Err(why) => Some(format!("the agent got no hooks, {INSTEAD}: {why:#}")),
    }
}

fn command(run: &Path) -> Result<String> {
    let wakeline = std::env::current_exe()?;
    let words = [wakeline.to_str(), Some("hook"), run.to_str()];
    let words = Option::<Vec<_>>::from_iter(words).context("a path is not UTF-8")?;
    Ok(shlex::try_join(words)?)
}
