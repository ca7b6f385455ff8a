//! The failures of each session with each model, which share one budget until a call works.

use std::time::Instant;

use hashlink::LruCache;
use parking_lot::Mutex;
use wakeline_heal::retry::{Backoff, Failure, Streak, Verdict};
use wakeline_model::NameOrigin;

use super::chance;
use crate::heal::Call;

const MOST_STREAKS: usize = 4096;

pub(super) struct Streaks {
    backoff: Backoff,
    known: Mutex<LruCache<blake3::Hash, Known>>,
}

#[derive(Default)]
struct Known {
    streak: Streak,
    has_fallback_failed: bool,
}

impl Streaks {
    pub(super) fn new(backoff: Backoff) -> Self {
        Self { backoff, known: Mutex::new(LruCache::new(MOST_STREAKS)) }
    }

    pub(super) fn after(&self, call: &Call, failure: Failure) -> Verdict {
        let (key, now, mut all) = (key(call), Instant::now(), self.known.lock());
        let mut known = all.remove(&key).filter(|it| !it.streak.is_over(now)).unwrap_or_default();
        let verdict = known.streak.after(failure, &self.backoff, now, chance());
        all.insert(key, known);
        verdict
    }

    pub(super) fn end(&self, call: &Call) {
        let mut all = self.known.lock();
        if !all.is_empty() {
            all.remove(&key(call));
        }
    }

    pub(super) fn may_fall_back(&self, call: &Call) -> bool {
        self.known.lock().get(&key(call)).is_none_or(|known| !known.has_fallback_failed)
    }

    pub(super) fn note_failed_fallback(&self, call: &Call) {
        if let Some(known) = self.known.lock().get_mut(&key(call)) {
            known.has_fallback_failed = true;
        }
    }
}

/// A session that nobody names is known only by its replies, so its own retries go by their body.
fn key(call: &Call) -> blake3::Hash {
    let session = match &call.subject.name {
        Some(name) if name.origin == NameOrigin::Trace => &call.body,
        Some(name) => name.id.as_str().as_bytes(),
        None => &[],
    };
    let model = call.model.as_deref().unwrap_or_default().as_bytes();
    blake3::Hasher::new().update(session).update(&[0]).update(model).finalize()
}
