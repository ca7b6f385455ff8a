//! Images and sounds that a trajectory keeps in files of their own.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use wakeline_decode::logs::ReadMedia;

const LARGEST: u64 = 32 << 20;

/// A trajectory may come from a stranger, so it gets nothing but media, and none from elsewhere.
pub(super) fn within(folder: &Path) -> ReadMedia {
    let folder = folder.to_owned();
    Arc::new(move |path| {
        let path = folder.join(path).canonicalize().ok().filter(|it| it.starts_with(&folder))?;
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST)?;
        fs::read(path).ok().filter(|bytes| infer::is_image(bytes) || infer::is_audio(bytes))
    })
}
