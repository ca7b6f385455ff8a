//! The copy of the workspace that a replay works in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wakeline_checkpoint::RelPath;

use super::case::Files;
use super::clone::check_out;
use super::inclusion::include;
use super::{Case, Places, suite};
use crate::agents;
use crate::run::Environment;

/// It is removed when this is dropped, unless it is kept.
pub struct Scratch {
    temporary: TempDir,
    pub(super) places: Places,
    /// What the workspace had and this has not, each with the reason.
    pub lacks: Vec<String>,
    pub warnings: Vec<String>,
}

impl Scratch {
    /// `included` is taken from the real workspace as it is now.
    pub fn of(case: &Case, included: &[RelPath]) -> Result<Self> {
        let temporary = tempfile::Builder::new().prefix("wakeline-replay-").tempdir();
        let temporary = temporary.context("cannot use the folder for temporary files")?;
        let places = Places::new(case, &temporary.path().canonicalize()?)?;
        let (lacks, warnings) = (case.setup.lacks.clone(), Vec::new());
        let mut scratch = Self { temporary, places, lacks, warnings };
        scratch.fill(case).context("cannot copy the workspace")?;
        for path in included.iter().chain(&scratch.present_extras(case)) {
            let checkout = case.checkout.as_ref().context("the workspace is not known")?;
            include(path, checkout, scratch.folder())
                .with_context(|| format!("cannot include {path}"))?;
            scratch.lacks.retain(|lack| !lack.starts_with(&format!("{path} (")));
        }
        let real = scratch.places.still_real(&Environment::inherited());
        scratch.warnings.extend((!real.is_empty()).then(|| {
            format!(
                "these still lead into the real workspace, where a tool may write: {}",
                real.join(", ")
            )
        }));
        Ok(scratch)
    }

    pub fn folder(&self) -> &PathBuf {
        &self.places.folder
    }

    pub fn keep(self) {
        let _ = self.temporary.keep();
    }

    fn fill(&mut self, Case { setup, files, repositories, .. }: &Case) -> Result<()> {
        let Places { copy, folder, .. } = &self.places;
        fs::create_dir(copy)?;
        if let Some(git) = &setup.git {
            match git.clone_into(copy, repositories) {
                Ok(warning) => self.warnings.extend(warning),
                Err(error) => {
                    self.warnings.push(format!("the copy has no repository: {error:#}"));
                    fs::remove_dir_all(copy)?;
                }
            }
        }
        fs::create_dir_all(folder)?;
        let mut empty = setup.empty_folders.iter();
        empty.try_for_each(|path| fs::create_dir_all(folder.join(path.as_path())))?;
        match files {
            Files::Checkpoint(vault, entries) => vault.unpack(entries, folder)?,
            Files::Case(case) => suite::unpack(case, folder)?,
            Files::Unknown => {}
        }
        setup.cases.iter().for_each(|case| check_out(folder, case));
        Ok(())
    }

    /// What the case wants as it is now, and agents' own settings, as far as they are to be had.
    fn present_extras(&mut self, Case { setup, checkout, .. }: &Case) -> Vec<RelPath> {
        let is_there =
            |path: &RelPath| checkout.as_ref().is_some_and(|it| it.join(path.as_path()).exists());
        let (mut present, absent): (Vec<_>, Vec<_>) =
            setup.current.iter().cloned().partition(is_there);
        self.warnings.extend(
            absent.iter().map(|path| format!("{path} is not here, so the recorded one is used")),
        );
        let settings = agents::local_settings().filter_map(|path| path.parse::<RelPath>().ok());
        present.extend(
            settings.filter(|it| is_there(it) && !self.folder().join(it.as_path()).exists()),
        );
        present
    }
}

impl Places {
    fn new(case: &Case, temporary: &Path) -> Result<Self> {
        let inside = case.setup.git.as_ref().and_then(|git| git.subfolder.as_ref());
        let depth = inside.map_or(0, |it| it.names().count());
        // Without a checkpoint it may be the home folder or the root, which hold much else.
        let top = |folder: &Path| {
            Some(folder.ancestors().nth(depth).filter(|_| case.has_files())?.to_owned())
        };
        let recorded = case.setup.folder.as_deref().map(Path::new).and_then(top);
        let real = case.workspace.as_deref().and_then(top);
        ensure!(
            real.as_ref().is_none_or(|real| !temporary.starts_with(real)),
            "the folder for temporary files is inside the workspace; set TMPDIR to another"
        );
        // Agents show the folder's name.
        let name = recorded.as_deref().and_then(Path::file_name).unwrap_or("workspace".as_ref());
        let copy = temporary.join(name);
        let folder = inside.map_or_else(|| copy.clone(), |it| copy.join(it.as_path()));
        Ok(Self { recorded: recorded.map(|it| it.to_string_lossy().into()), real, copy, folder })
    }

    /// The paths that a command or a prompt may have for it, but the copy's.
    pub(super) fn tops(&self) -> impl Iterator<Item = String> {
        let real = self.real.iter().map(|top| top.to_string_lossy().into_owned());
        real.chain(self.recorded.clone())
    }
}
