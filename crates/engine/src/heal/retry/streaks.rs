//! The failures of each session with each model, which share one budget until a call works.

use std::collections::VecDeque;
use std::time::Instant;

use hashlink::LruCache;
use parking_lot::Mutex;
use wakeline_heal::retry::{Backoff, Failure, Streak, Verdict};
use wakeline_model::NameOrigin;

use super::chance;
use crate::heal::Call;

const MOST_STREAKS: usize = 4096;
const MOST_FAILED_FALLBACKS: usize = 64;

pub(super) struct Streaks {
    backoff: Backoff,
    known: Mutex<LruCache<blake3::Hash, Known>>,
}

#[derive(Default)]
struct Known {
    streak: Streak,
    /// The requests that the fallback model has failed too, the latest first.
    failed_fallbacks: VecDeque<blake3::Hash>,
}

/// What was left of the budget as one call began. Calls beside it do not draw on it, and later ones
/// are charged for it only if it ends without success.
pub(super) struct Allowance<'a> {
    streaks: &'a Streaks,
    call: &'a Call,
    key: blake3::Hash,
    streak: Streak,
    is_failing: bool,
}

impl Streaks {
    pub(super) fn new(backoff: Backoff) -> Self {
        Self { backoff, known: Mutex::new(LruCache::new(MOST_STREAKS)) }
    }

    pub(super) fn allow<'a>(&'a self, call: &'a Call) -> Allowance<'a> {
        let key = key(call);
        let mut all = self.known.lock();
        if all.peek(&key).is_some_and(|known| known.streak.is_over(Instant::now())) {
            all.remove(&key);
        }
        let streak = all.get(&key).map(|known| known.streak).unwrap_or_default();
        Allowance { streaks: self, call, key, streak, is_failing: false }
    }
}

impl Allowance<'_> {
    pub(super) fn after(&mut self, failure: Failure) -> Verdict {
        self.is_failing |= failure != Failure::Lasting;
        self.streak.after(failure, &self.streaks.backoff, Instant::now(), chance())
    }

    pub(super) fn end_streak(mut self) {
        self.is_failing = false;
        self.streaks.known.lock().remove(&self.key);
    }

    pub(super) fn may_fall_back(&self) -> bool {
        let request = blake3::hash(&self.call.body);
        self.charge(|known| !known.failed_fallbacks.contains(&request))
    }

    pub(super) fn note_failed_fallback(&self) {
        let request = blake3::hash(&self.call.body);
        self.charge(|known| {
            known.failed_fallbacks.truncate(MOST_FAILED_FALLBACKS - 1);
            known.failed_fallbacks.push_front(request);
        });
    }

    fn charge<T>(&self, then: impl FnOnce(&mut Known) -> T) -> T {
        let mut all = self.streaks.known.lock();
        let known = all.entry(self.key).or_insert_with(Known::default);
        known.streak = self.streak;
        then(known)
    }
}

/// An agent that hangs up and sends the request again gets no second budget either.
impl Drop for Allowance<'_> {
    fn drop(&mut self) {
        if self.is_failing {
            self.charge(|_| ());
        }
    }
}

/// A session that nobody names is known only by its replies, so its own retries go by their body.
fn key(call: &Call) -> blake3::Hash {
    let (session, user) = match &call.subject.name {
        Some(name) if name.origin == NameOrigin::Trace => {
            (&*call.body, call.labels.user.as_deref())
        }
        Some(name) => (name.id.as_str().as_bytes(), None),
        None => (&[][..], None),
    };
    let asker = format!("\0{user:?} {:?}", call.model);
    blake3::Hasher::new().update(session).update(asker.as_bytes()).finalize()
}
