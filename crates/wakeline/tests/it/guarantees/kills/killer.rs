//! Draws the moments, and counts only the kills that interrupt work.

use std::thread;
use std::time::Duration;

const SEED: u64 = 7396;
/// While the span finds its length.
const FIRST_MISSES: usize = 30;

pub(super) struct Killer {
    random: fastrand::Rng,
    /// Within which the next moment lies.
    span: Duration,
    wanted: usize,
    hits: usize,
    misses: usize,
}

impl Killer {
    /// `span` is how long the work takes undisturbed.
    pub(super) fn new(wanted: usize, span: Duration) -> Self {
        Self { random: fastrand::Rng::with_seed(SEED), span, wanted, hits: 0, misses: 0 }
    }

    pub(super) fn wants_more(&self) -> bool {
        let Self { wanted, hits, misses, .. } = *self;
        assert!(misses <= FIRST_MISSES + wanted, "{hits} kills interrupted work, and {misses} not");
        hits < wanted
    }

    pub(super) fn await_moment(&mut self) {
        thread::sleep(self.span.mul_f64(self.random.f64()));
    }

    /// The span follows the machine's load, so that about seven kills in ten hit, and the others
    /// come only just too late: no part of the work is out of reach.
    pub(super) fn count(&mut self, has_interrupted: bool) {
        let (count, change) =
            if has_interrupted { (&mut self.hits, 1.1) } else { (&mut self.misses, 0.8) };
        *count += 1;
        self.span = self.span.mul_f64(change);
    }
}
