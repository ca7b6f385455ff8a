mod built;
pub(super) mod image;
mod stripped;

use std::fs;

use super::{Examiner, Tls};

fn examine(name: &str, contents: &[u8]) -> Tls {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, contents).unwrap();
    Examiner::default().at(&path).map_or(Tls::Absent, |binary| Tls::clone(&binary.tls))
}
