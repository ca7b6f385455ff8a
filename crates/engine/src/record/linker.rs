//! The marks that link a call to the reply before it, for whoever cannot wait until it is recorded.

use std::sync::Arc;

use hashlink::LruCache;
use highway::{HighwayHash, HighwayHasher};
use parking_lot::Mutex;
use wakeline_decode::{Request, read_message, read_system};
use wakeline_model::{Api, Digest, DigestKey, Labels, Mark, Project, Reply};

use super::history::{History, ParallelCalls};
use super::lineage::Marks;
use super::pieces::{Facts, Form, Piece, Slot, parse, random_hasher};
use super::prose;
use crate::home::random;

/// Forgetting a piece costs only the time to parse it again.
const REMEMBERED: usize = 24 * 1024;

/// Two of its marks are equal where the recorder's are. They never leave the process.
pub(crate) struct Linker {
    key: DigestKey,
    hasher: HighwayHasher,
    seen: Mutex<LruCache<Sighting, Arc<Facts>>>,
    parallel: Mutex<ParallelCalls>,
}

type Sighting = ([u64; 2], Api, Slot);

impl Default for Linker {
    fn default() -> Self {
        Self {
            key: DigestKey::new(&random::<32>(), &Project::default()),
            hasher: random_hasher(),
            seen: Mutex::new(LruCache::new(REMEMBERED)),
            parallel: Mutex::default(),
        }
    }
}

impl Linker {
    /// Of the reply that a request continues, the most telling first.
    pub(crate) fn follows(&self, api: Api, request: &Request<'_>, labels: &Labels) -> Vec<Mark> {
        let marks = Marks { key: &self.key, labels };
        if let Some(id) = &request.previous_response_id {
            return vec![marks.of_reply_id(id)];
        }
        let [system, messages] = self.pieces(api, request);
        let mut history = History::new(&system, &messages);
        history.gather(&self.parallel.lock(), &self.key);
        let has_results = history.since_reply().any(|piece| piece.facts.has_results);
        let last = messages.last().filter(|_| !has_results).map(Piece::message);
        let observed = last.and_then(|last| prose::observed(&history, &messages, &last, &marks));
        observed.and_then(|it| it.follows).into_iter().chain(marks.follows(&history)).collect()
    }

    pub(crate) fn offers(
        &self,
        api: Api,
        request: &Request<'_>,
        labels: &Labels,
        Reply { id, parts, .. }: &Reply,
    ) -> Vec<Mark> {
        self.parallel.lock().remember(parts, &self.key);
        let marks = Marks { key: &self.key, labels };
        let [system, messages] = self.pieces(api, request);
        let mut offers = marks.offers(&History::new(&system, &messages), parts);
        offers.extend(prose::offers(&messages, parts, &marks));
        let id = id.as_ref().filter(|_| api == Api::OpenaiResponses);
        offers.extend(id.map(|id| marks.of_reply_id(id)));
        offers
    }

    fn pieces<'r>(&self, api: Api, request: &Request<'r>) -> [Vec<Piece<'r>>; 2] {
        [(Slot::System, &request.system), (Slot::Message, &request.messages)].map(|(slot, raws)| {
            let piece =
                |&raw| Piece { facts: self.facts(api, slot, raw), form: Form::Native(api, raw) };
            raws.iter().map(piece).collect()
        })
    }

    fn facts(&self, api: Api, slot: Slot, raw: &str) -> Arc<Facts> {
        let sighting = (self.hasher.clone().hash128(raw.as_bytes()), api, slot);
        if let Some(facts) = self.seen.lock().get(&sighting) {
            return Arc::clone(facts);
        }
        let read = if slot == Slot::System { read_system } else { read_message };
        let message = read(api, &parse(raw));
        let unstored = Digest([0; Digest::LEN]);
        let facts = Arc::new(Facts::of(unstored, &message, &self.key));
        self.seen.lock().insert(sighting, Arc::clone(&facts));
        facts
    }
}
