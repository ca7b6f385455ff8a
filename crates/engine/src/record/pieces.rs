//! Stores the pieces of a call. Each is hashed first, and only an unseen one is parsed.

use std::hash::Hash;
use std::sync::Arc;

use hashlink::LruCache;
use highway::{HighwayHash, HighwayHasher};
use serde::Serialize;
use serde_json::Value;
use wakeline_decode::{parse_json, read_message, read_system, read_tools, take_cache_markers};
use wakeline_model::redact::Redaction;
use wakeline_model::{
    Api, BlobKind, CacheMarker, Digest, DigestKey, Document, Keep, Mark, Message, Part,
    PayloadPolicy, Role, Sequence, ToolDefinition, estimate,
};
use wakeline_store::Blob;

use super::signs::Examiner;
use super::{lineage, media};
use crate::home::random;

/// About 200 bytes each. Forgetting one costs only the time to decode it again.
const REMEMBERED: usize = 24 * 1024;

pub(super) struct PieceCache {
    /// Every byte of every request goes through it, so it is a faster keyed hash than digests use.
    hasher: HighwayHasher,
    seen: LruCache<Sighting, Arc<Facts>>,
    stored: LruCache<Digest, ()>,
}

/// The hash of a piece's bytes, and all else that decides how it is stored.
#[derive(PartialEq, Eq, Hash)]
struct Sighting {
    hash: [u64; 2],
    api: Option<Api>,
    slot: Slot,
    policy: PayloadPolicy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    System,
    Tools,
    Message,
}

/// What later calls need to know of a piece without parsing it again.
pub(super) struct Facts {
    pub(super) digest: Digest,
    pub(super) role: Role,
    /// What it says, whatever form it was sent in.
    pub(super) gist: Option<Mark>,
    pub(super) estimated_tokens: u64,
    pub(super) has_results: bool,
    pub(super) cache_markers: Vec<CacheMarker>,
}

pub(super) struct Piece<'a> {
    pub(super) facts: Arc<Facts>,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    Native(Api, &'a str),
    Neutral(&'a Message),
    Tools(&'a [ToolDefinition]),
}

/// Stores the content of one call.
pub(super) struct Pieces<'a> {
    pub(super) policy: PayloadPolicy,
    pub(super) key: &'a DigestKey,
    pub(super) redaction: Redaction<'a>,
    pub(super) cache: &'a mut PieceCache,
    pub(super) examiner: &'a mut Examiner,
    pub(super) blobs: &'a mut Vec<Blob>,
}

impl Default for PieceCache {
    fn default() -> Self {
        Self {
            hasher: random_hasher(),
            seen: LruCache::new(REMEMBERED),
            stored: LruCache::new(REMEMBERED),
        }
    }
}

impl Facts {
    pub(super) fn of(digest: Digest, message: &Message, key: &DigestKey) -> Self {
        Self {
            digest,
            role: message.role,
            gist: lineage::gist(key, message),
            estimated_tokens: estimate::of_parts(&message.parts),
            has_results: message.parts.iter().any(|part| matches!(part, Part::ToolResult(_))),
            cache_markers: Vec::new(),
        }
    }

    pub(super) fn of_tools(digest: Digest, estimated_tokens: u64) -> Self {
        Self {
            digest,
            role: Role::System,
            gist: Some(digest.mark()),
            estimated_tokens,
            has_results: false,
            cache_markers: Vec::new(),
        }
    }
}

impl Piece<'_> {
    /// Not redacted: for marks only.
    pub(super) fn message(&self) -> Message {
        match self.form {
            Form::Native(api, raw) => read_message(api, &parse(raw)),
            Form::Neutral(message) => message.clone(),
            Form::Tools(_) => Message { role: Role::System, parts: Vec::new() },
        }
    }

    pub(super) fn tools(&self) -> Vec<ToolDefinition> {
        match self.form {
            Form::Native(api, raw) => read_tools(api, &parse(raw)),
            Form::Neutral(_) => Vec::new(),
            Form::Tools(tools) => tools.to_vec(),
        }
    }
}

impl Pieces<'_> {
    pub(super) fn keep_all<'r>(
        &mut self,
        api: Api,
        slot: Slot,
        raws: &[&'r str],
    ) -> Vec<Piece<'r>> {
        let keep = |&raw| Piece {
            facts: self.remembered(raw, Some(api), slot, |pieces| pieces.learn(api, slot, raw)),
            form: Form::Native(api, raw),
        };
        raws.iter().map(keep).collect()
    }

    /// Calls `learn` only for content that has not been seen lately.
    pub(super) fn remembered(
        &mut self,
        content: &(impl Hash + ?Sized),
        api: Option<Api>,
        slot: Slot,
        learn: impl FnOnce(&mut Self) -> Facts,
    ) -> Arc<Facts> {
        let mut hasher = self.cache.hasher.clone();
        content.hash(&mut hasher);
        let sighting = Sighting { hash: hasher.finalize128(), api, slot, policy: self.policy };
        if let Some(facts) = self.cache.seen.get(&sighting) {
            return Arc::clone(facts);
        }
        let facts = Arc::new(learn(self));
        self.cache.seen.insert(sighting, Arc::clone(&facts));
        facts
    }

    fn learn(&mut self, api: Api, slot: Slot, raw: &str) -> Facts {
        let mut json = parse(raw);
        let mut cache_markers = take_cache_markers(api, &mut json);
        cache_markers.iter_mut().for_each(|marker| self.redaction.json(&mut marker.value));
        let read = if slot == Slot::System { read_system } else { read_message };
        let facts = if slot == Slot::Tools {
            let digest = self.whole_or_nothing(api, json, self.policy.tools);
            Facts::of_tools(digest, estimate::of_text(raw))
        } else {
            let message = read(api, &json);
            Facts::of(self.document(api, json, read), &message, self.key)
        };
        Facts { cache_markers, ..facts }
    }

    /// Stores as much of `json` as the policy allows. `read` tells its messages from its tools.
    pub(super) fn document(
        &mut self,
        api: Api,
        mut json: Value,
        read: impl Fn(Api, &Value) -> Message,
    ) -> Digest {
        if self.policy.keeps_all() || self.policy.keeps_nothing() {
            return self.whole_or_nothing(api, json, self.policy.messages);
        }
        let mut media = Vec::new();
        media::extract(&mut json, &mut |bytes| {
            let digest = self.key.digest([&bytes]);
            media.push((digest, bytes));
            digest
        });
        self.redaction.json(&mut json);
        let allowed = self.policy.apply(read(api, &json));
        for (digest, bytes) in media.into_iter().filter(|(it, _)| media::shows(&allowed.parts, *it))
        {
            self.emit(digest, BlobKind::Media, &bytes);
        }
        self.put_document(&Document::Neutral(allowed))
    }

    pub(super) fn whole_or_nothing(&mut self, api: Api, mut json: Value, keep: Keep) -> Digest {
        if keep == Keep::Metadata {
            return self.withheld(&json);
        }
        self.clean(&mut json);
        self.put_document(&Document::Native { api, json })
    }

    /// A digest under which nothing is stored.
    pub(super) fn withheld(&self, content: &impl Serialize) -> Digest {
        self.key.digest([b"withheld".to_vec(), to_json(content)])
    }

    /// Takes out media and secrets.
    pub(super) fn clean(&mut self, json: &mut Value) {
        media::extract(json, &mut |bytes| self.put_media(bytes));
        self.redaction.json(json);
    }

    pub(super) fn sequence(&mut self, leaves: Vec<Digest>) -> Sequence {
        Sequence::build(leaves, self.key, |digest, bytes| {
            self.emit(digest, BlobKind::Branch, bytes);
        })
    }

    pub(super) fn push(&mut self, sequence: &mut Sequence, leaf: Digest) {
        sequence.push(leaf, self.key, |digest, bytes| {
            self.emit(digest, BlobKind::Branch, bytes);
        });
    }

    pub(super) fn put_document(&mut self, document: &Document) -> Digest {
        self.put(BlobKind::Document, to_json(document))
    }

    pub(super) fn put_media(&mut self, bytes: Vec<u8>) -> Digest {
        self.put(BlobKind::Media, bytes)
    }

    fn put(&mut self, kind: BlobKind, bytes: Vec<u8>) -> Digest {
        let digest = self.key.digest([&bytes]);
        self.emit(digest, kind, &bytes);
        digest
    }

    fn emit(&mut self, digest: Digest, kind: BlobKind, bytes: &[u8]) {
        if self.cache.stored.insert(digest, ()).is_none() {
            self.blobs.push(Blob::new(digest, kind, bytes));
        }
    }
}

pub(super) fn random_hasher() -> HighwayHasher {
    HighwayHasher::new(highway::Key([(); 4].map(|()| u64::from_ne_bytes(random()))))
}

fn to_json(content: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(content).expect("content is JSON")
}

/// A piece too deeply nested to parse is kept as its text.
pub(super) fn parse(raw: &str) -> Value {
    parse_json(raw).unwrap_or_else(|_| raw.into())
}
