//! Tries again what may pass, with exponential backoff and jitter.
//!
//! ```
//! use wakeline::retry::{Failure, Retry};
//!
//! let mut retry = Retry::default().retries(1);
//! let overloaded = Failure::of_response(529, Some("2"), "Overloaded");
//! assert_eq!(retry.wait_after(overloaded).map(|wait| wait.as_secs()), Some(2));
//! assert_eq!(retry.wait_after(overloaded), None);
//! ```

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant, SystemTime};

use http::header::RETRY_AFTER;
use http::{HeaderMap, StatusCode};
use wakeline_heal::retry::{self as policy, Backoff, Streak, Verdict};

/// The tries at one operation. Make a new one for the next.
///
/// By default there are 5 retries, whose waits double from 1 s to 20 s and take up to 60 s in all.
#[derive(Debug, Clone, Default)]
pub struct Retry {
    backoff: Backoff,
    streak: Streak,
    first_failed_at: Option<Instant>,
}

/// A failure, as far as it matters for trying again.
#[derive(Debug, Clone, Copy)]
pub struct Failure(policy::Failure);

impl Retry {
    /// Sets how many tries may follow the first.
    #[must_use]
    pub fn retries(mut self, retries: u32) -> Self {
        self.backoff.retries = retries;
        self
    }

    /// Sets the first wait, and where its doubling ends. Jitter takes up to a half off each.
    #[must_use]
    pub fn waits(mut self, first: Duration, longest: Duration) -> Self {
        (self.backoff.first_wait, self.backoff.longest_wait) = (first, longest);
        self
    }

    /// Sets how long all the waits may take together.
    #[must_use]
    pub fn budget(mut self, budget: Duration) -> Self {
        self.backoff.budget = budget;
        self
    }

    /// How long to wait before the next try. `None` if there should be none.
    pub fn wait_after(&mut self, failure: Failure) -> Option<Duration> {
        let chance = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
        // A streak starts afresh after some calm minutes, and one slow try can take as long.
        let at = *self.first_failed_at.get_or_insert_with(Instant::now);
        match self.streak.after(failure.0, &self.backoff, at, chance) {
            Verdict::Wait(wait) => Some(wait),
            Verdict::GiveUp(_) => None,
        }
    }
}

impl Failure {
    /// One that may pass, such as a time-out or a broken connection.
    pub const TRANSIENT: Self = Self(policy::Failure::TRANSIENT);

    /// Of an HTTP response, with its `Retry-After` header if it has one. A rate limit, an overload
    /// or a server's error may pass. A bad request or a spent quota will not.
    pub fn of_response(status: u16, retry_after: Option<&str>, body: &str) -> Self {
        let asked = retry_after.and_then(|value| Some((RETRY_AFTER, value.parse().ok()?)));
        let (headers, now) = (HeaderMap::from_iter(asked), SystemTime::now());
        let of_status = |status| policy::Failure::of_response(status, &headers, body, now);
        Self(StatusCode::from_u16(status).map_or(policy::Failure::Lasting, of_status))
    }
}
