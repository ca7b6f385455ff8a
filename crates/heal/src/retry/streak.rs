use std::time::{Duration, Instant};

use super::Failure;

/// After so long with no failure, the next one begins a new streak.
const CALM: Duration = Duration::from_secs(5 * 60);

/// How patient to be with one [`Streak`] of failures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Backoff {
    /// How many tries may follow the first.
    pub retries: u32,
    /// Each wait is twice the one before, less up to a half at random.
    pub first_wait: Duration,
    /// Where the doubling ends. A server may ask for longer.
    pub longest_wait: Duration,
    /// For all the waits together.
    pub budget: Duration,
}

/// Failures with no success between them. Keep one across calls, and begin a new one after a
/// success: a caller that tries again by itself then gets no second budget.
#[derive(Debug, Clone, Copy, Default)]
pub struct Streak {
    retries: u32,
    waited: Duration,
    last_failure: Option<Instant>,
}

/// What to do about a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Try again after this long.
    Wait(Duration),
    /// Pass the failure on.
    GiveUp(Reason),
}

/// Why there is no other try.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Reason {
    /// The failure is not transient.
    #[strum(to_string = "another try would fail too")]
    Lasting,
    /// [`Backoff::retries`] is used up.
    #[strum(to_string = "no retry is left")]
    OutOfRetries,
    /// The wait would exceed [`Backoff::budget`].
    #[strum(to_string = "the wait would exceed the budget")]
    OutOfTime,
}

impl Default for Backoff {
    fn default() -> Self {
        let [first_wait, longest_wait, budget] = [1, 20, 60].map(Duration::from_secs);
        Self { retries: 5, first_wait, longest_wait, budget }
    }
}

impl Backoff {
    fn wait(&self, earlier_retries: u32, chance: f64) -> Duration {
        let doubled = self.first_wait.saturating_mul(2_u32.saturating_pow(earlier_retries));
        let half = doubled.min(self.longest_wait) / 2;
        half + if (0.0..1.0).contains(&chance) { half.mul_f64(chance) } else { half }
    }
}

impl Streak {
    /// `chance` is a random number from 0 to 1, which keeps many callers from coming back at once.
    pub fn after(
        &mut self,
        failure: Failure,
        backoff: &Backoff,
        now: Instant,
        chance: f64,
    ) -> Verdict {
        let Failure::Transient { asked_wait } = failure else {
            return Verdict::GiveUp(Reason::Lasting);
        };
        if self.is_over(now) {
            *self = Self::default();
        }
        self.last_failure = Some(now);
        if self.retries >= backoff.retries {
            return Verdict::GiveUp(Reason::OutOfRetries);
        }
        let wait = backoff.wait(self.retries, chance).max(asked_wait.unwrap_or_default());
        if wait > backoff.budget.saturating_sub(self.waited) {
            return Verdict::GiveUp(Reason::OutOfTime);
        }
        (self.retries, self.waited) = (self.retries + 1, self.waited + wait);
        Verdict::Wait(wait)
    }

    /// Whether its last failure is five minutes past, so that the next has a whole budget.
    pub fn is_over(&self, now: Instant) -> bool {
        self.last_failure.is_none_or(|last| now.saturating_duration_since(last) >= CALM)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(seconds: f64) -> Verdict {
        Verdict::Wait(Duration::from_secs_f64(seconds))
    }

    fn verdicts<const N: usize>(failures: [Failure; N], chance: f64) -> [Verdict; N] {
        let backoff = Backoff { longest_wait: Duration::from_secs(5), ..Backoff::default() };
        let (mut streak, now) = (Streak::default(), Instant::now());
        failures.map(|failure| streak.after(failure, &backoff, now, chance))
    }

    #[test]
    fn waits_double_up_to_the_longest_and_chance_takes_off_up_to_half() {
        assert_eq!(verdicts([Failure::TRANSIENT; 5], 1.0), [1.0, 2.0, 4.0, 5.0, 5.0].map(wait));
        assert_eq!(verdicts([Failure::TRANSIENT; 2], 0.0), [0.5, 1.0].map(wait));
        assert_eq!(verdicts([Failure::TRANSIENT], f64::NAN), [wait(1.0)]);
    }

    #[test]
    fn a_server_gets_the_wait_it_asks_for_or_no_retry() {
        let asks = |seconds| Failure::Transient { asked_wait: Some(Duration::from_secs(seconds)) };
        let too_long = Verdict::GiveUp(Reason::OutOfTime);
        assert_eq!(
            verdicts([asks(u64::MAX), asks(40), asks(40), asks(0), Failure::Lasting], 1.0),
            [too_long, wait(40.0), too_long, wait(2.0), Verdict::GiveUp(Reason::Lasting)]
        );
    }

    #[test]
    fn a_spent_budget_comes_back_only_after_a_calm() {
        let backoff = Backoff { retries: 1, ..Backoff::default() };
        let (mut streak, start) = (Streak::default(), Instant::now());
        let at = |minute: u64| {
            streak.after(Failure::TRANSIENT, &backoff, start + Duration::from_mins(minute), 1.0)
        };
        let spent = Verdict::GiveUp(Reason::OutOfRetries);
        assert_eq!([0, 4, 8, 13].map(at), [wait(1.0), spent, spent, wait(1.0)]);
    }
}
