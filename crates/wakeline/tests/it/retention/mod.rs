//! Pruning, erasure, backups and sampling.

mod automatic;
mod backup;
mod checkpoints;
mod erasure;
mod pruning;
mod reading;
mod sampling;
mod soak;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{User, column};

const MEBIBYTE: u64 = 1 << 20;

/// Words that begin with `seed`, and take a little over `bytes` once they are compressed.
pub(crate) fn noise(seed: &str, bytes: usize) -> String {
    let word = |index: usize| {
        let mut hasher = DefaultHasher::new();
        (seed, index).hash(&mut hasher);
        format!(" {:016x}", hasher.finish())
    };
    format!("<{seed}>{}", String::from_iter((0..bytes / 8).map(word)))
}

pub(crate) fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// A call to `gpt-4o` under the rules that all sessions share, and the session's end.
pub(crate) fn finished_call(session: &str, at: Timestamp, prompt: &str) -> [Value; 2] {
    let call = json!({
        "type": "model_call", "id": "call", "session_id": session, "time": at, "model": "gpt-4o",
        "usage": {"input_tokens": 1_000, "output_tokens": 100},
        "system": "Follow the house rules.", "messages": [{"role": "user", "content": prompt}],
        "output": format!("Answer to {session}."),
    });
    [call, end(session, at)]
}

fn end(session: &str, at: Timestamp) -> Value {
    json!({"type": "session_end", "session_id": session, "time": at, "status": "succeeded"})
}

impl User {
    /// A session of this age, with about this much content of its own.
    pub(crate) fn has_session(&self, name: &str, days: i64, bytes: usize) {
        self.report(name, "coder", &finished_call(name, days_ago(days), &noise(name, bytes)));
    }

    /// The latest first.
    pub(crate) fn session_ids(&self) -> Value {
        column(&self.json(&["sessions", "--limit", "0"]), "id")
    }

    /// Whether the [`noise`] of this seed is stored whole, and not only as a title.
    pub(crate) fn still_has(&self, seed: &str) -> bool {
        self.records().contains(&noise(seed, 256))
    }

    /// Of the files in the data folder itself.
    fn bytes_on_disk(&self) -> u64 {
        let entries = fs::read_dir(self.sandbox.wakeline_home()).unwrap().flatten();
        let files = entries.filter_map(|entry| entry.metadata().ok()).filter(|it| it.is_file());
        files.map(|file| file.len()).sum()
    }
}
