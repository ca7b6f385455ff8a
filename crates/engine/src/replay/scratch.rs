//! The copy of the workspace that a replay works in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wakeline_checkpoint::RelPath;

use super::case::Files;
use super::{Case, Places};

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
        let mut lacks = case.setup.lacks.clone();
        lacks.retain(|lack| !included.iter().any(|path| lack.starts_with(&format!("{path} ("))));
        let mut scratch = Self { temporary, places, lacks, warnings: Vec::new() };
        scratch.fill(case).context("cannot copy the workspace")?;
        for path in included {
            let from = case.workspace.as_ref().context("the workspace is not known")?;
            let [from, to] = [from, scratch.folder()].map(|it| it.join(path.as_path()));
            scratch.replace(&from, &to).with_context(|| format!("cannot include {path}"))?;
        }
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
            Files::Checkpoint(vault, entries) => Ok(vault.unpack(entries, folder)?),
            Files::Folder(from) if from.exists() => copy_tree(&from.join("."), folder),
            Files::Folder(_) | Files::Unknown => Ok(()),
        }
    }

    fn replace(&self, from: &Path, to: &Path) -> Result<()> {
        let parent = to.parent().context("it is the root")?;
        fs::create_dir_all(parent)?;
        ensure!(parent.canonicalize()?.starts_with(self.folder()), "a link leads out of the copy");
        to.symlink_metadata()
            .is_ok_and(|it| !it.is_dir())
            .then(|| fs::remove_file(to))
            .transpose()?;
        copy_tree(from, parent)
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

/// Links stay links.
fn copy_tree(from: &Path, into: &Path) -> Result<()> {
    let output = Command::new("/bin/cp").arg("-RP").args([from, into]).output();
    let output = output.context("cannot start cp")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
