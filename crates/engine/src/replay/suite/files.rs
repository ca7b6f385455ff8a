//! A case's files, kept so that git takes them all and changes none.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wakeline_checkpoint::{Entry, RelPath, Vault};

use crate::config::read_text;
use crate::replay::inclusion::copy_tree;

const FILES: &str = "files";
const LIST: &str = "files.txt";
/// Each with what it says in a case's own folder. The workspace's would act on the suite, and so
/// are stored under another name.
const GIT_FILES: [(&str, &str); 2] = [(".gitignore", "!*\n"), (".gitattributes", "* -text\n")];
const INERT: &str = ".recorded";

pub(super) fn write(case: &Path, vault: &Vault, entries: &[(RelPath, Entry)]) -> Result<()> {
    let (folder, mut list) = (case.join(FILES), String::new());
    fs::create_dir_all(&folder)?;
    vault.unpack(entries, &folder)?;
    for (path, _) in entries.iter().filter(|(_, entry)| !entry.is_folder()) {
        fs::rename(folder.join(path.as_path()), folder.join(stored(path)))?;
        list += &format!("{path}\n");
    }
    GIT_FILES.iter().try_for_each(|(name, rules)| fs::write(case.join(name), rules))?;
    Ok(fs::write(case.join(LIST), list)?)
}

/// Fails if one that is listed is missing.
pub(in crate::replay) fn unpack(case: &Path, into: &Path) -> Result<()> {
    let (folder, list) = (case.join(FILES), case.join(LIST));
    let listed = read_text(&list).with_context(|| format!("cannot read {}", list.display()))?;
    if folder.exists() {
        copy_tree(&folder.join("."), into)?;
    }
    for line in listed.lines().filter(|line| !line.is_empty()) {
        let path: RelPath = line.parse()?;
        let (from, to) = (into.join(stored(&path)), into.join(path.as_path()));
        ensure!(from.symlink_metadata().is_ok(), "{path} is in {LIST}, and not in {FILES}/");
        fs::rename(from, to)?;
    }
    Ok(())
}

fn stored(path: &RelPath) -> PathBuf {
    let mut stored = path.as_path().as_os_str().to_owned();
    if GIT_FILES.iter().any(|(name, _)| path.name() == name.as_bytes()) {
        stored.push(INERT);
    }
    stored.into()
}
