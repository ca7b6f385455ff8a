//! Builds the search index. It follows the ledger at its own pace, and nothing that records waits
//! for it. Whoever searches first indexes what is pending.

mod background;
mod passages;
mod terms;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use hashlink::LruCache;
use jiff::Timestamp;
use wakeline_model::{Digest, Event, Mark, Observation, Source, StepKind};
use wakeline_store::{Block, Filed, IndexProgress, IndexUpdate, Mention, SessionKey, Store};

pub use self::background::BackgroundIndex;
pub use self::passages::TextKind;
pub(crate) use self::passages::{Form, Passage};
pub(crate) use self::terms::Terms;

/// Larger blocks make a smaller index, and more candidates to check.
const BLOCK_BYTES: usize = 8 * 1024;
/// Fewer are indexed at once if they have more text than this each, so that a write stays small.
const BYTES_OF_AN_OBSERVATION: usize = 2 * 1024;
/// In order of time, a resent history is read only once.
const SORTED_AT_ONCE: usize = 8;
/// About 100 bytes each. Forgetting one costs only the time to read it again.
const REMEMBERED: usize = 32 * 1024;

pub(crate) struct Indexer {
    /// Where the index stood when this last added to it. `seen` is true of nothing else.
    left_at: i64,
    /// When each document or branch of history first came in a session, and a hash of the key.
    seen: LruCache<(SessionKey, Digest), (Timestamp, u64)>,
}

/// An update in the making.
struct Draft {
    update: IndexUpdate,
    passages: HashSet<Mark>,
    /// Those that the index may have already. It is asked of all at once.
    texts: Vec<(Mark, String)>,
    bytes: usize,
    open_block: Vec<Mark>,
    open_terms: Terms,
    open_bytes: usize,
}

impl Indexer {
    pub(crate) fn new() -> Self {
        Self { left_at: 0, seen: LruCache::new(REMEMBERED) }
    }

    /// Indexes up to `most` observations. The store is locked only while the result is written.
    pub(crate) fn advance(&mut self, store: &mut dyn Store, most: i64) -> Result<IndexProgress> {
        let progress = store.index_progress()?;
        let (from, to) = (progress.indexed, progress.folded.min(progress.indexed + most));
        if from >= to {
            return Ok(progress);
        }
        if std::mem::take(&mut self.left_at) != from {
            self.seen.clear();
        }
        let mut pending = store.filed_between(from, to)?;
        pending.sort_by_key(|filed| filed.seq);
        let mut draft = Draft::new(from, to);
        for few in pending.chunks_mut(SORTED_AT_ONCE) {
            if draft.bytes > most as usize * BYTES_OF_AN_OBSERVATION {
                draft.update.to = few[0].seq - 1;
                break;
            }
            few.sort_by_key(|filed| filed.observation.observed_at);
            for filed in few {
                for (form, document) in self.unseen_documents(store, filed)? {
                    draft.add(store, filed, form, document)?;
                }
            }
        }
        let update = draft.finish(store)?;
        if store.extend_index(&update)? {
            self.left_at = update.to;
        } else {
            self.seen.clear();
        }
        Ok(store.index_progress()?)
    }

    /// Of a history, only the branches that are new to the session are opened.
    fn unseen_documents(
        &mut self,
        store: &dyn Store,
        filed: &Filed,
    ) -> Result<Vec<(Form, Digest)>> {
        let Filed { session, observation, .. } = filed;
        let (at, key) = (
            observation.observed_at,
            BuildHasherDefault::<DefaultHasher>::new().hash_one(&observation.key),
        );
        let mut is_new = |digest| {
            // A revision takes the place of what its key told before.
            let is_earlier = |first: &(Timestamp, u64)| first.0 <= at && first.1 != key;
            let is_new = !self.seen.get(&(*session, digest)).is_some_and(is_earlier);
            if is_new {
                self.seen.insert((*session, digest), (at, key));
            }
            is_new
        };
        let mut documents = own_documents(observation);
        if let Some(context) = observation.model_call().and_then(|call| call.context.as_ref()) {
            let messages = context.messages.leaves(|branch| match is_new(branch) {
                true => store.content(branch).map(Option::unwrap_or_default),
                false => Ok(Vec::new()),
            })?;
            documents.extend(context.system.iter().map(|piece| (Form::System, *piece)));
            documents.extend(messages.into_iter().map(|message| (Form::History, message)));
        }
        documents.retain(|&(form, digest)| match form {
            // The rest of its message is still to be read.
            Form::Tool => true,
            _ => is_new(digest) || !form.may_be_echo(),
        });
        Ok(documents)
    }
}

/// All but those of a request's history.
fn own_documents(observation: &Observation) -> Vec<(Form, Digest)> {
    let (reply, tool_parts, kind) = match &observation.event {
        Event::ModelCall(call) => {
            let results = call.tool_results.iter().map(|result| result.stored_at);
            (call.reply, results.collect(), StepKind::Model)
        }
        Event::Activity(activity) => {
            let parts = activity.arguments.into_iter().chain(activity.result);
            (None, Vec::from_iter(parts), activity.summary.kind)
        }
        _ => return Vec::new(),
    };
    let details = match kind {
        StepKind::Thought => Form::Thought,
        StepKind::Decision | StepKind::StateChange | StepKind::Process => Form::Event,
        StepKind::Check | StepKind::Heal => Form::Event,
        StepKind::Other if observation.source == Source::Event => Form::Event,
        _ => Form::Span,
    };
    let mut documents = Vec::from_iter(tool_parts.iter().map(|part| (Form::Tool, part.document)));
    documents.dedup();
    documents.extend(reply.map(|reply| (Form::Reply, reply)));
    documents.extend(observation.details.map(|document| (details, document)));
    documents
}

impl Draft {
    fn new(from: i64, to: i64) -> Self {
        Self {
            update: IndexUpdate { from, to, ..IndexUpdate::default() },
            passages: HashSet::new(),
            texts: Vec::new(),
            bytes: 0,
            open_block: Vec::new(),
            open_terms: Terms::new(),
            open_bytes: 0,
        }
    }

    fn add(&mut self, store: &dyn Store, by: &Filed, form: Form, document: Digest) -> Result<()> {
        for passage in form.passages(store, document)? {
            let mark = passage.mark();
            if self.passages.insert(mark) {
                self.bytes += passage.text.len();
                self.texts.push((mark, passage.text));
            }
            self.update.mentions.push(Mention {
                passage: mark,
                session: by.session,
                seq: by.seq,
                observed_at: by.observation.observed_at,
                document,
                form: form as u8,
                may_be_echo: form.may_be_echo(),
            });
        }
        Ok(())
    }

    fn add_new_texts(&mut self, store: &dyn Store) -> Result<()> {
        let texts = std::mem::take(&mut self.texts);
        let known = store.known_passages(&Vec::from_iter(texts.iter().map(|(mark, _)| *mark)))?;
        for (mark, text) in texts.iter().filter(|(mark, _)| !known.contains(mark)) {
            self.add_text(*mark, text);
        }
        Ok(())
    }

    fn add_text(&mut self, mark: Mark, text: &str) {
        self.open_block.push(mark);
        self.open_terms.add(text);
        self.open_bytes += text.len();
        if self.open_bytes >= BLOCK_BYTES {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        let (passages, terms) = (std::mem::take(&mut self.open_block), self.open_terms.take());
        self.update.blocks.push(Block { passages, terms });
        self.open_bytes = 0;
    }

    fn finish(mut self, store: &dyn Store) -> Result<IndexUpdate> {
        self.add_new_texts(store)?;
        if !self.open_block.is_empty() {
            self.close_block();
        }
        Ok(self.update)
    }
}
