//! Which thread a line first belonged to. A fork begins with a copy of its parent's log, the
//! parent's own `session_meta` included, and may give the copy new times.

use serde_json::Value;

use crate::json::Read;

/// Every line is held against all of them. An older ancestor is read as a thread of its own.
const MOST_THREADS: usize = 256;

pub(super) struct Descent {
    /// This thread, the one that it was forked from, and so on.
    threads: Vec<String>,
    /// The ordinal of a sub-agent's first line that is no copy.
    own_from: Option<u64>,
    /// When the current turn began, as its id tells.
    turn: Option<String>,
}

impl Descent {
    pub(super) fn of(id: &str, meta: &Value) -> Self {
        Self {
            threads: [id.to_owned()].into_iter().chain(meta["forked_from_id"].string()).collect(),
            own_from: meta["subagent_history_start_ordinal"].count(),
            turn: None,
        }
    }

    /// Returns whether `meta` is of this thread or of an ancestor.
    pub(super) fn learn(&mut self, id: &str, meta: &Value) -> bool {
        let is_known = self.threads.iter().any(|thread| thread == id);
        if self.threads.len() < MOST_THREADS
            && self.threads.last().is_some_and(|oldest| oldest == id)
        {
            self.threads.extend(meta["forked_from_id"].string());
        }
        is_known
    }

    pub(super) fn begin_turn(&mut self, id: &Value) {
        self.turn = id.text().and_then(minted_at).map(str::to_owned).or(self.turn.take());
    }

    /// The latest thread that existed when the turn began. Where ids do not tell, the oldest.
    pub(super) fn owner(&self) -> &str {
        let existed = |thread: &&String| {
            minted_at(thread).zip(self.turn.as_deref()).is_some_and(|(thread, turn)| thread <= turn)
        };
        self.threads.iter().find(existed).or(self.threads.last()).map_or("", String::as_str)
    }

    /// Whether the line is known to be a copy.
    pub(super) fn is_copy(&self, ordinal: Option<u64>) -> bool {
        match ordinal.zip(self.own_from) {
            Some((ordinal, own_from)) => ordinal < own_from,
            None => self.turn.is_some() && !self.is_in_own_turn(),
        }
    }

    pub(super) fn is_forks_own_turn(&self) -> bool {
        self.threads.len() > 1 && self.is_in_own_turn()
    }

    fn is_in_own_turn(&self) -> bool {
        self.threads.first().is_some_and(|own| own == self.owner())
    }
}

/// The digits of a version 7 UUID that are its time, which sort as times do.
fn minted_at(id: &str) -> Option<&str> {
    id.get(..13).filter(|_| id.len() == 36 && id.get(13..15) == Some("-7"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_so_many_ancestors_are_kept() {
        let meta = |thread: usize| json!({"forked_from_id": (thread + 1).to_string()});
        let mut descent = Descent::of("0", &meta(0));
        let known = (0..2 * MOST_THREADS).filter(|it| descent.learn(&it.to_string(), &meta(*it)));
        assert_eq!(known.count(), MOST_THREADS);
    }
}
