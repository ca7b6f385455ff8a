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
        pending.sort_by_key(|filed| filed.observation.observed_at);
        let mut draft = Draft::new(from, to);
        for filed in &pending {
            for (form, document) in self.unseen_documents(store, filed)? {
                draft.add(store, filed, form, document)?;
            }
        }
        if store.extend_index(&draft.finish())? {
            self.left_at = to;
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
            open_block: Vec::new(),
            open_terms: Terms::new(),
            open_bytes: 0,
        }
    }

    fn add(&mut self, store: &dyn Store, by: &Filed, form: Form, document: Digest) -> Result<()> {
        for passage in form.passages(store, document)? {
            let mark = passage.mark();
            if self.passages.insert(mark) && !store.has_passage(mark)? {
                self.add_text(mark, &passage.text);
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

    fn finish(mut self) -> IndexUpdate {
        if !self.open_block.is_empty() {
            self.close_block();
        }
        self.update
    }
}
