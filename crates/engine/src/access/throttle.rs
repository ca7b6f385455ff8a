//! Limits how often each caller is served, by the generic cell rate algorithm.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Bearer;

const MINUTE: Duration = Duration::from_secs(60);

/// A minute's allowance can be spent at once, and comes back evenly.
pub struct Throttle {
    per_minute: NonZeroU32,
    /// When each caller has its whole allowance again.
    rested_at: Mutex<HashMap<Option<String>, Instant>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("more than {per_minute} requests a minute; try again in {seconds} s")]
pub struct TooOften {
    per_minute: NonZeroU32,
    /// Until the next request is taken.
    pub seconds: u64,
}

impl Throttle {
    /// `None` for 0, which is no limit.
    pub fn new(per_minute: u32) -> Option<Self> {
        NonZeroU32::new(per_minute).map(|it| Self { per_minute: it, rested_at: Mutex::default() })
    }

    /// Those who have no token share one allowance. A refused request uses none.
    pub fn admit(&self, bearer: Option<&Bearer>, now: Instant) -> Result<(), TooOften> {
        let caller = bearer.map(|bearer| match bearer {
            Bearer::Team(token) => token.name.clone(),
            // No token has an empty name.
            Bearer::Owner => String::new(),
        });
        let (per_minute, mut all) = (self.per_minute, self.rested_at.lock());
        let rested_at = all.entry(caller).or_insert(now);
        let after_this = now.max(*rested_at) + MINUTE / per_minute.get();
        let wait = (after_this - now).saturating_sub(MINUTE);
        if !wait.is_zero() {
            return Err(TooOften { per_minute, seconds: wait.as_secs_f64().ceil() as u64 });
        }
        *rested_at = after_this;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_spent_at_once_comes_back_evenly_and_does_not_pile_up() {
        let (throttle, start) = (Throttle::new(3).unwrap(), Instant::now());
        let at = |second| {
            let verdict = throttle.admit(None, start + Duration::from_secs(second));
            verdict.err().map(|refusal| refusal.seconds)
        };
        assert_eq!([0, 0, 0, 0, 5].map(at), [None, None, None, Some(20), Some(15)]);
        assert_eq!(throttle.admit(Some(&Bearer::Owner), start), Ok(()));
        assert_eq!([20, 20].map(at), [None, Some(20)]);
        assert_eq!([900; 4].map(at), [None, None, None, Some(20)]);
    }
}
