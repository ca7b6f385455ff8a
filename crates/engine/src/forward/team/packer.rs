//! Turns observations into lines, with the content that the server has not been sent.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use wakeline_model::{Digest, Keep, Labels, Observation, PushLimit};
use wakeline_store::{Blob, Filed, SessionKey, Store, walk_content};

use super::item::{Item, Owner};

/// After this, content is sent again, as the server may have pruned it.
const MEMORY: Duration = Duration::from_mins(5);
const MOST_REMEMBERED: usize = 200_000;

pub(super) struct Packer {
    content: Keep,
    /// With all that it refers to. By session, as the server may erase or prune any one.
    packed: HashSet<(SessionKey, Digest)>,
    since: Instant,
    lines: Vec<Line>,
    bytes: usize,
}

pub(super) struct Line {
    /// With its line break.
    pub(super) text: Vec<u8>,
    /// Of content, the observation that it comes with.
    owner: Option<Arc<Owner>>,
}

impl Packer {
    pub(super) fn new(content: Keep) -> Self {
        Self { content, packed: HashSet::new(), since: Instant::now(), lines: Vec::new(), bytes: 0 }
    }

    /// `labels` are those of its session.
    pub(super) fn add(&mut self, store: &dyn Store, filed: Filed, labels: &Labels) -> Result<()> {
        let Filed { session, mut observation, .. } = filed;
        // The server must know an erased user's records each by itself.
        observation.labels.user = observation.labels.user.take().or_else(|| labels.user.clone());
        let is_limited = labels.push_limits.contains(&PushLimit::OnlyMetadata);
        let keep = if is_limited { Keep::Metadata } else { self.content };

        let owner = Arc::new(Owner::of(&observation));
        for blob in self.new_content(store, session, &mut observation)? {
            self.pack(Item::of(&blob)?.allowed_by(keep), Some(&owner))?;
        }
        self.pack(Item::Observation(Box::new(observation)).allowed_by(keep), None)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// If the server does not get them all, this packer must not be used again.
    pub(super) fn take(&mut self) -> Vec<Line> {
        self.bytes = 0;
        std::mem::take(&mut self.lines)
    }

    fn new_content(
        &mut self,
        store: &dyn Store,
        session: SessionKey,
        observation: &mut Observation,
    ) -> Result<Vec<Blob>> {
        if self.since.elapsed() > MEMORY || self.packed.len() > MOST_REMEMBERED {
            (self.packed, self.since) = (HashSet::new(), Instant::now());
        }
        let roots = observation.references().into_iter().map(|digest| *digest);
        let (is_new, mut blobs) = (|it| self.packed.insert((session, it)), Vec::new());
        walk_content(store, roots, is_new, |blob| blobs.push(blob))?;
        Ok(blobs)
    }

    fn pack(&mut self, item: Option<Item>, owner: Option<&Arc<Owner>>) -> Result<()> {
        if let Some(text) = item.as_ref().map(Item::line).transpose()? {
            self.bytes += text.len();
            self.lines.push(Line { text, owner: owner.cloned() });
        }
        Ok(())
    }
}

/// The body of a request.
pub(super) fn body(lines: &[Line]) -> Result<Vec<u8>> {
    let mut body = Vec::from_iter(lines.iter().flat_map(|line| &line.text).copied());
    if let Some(owner) = lines.last().and_then(|line| line.owner.as_deref()) {
        body.extend(Item::Upcoming(owner.clone()).line()?);
    }
    Ok(body)
}
