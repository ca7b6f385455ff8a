//! One session: its structure first, and bodies as they are asked for.

mod diff;
mod excerpts;
mod files;
mod inspection;
mod structure;
mod trees;

use anyhow::Result;
use wakeline_model::{Annotation, Digest, SessionId};

pub use self::excerpts::Excerpt;
pub use self::files::{Refused, RollbackOrder};
pub use self::inspection::{CallContext, Dossier, Inspection, RawCall};
pub use self::structure::Structure;
pub(super) use self::trees::Trees;
use super::readers::Readers;
use super::{Catalogue, Missing};
use crate::read::{SessionView, WORKER_PATIENCE};

/// An image, sound or file that a message refers to.
pub struct Media {
    /// By the look of its bytes, whatever its sender said.
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Catalogue {
    pub fn annotate(&self, name: &SessionId, annotation: Annotation) -> Result<SessionView> {
        let (reader, Readers { home, settings, .. }) = (self.readers.lend()?, &self.readers);
        crate::annotate(home, settings, &reader.listing(name)?.session, annotation)?;
        reader.store.await_fold(WORKER_PATIENCE)?;
        reader.session(name)
    }

    pub fn media(&self, digest: &str) -> Result<Media> {
        let missing = || Missing(format!("no media is stored as `{digest}`"));
        let stored = Digest(hex::FromHex::from_hex(digest).map_err(|_| missing())?);
        let bytes = self.readers.lend()?.media(stored)?.ok_or_else(missing)?;
        Ok(Media { media_type: infer::get(&bytes).ok_or_else(missing)?.mime_type(), bytes })
    }
}
