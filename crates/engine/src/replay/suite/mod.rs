//! Cases as a folder that can be committed, and that needs no store.
//!
//! | In a case's folder | Is |
//! |---|---|
//! | `case.toml` | The [`Setup`], for people to edit |
//! | `tape.json` | The recorded calls |
//! | `files/`, `files.txt` | The workspace as the run found it, and its list |

mod files;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub(super) use self::files::unpack;
pub use self::write::{Draft, Writer};
use super::case::Files;
use super::clone::top_of;
use super::{Case, Setup, Tape};
use crate::config::read_text;

const SETUP: &str = "case.toml";
const TAPE: &str = "tape.json";

/// The folders of a suite's cases, by name. A case's own folder is a suite of one.
pub fn cases(suite: &Path) -> Result<Vec<PathBuf>> {
    let list = || {
        ensure!(suite.is_dir(), "it is no folder; `wakeline export --format suite` writes one");
        let suite = suite.canonicalize()?;
        let is_case = |folder: &PathBuf| [SETUP, TAPE].iter().any(|it| folder.join(it).exists());
        if is_case(&suite) {
            return Ok(vec![suite]);
        }
        let folders = fs::read_dir(&suite)?.map(|entry| Ok(entry?.path()));
        let mut folders = folders.collect::<Result<Vec<_>>>()?;
        folders.retain(is_case);
        folders.sort();
        ensure!(!folders.is_empty(), "it has no cases; `wakeline export --format suite` adds some");
        Ok(folders)
    };
    list().with_context(|| format!("cannot run the suite {}", suite.display()))
}

pub fn read(folder: &Path) -> Result<Case> {
    let setup = parse(&folder.join(SETUP), |text| {
        let setup: Setup = toml::from_str(text)?;
        setup.heal.validate()?;
        setup.tolerate.patterns().context("tolerate.ignore").map(|_| setup)
    })?;
    let tape = parse(&folder.join(TAPE), |text| {
        let tape: Tape = serde_json::from_str(text)?;
        tape.validate().map(|()| tape)
    })?;
    let workspace = setup.folder.as_ref().map(PathBuf::from);
    let repositories = [folder.to_owned()].into_iter().chain(workspace.clone()).collect();
    let inside = setup.git.as_ref().and_then(|git| git.subfolder.as_ref());
    let checkout = top_of(folder).map(|top| inside.map_or(top.into(), |it| top.join(it.as_path())));
    let (checkout, files) = (checkout.or(std::env::current_dir().ok()), Files::Case(folder.into()));
    Ok(Case { setup, tape, files, workspace, checkout, repositories })
}

fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let read = || parse(&read_text(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}
