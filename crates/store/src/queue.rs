//! What waits for the worker, in a store that has one.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

/// A worker that leaves a batch waiting for this long does not keep up.
const LONG_WAIT: SignedDuration = SignedDuration::from_secs(30);

/// Its JSON is a public interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Queue {
    /// They are stored, and no reader sees them yet.
    pub batches: u64,
    pub oldest_at: Option<Timestamp>,
    /// Batches that the worker could not fold. It tries them again when it starts.
    pub set_aside: u64,
    pub has_worker: bool,
}

impl Queue {
    /// What a reader has to know, if anything.
    pub fn trouble(&self) -> Option<String> {
        let unfolded =
            format!("batches that the worker cannot fold: {}; upgrade it", self.set_aside);
        self.delay().or((self.set_aside > 0).then_some(unfolded))
    }

    fn delay(&self) -> Option<String> {
        let waited = Timestamp::now().duration_since(self.oldest_at?);
        let waiting = format!("batches that are stored and not shown yet: {}", self.batches);
        match (self.has_worker, waited.as_secs()) {
            (false, _) => Some(format!("{waiting}; start one `wakeline serve --worker`")),
            (true, behind) => {
                (waited > LONG_WAIT).then(|| format!("{waiting}; the worker is {behind} s behind"))
            }
        }
    }
}
