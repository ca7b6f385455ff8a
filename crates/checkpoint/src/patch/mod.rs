//! Changes as text: for `git apply`, and for people.

mod binary;
mod hunks;

use std::io::{self, Write};

use bstr::{BString, ByteSlice};
use gix_hash::Kind;
use gix_quote::ansi_c;

use self::hunks::Hunks;
use crate::{Change, Entry, Error, RelPath, Result, Vault};

const FILE: u32 = 0o100_644;
const PROGRAM: u32 = 0o100_755;
const SYMLINK: u32 = 0o120_000;
/// Git too calls a file binary if it has a NUL this early.
const SNIFFED_BYTES: usize = 8000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    /// Unified hunks, with no header.
    pub text: String,
    pub is_binary: bool,
    pub added: u32,
    pub removed: u32,
}

/// A file or a link, as git sees it.
#[derive(PartialEq)]
struct Blob {
    mode: u32,
    bytes: Vec<u8>,
}

impl Vault {
    /// Writes the visible changes in the form that `git apply` takes. Returns the paths of those
    /// that leave no trace in it: what is not held, and modes that git does not know.
    pub fn patch(&self, changes: &[Change], out: &mut impl Write) -> Result<Vec<RelPath>> {
        let mut left_out = Vec::new();
        for change in changes.iter().filter(|change| change.is_visible()) {
            let [before, after] = self.blobs(change)?;
            if before == after {
                left_out.push(change.path.clone());
            } else {
                write(&change.path, before.as_ref(), after.as_ref(), out).map_err(Error::Output)?;
            }
        }
        Ok(left_out)
    }

    /// Empty if either side is not held. A link's text is its target.
    pub fn diff(&self, change: &Change) -> Result<Diff> {
        let blobs = self.blobs(change)?;
        let [before, after] = blobs.each_ref().map(|blob| bytes(blob.as_ref()));
        if is_binary(before) || is_binary(after) {
            return Ok(Diff { is_binary: true, ..Diff::default() });
        }
        let Hunks { text, added, removed } = Hunks::between(before, after);
        Ok(Diff { text: text.to_str_lossy().into_owned(), is_binary: false, added, removed })
    }

    fn blobs(&self, change: &Change) -> Result<[Option<Blob>; 2]> {
        let [before, after] = [change.before.as_ref(), change.after.as_ref()];
        if before.into_iter().chain(after).any(|entry| entry.skipped().is_some()) {
            return Ok([None, None]);
        }
        Ok([self.blob(before)?, self.blob(after)?])
    }

    fn blob(&self, entry: Option<&Entry>) -> Result<Option<Blob>> {
        Ok(match entry {
            Some(Entry::File { content, mode, .. }) => {
                let mode = if mode & 0o100 == 0 { FILE } else { PROGRAM };
                Some(Blob { mode, bytes: self.read(*content)? })
            }
            Some(Entry::Symlink { target }) => Some(Blob { mode: SYMLINK, bytes: target.clone() }),
            _ => None,
        })
    }
}

fn write(
    path: &RelPath,
    before: Option<&Blob>,
    after: Option<&Blob>,
    out: &mut impl Write,
) -> io::Result<()> {
    let modes = [before, after].map(|blob| blob.map(|blob| blob.mode));
    if let [Some(old), Some(new)] = modes
        && (old == SYMLINK) != (new == SYMLINK)
    {
        write(path, before, None, out)?;
        return write(path, None, after, out);
    }
    writeln!(out, "diff --git {} {}", label("a/", path), label("b/", path))?;
    let same_mode = write_modes(modes, out)?;
    let [old, new] = [before, after].map(bytes);
    if old == new {
        return Ok(());
    }
    writeln!(out, "index {}..{}{same_mode}", git_id(before)?, git_id(after)?)?;
    if is_binary(old) || is_binary(new) {
        return binary::write(old, new, out);
    }
    // A tab tells where a name with spaces ends.
    let end = if path.as_bytes().contains(&b' ') { "\t" } else { "" };
    for (sign, prefix, blob) in [("---", "a/", before), ("+++", "b/", after)] {
        match blob {
            Some(_) => writeln!(out, "{sign} {}{end}", label(prefix, path))?,
            None => writeln!(out, "{sign} /dev/null")?,
        }
    }
    out.write_all(&Hunks::between(old, new).text)
}

/// A mode that stays the same gets no line. It is returned instead, to end the line of ids.
fn write_modes(modes: [Option<u32>; 2], out: &mut impl Write) -> io::Result<String> {
    match modes {
        [Some(old), Some(new)] if old == new => return Ok(format!(" {old:o}")),
        [Some(old), Some(new)] => writeln!(out, "old mode {old:o}\nnew mode {new:o}")?,
        [Some(old), None] => writeln!(out, "deleted file mode {old:o}")?,
        [None, Some(new)] => writeln!(out, "new file mode {new:o}")?,
        [None, None] => {}
    }
    Ok(String::new())
}

fn label(prefix: &str, path: &RelPath) -> BString {
    ansi_c::quote([prefix.as_bytes(), path.as_bytes()].concat().as_bstr()).into_owned()
}

/// Git applies a binary patch only if these match.
fn git_id(blob: Option<&Blob>) -> io::Result<gix_hash::ObjectId> {
    let Some(Blob { bytes, .. }) = blob else { return Ok(Kind::Sha1.null()) };
    let mut hasher = gix_hash::hasher(Kind::Sha1);
    hasher.update(format!("blob {}\0", bytes.len()).as_bytes());
    hasher.update(bytes);
    hasher.try_finalize().map_err(io::Error::other)
}

fn bytes(blob: Option<&Blob>) -> &[u8] {
    blob.map_or(&[], |blob| &blob.bytes)
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.get(..SNIFFED_BYTES).unwrap_or(bytes).contains(&0)
}
