//! What checkpoints have seen of the files, which says more than a tool's words do.

use std::collections::VecDeque;

use jiff::Timestamp;
use wakeline_model::{FileSigns, Mark};

const REMEMBERED_STATES: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Workspace {
    states: VecDeque<Mark>,
    /// When files last got content that they had not lately had.
    pub(super) advanced_at: Option<Timestamp>,
}

impl Workspace {
    pub(super) fn see(&mut self, change: FileSigns) {
        if !self.states.contains(&change.state) {
            self.advanced_at = Some(change.at);
            self.states.truncate(REMEMBERED_STATES - 1);
            self.states.push_front(change.state);
        }
    }
}
