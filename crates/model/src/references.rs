//! Where observations and content refer to content.

use crate::{BlobKind, Context, Digest, Event, ModelCall, Observation};

/// Stands before the digest of an image, sound or file, in a document's text.
pub const MEDIA_REFERENCE: &str = "wakeline-media:";
const DIGITS: usize = 2 * Digest::LEN;

impl Observation {
    /// Every digest that it holds. Those of branches and documents lead to more.
    pub fn references(&mut self) -> Vec<&mut Digest> {
        let mut found = Vec::from_iter(&mut self.details);
        match &mut self.event {
            Event::ModelCall(call) => call.add_references(&mut found),
            Event::Activity(activity) => {
                let parts = activity.arguments.iter_mut().chain(&mut activity.result);
                found.extend(parts.map(|part| &mut part.document));
            }
            Event::RunStarted(_)
            | Event::RunEnded(_)
            | Event::UnknownRequest(_)
            | Event::Note(_)
            | Event::Loss { .. } => {}
        }
        found
    }
}

impl ModelCall {
    fn add_references<'a>(&'a mut self, found: &mut Vec<&'a mut Digest>) {
        if let Some(Context { settings, system, tools, messages, .. }) = &mut self.context {
            found.extend(settings.iter_mut().chain(system).chain(tools).chain(messages.roots()));
        }
        found.extend(&mut self.reply);
        found.extend(self.thought.iter_mut().flat_map(|thought| &mut thought.details));
        let calls = self.tool_calls.iter_mut().flat_map(|call| &mut call.derived);
        let results = self.tool_results.iter_mut().map(|result| &mut result.stored_at);
        found.extend(calls.chain(results).map(|part| &mut part.document));
    }
}

impl BlobKind {
    /// What content of this kind refers to.
    pub fn references(self, bytes: &[u8]) -> Vec<Digest> {
        match self {
            Self::Branch => bytes.as_chunks().0.iter().copied().map(Digest).collect(),
            Self::Document => media_references(bytes).map(|(_, digest)| digest).collect(),
            Self::Media => Vec::new(),
        }
    }

    /// Puts another digest in the place of each of [`Self::references`].
    pub fn replace_references(self, bytes: &mut [u8], other: impl Fn(Digest) -> Digest) {
        match self {
            Self::Branch => {
                bytes.as_chunks_mut().0.iter_mut().for_each(|it| *it = other(Digest(*it)).0)
            }
            Self::Document => {
                for (at, digest) in Vec::from_iter(media_references(bytes)) {
                    bytes[at..][..DIGITS].copy_from_slice(other(digest).to_string().as_bytes());
                }
            }
            Self::Media => {}
        }
    }
}

/// Each with the place of its first digit.
fn media_references(document: &[u8]) -> impl Iterator<Item = (usize, Digest)> {
    memchr::memmem::find_iter(document, MEDIA_REFERENCE).filter_map(|start| {
        let at = start + MEDIA_REFERENCE.len();
        Some((at, Digest(hex::FromHex::from_hex(document[at..].get(..DIGITS)?).ok()?)))
    })
}
