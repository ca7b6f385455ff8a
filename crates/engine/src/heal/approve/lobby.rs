//! Where a held reply stays if its agent tires of waiting. When the agent sends the same request
//! again, neither the model nor the person is asked twice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::request::Parts;
use parking_lot::Mutex;
use tokio::sync::SetOnce;
use wakeline_heal::approve::{Doubt, Ruling};
use wakeline_model::NameOrigin;

use super::kept::Kept;
use crate::heal::Call;

const MOST_HELD: usize = 256;
/// How long a ruling is kept for an agent that is between two tries.
const KEPT_FOR: Duration = Duration::from_secs(300);
/// Those that tell two clients apart whose sessions have no name.
const CREDENTIALS: [&str; 4] = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];

#[derive(Default)]
pub(super) struct Lobby(Mutex<Vec<(blake3::Hash, Arc<Held>)>>);

/// With when it was made.
pub(super) type Pending = Arc<SetOnce<(Ruling, Instant)>>;

pub(super) struct Held {
    pub(super) kept: Kept,
    pub(super) doubts: Vec<Doubt>,
    pub(super) ruling: Pending,
    pub(super) earlier_denials: u8,
}

impl Lobby {
    pub(super) fn enter(&self, call: &Call, head: &Parts, held: Held) -> Arc<Held> {
        let (held, mut all) = (Arc::new(held), self.0.lock());
        if all.len() == MOST_HELD {
            all.remove(0);
        }
        all.push((mark(call, head), Arc::clone(&held)));
        held
    }

    /// Only a reply that nobody waits for: one approval must not let a call run twice.
    pub(super) fn rejoin(&self, call: &Call, head: &Parts) -> Option<Arc<Held>> {
        let mut all = self.0.lock();
        all.retain(|(_, held)| held.ruling.get().is_none_or(|(_, at)| at.elapsed() < KEPT_FOR));
        let mut deserted = all.iter().filter(|(_, held)| Arc::strong_count(held) == 1).peekable();
        let wanted = deserted.peek().map(|_| mark(call, head))?;
        deserted.find(|(mark, _)| *mark == wanted).map(|(_, held)| Arc::clone(held))
    }

    /// If this is dropped, the reply stays.
    pub(super) async fn wait(&self, held: &Arc<Held>) -> Ruling {
        let (ruling, _) = held.ruling.wait().await;
        self.0.lock().retain(|(_, other)| !Arc::ptr_eq(other, held));
        ruling.clone()
    }
}

fn mark(call: &Call, head: &Parts) -> blake3::Hash {
    let session = call.subject.name.as_ref().filter(|name| name.origin != NameOrigin::Trace);
    let credentials = CREDENTIALS.map(|name| head.headers.get(name).map(|it| it.as_bytes()));
    let asker = format!("{session:?} {credentials:?} {}\n", call.url);
    blake3::Hasher::new().update(asker.as_bytes()).update(&call.body).finalize()
}
