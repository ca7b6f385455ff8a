//! Brings a path into the copy as it is now.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wakeline_analyze::likeness::move_folder;
use wakeline_checkpoint::RelPath;

/// Of a script in a virtual environment.
const LARGEST_SCRIPT: u64 = 1 << 20;

pub(super) fn include(path: &RelPath, workspace: &Path, copy: &Path) -> Result<()> {
    let [from, to] = [workspace, copy].map(|folder| folder.join(path.as_path()));
    ensure!(from.symlink_metadata().is_ok(), "{} does not have it", workspace.display());
    let parent = to.parent().context("it is the root")?;
    fs::create_dir_all(parent)?;
    ensure!(parent.canonicalize()?.starts_with(copy), "a link leads out of the copy");
    if to.symlink_metadata().is_ok_and(|old| !old.is_dir()) {
        fs::remove_file(&to)?;
    }
    copy_tree(&from, parent)?;
    if !to.is_symlink() && to.join("pyvenv.cfg").is_file() {
        relocate(&to, &workspace.to_string_lossy(), &copy.to_string_lossy())?;
    }
    Ok(())
}

/// Links stay links.
pub(super) fn copy_tree(from: &Path, into: &Path) -> Result<()> {
    let output = Command::new("/bin/cp").arg("-RP").args([from, into]).output();
    let output = output.context("cannot start cp")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// Python's virtual environments name their folder in each script, and so do editable installs.
fn relocate(environment: &Path, from: &str, to: &str) -> Result<()> {
    let versions = paths_in(&environment.join("lib"));
    let packages = versions.iter().flat_map(|version| paths_in(&version.join("site-packages")));
    for path in paths_in(&environment.join("bin")).into_iter().chain(packages) {
        let is_script =
            path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() < LARGEST_SCRIPT);
        if let Some(Ok(text)) = is_script.then(|| fs::read_to_string(&path))
            && text.contains(from)
        {
            fs::write(path, move_folder(&text, from, to).as_bytes())?;
        }
    }
    Ok(())
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
