//! Writes a tree out in a new place.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::error::Doing;
use crate::path::path_of;
use crate::{Entry, RelPath, Result, TreeId, Vault};

impl Vault {
    /// All of a tree, each folder just before its content.
    pub fn entries(&self, tree: TreeId) -> Result<Vec<(RelPath, Entry)>> {
        let mut waiting = Vec::from_iter(self.list(tree, None)?.into_iter().rev());
        let mut entries = Vec::new();
        while let Some((path, entry)) = waiting.pop() {
            if entry.is_folder() {
                waiting.extend(self.list(tree, Some(&path))?.into_iter().rev());
            }
            entries.push((path, entry));
        }
        Ok(entries)
    }

    /// Fails on anything that is in the way. A folder stays its owner's to fill and to remove.
    pub fn unpack(&self, entries: &[(RelPath, Entry)], root: &Path) -> Result<()> {
        for (path, entry) in entries {
            let path = &root.join(path.as_path());
            let mode = match entry {
                Entry::Folder { mode } => {
                    fs::create_dir(path).doing("make", path).map(|()| mode | 0o700)?
                }
                Entry::File { content, mode, .. } => {
                    let mut file = BufWriter::new(File::create_new(path).doing("make", path)?);
                    self.copy(*content, &mut file)?;
                    file.flush().doing("write", path).map(|()| *mode)?
                }
                Entry::Symlink { target } => {
                    symlink(path_of(target), path).doing("make", path)?;
                    continue;
                }
                Entry::Skipped(_) => continue,
            };
            fs::set_permissions(path, Permissions::from_mode(mode))
                .doing("set the mode of", path)?;
        }
        Ok(())
    }
}
