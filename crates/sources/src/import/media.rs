//! Images and sounds that a trajectory keeps in files of their own.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use wakeline_decode::logs::ReadMedia;

const LARGEST: u64 = 32 << 20;
/// Enough to tell a file's type by.
const HEAD: u64 = 512;

/// A trajectory may come from a stranger, so it gets nothing but media, and none from elsewhere.
pub(super) fn within(folder: &Path) -> ReadMedia {
    let folder = folder.to_owned();
    Arc::new(move |path| {
        let path = folder.join(path).canonicalize().ok().filter(|it| it.starts_with(&folder))?;
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST)?;
        fs::read(path).ok().filter(|bytes| is_media(bytes))
    })
}

/// Whether it is an image or a sound, in the folder where an export puts those.
pub(super) fn is_attachment(path: &Path) -> bool {
    let mut head = Vec::new();
    path.parent().is_some_and(|folder| folder.ends_with("media"))
        && File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_ok()
        && is_media(&head)
}

fn is_media(bytes: &[u8]) -> bool {
    infer::is_image(bytes) || infer::is_audio(bytes)
}
