//! Which conversations a data set has already. It keeps eight bytes for each reply, and no text.

use std::collections::HashSet;

use wakeline_decode::dataset::Conversation;

#[derive(Default)]
pub(super) struct Repeats(HashSet<u64>);

impl Repeats {
    /// Rules out every conversation that is only the start of this one.
    pub(super) fn foresee(&mut self, conversation: &Conversation) {
        let mut fingerprints = conversation.fingerprints();
        fingerprints.pop();
        self.0.extend(fingerprints);
    }

    /// It is not new the next time.
    pub(super) fn is_new(&mut self, conversation: &Conversation) -> bool {
        conversation.fingerprints().pop().is_some_and(|whole| self.0.insert(whole))
    }
}
