//! A stream of events for what any process stores.

use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use hashlink::LruCache;
use jiff::Timestamp;
use serde_json::Value;
use wakeline_decode::events::encode;
use wakeline_model::{Session, SessionId, SessionStatus};
use wakeline_store::{Cursor, SessionFilter};

use super::history::History;
use crate::read::Reader;

/// Of any other session, the next prompt is written whole.
const LIVE_SESSIONS: usize = 256;
const REMEMBERED_EVENTS: usize = 16 * 1024;

/// Where a stream begins.
#[derive(Debug, Clone, Copy)]
pub enum Start {
    After(Cursor),
    Now,
}

pub struct EventFeed {
    reader: Reader,
    filter: SessionFilter,
    /// If there are any, only these sessions. They need not exist yet.
    names: Vec<SessionId>,
    cursor: Cursor,
    histories: LruCache<SessionId, History>,
    sent: Sent,
}

/// A digest of what was last said of each thing, as one change can give several events.
struct Sent {
    hasher: RandomState,
    events: LruCache<u64, u64>,
}

impl EventFeed {
    /// How long to wait between polls.
    pub const INTERVAL: Duration = Duration::from_millis(100);

    pub fn open(
        reader: Reader,
        names: Vec<SessionId>,
        filter: SessionFilter,
        start: Start,
    ) -> Result<Self> {
        let end = reader.store.head()?;
        let cursor = if let Start::After(cursor) = start { cursor } else { end };
        ensure!(
            cursor <= end,
            "the cursor {} is not of this store, which stands at {}",
            cursor.0,
            end.0
        );
        let sent = Sent { hasher: RandomState::new(), events: LruCache::new(REMEMBERED_EVENTS) };
        Ok(Self { reader, filter, names, cursor, histories: LruCache::new(LIVE_SESSIONS), sent })
    }

    /// Writes what has changed since the last poll. Each event has a `cursor`, from which a stream
    /// that broke off right after it misses nothing.
    pub fn poll(&mut self, write: &mut dyn FnMut(Value) -> Result<()>) -> Result<()> {
        let (after, upto) = (self.cursor, self.reader.store.head()?);
        // A rebuild sets the head back for a while.
        if upto <= after {
            return Ok(());
        }
        let sessions = self.reader.store.changed_after(&self.reader.project, after)?;
        let mut write = |mut event: Value, cursor: Cursor| {
            event["cursor"] = cursor.0.to_string().into();
            write(event)
        };
        let mut held = None;
        for session in self.wanted(sessions)? {
            let mut pass_on = |event| held.replace(event).map_or(Ok(()), |it| write(it, after));
            self.tell_of(&session, upto, &mut pass_on)?;
        }
        held.map_or(Ok(()), |last| write(last, upto))?;
        self.cursor = upto;
        Ok(())
    }

    fn wanted(&self, changed: Vec<Session>) -> Result<Vec<Session>> {
        let mut wanted = Vec::new();
        for session in changed {
            let own = [session.id.clone()];
            for name in if self.names.is_empty() { &own[..] } else { &self.names } {
                let (name, now) = (Some(name.clone()), Timestamp::now());
                let filter =
                    SessionFilter { session: name, now, ..self.reader.scoped(&self.filter) };
                if self.reader.store.sessions(&filter)?.iter().any(|it| it.id == session.id) {
                    wanted.push(session);
                    break;
                }
            }
        }
        Ok(wanted)
    }

    fn tell_of(
        &mut self,
        session: &Session,
        upto: Cursor,
        write: &mut dyn FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        let Self { reader, histories, sent, .. } = self;
        let changed =
            reader.store.changed_steps(&reader.project, &session.id, self.cursor..upto)?;
        let steps = reader.steps(&session.id)?;
        // A run's session takes the agent's name for it with the first call.
        if steps.is_empty() && session.verdict == Some(SessionStatus::Running) {
            return Ok(());
        }
        let mut write = |event| if sent.is_news(&event) { write(event) } else { Ok(()) };
        write(encode::opening(session))?;
        let contents = reader.contents();
        let mut history = histories.remove(&session.id).unwrap_or_default();
        for step in steps.iter().filter(|step| changed.contains(&step.id)) {
            reader
                .events_of(&contents, &session.id, step, &mut history)?
                .into_iter()
                .try_for_each(&mut write)?;
        }
        histories.insert(session.id.clone(), history);
        encode::ending(session).into_iter().chain(encode::marks(session)).try_for_each(write)
    }
}

impl Sent {
    fn is_news(&mut self, event: &Value) -> bool {
        let subject_of =
            |id: &Value| self.hasher.hash_one([&event["session_id"], &event["type"], id]);
        // A new alias is news only if something was sent under it.
        let mut gist = event.clone();
        if let Some(Value::Array(aliases)) = gist.pointer_mut("/wakeline/aliases") {
            aliases.retain(|alias| self.events.contains_key(&subject_of(alias)));
        }
        let (subject, said) = (subject_of(&event["id"]), self.hasher.hash_one(gist));
        self.events.insert(subject, said) != Some(said)
    }
}

impl Default for Start {
    fn default() -> Self {
        Self::After(Cursor::default())
    }
}

impl FromStr for Start {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "now" {
            return Ok(Self::Now);
        }
        text.parse()
            .map(Cursor)
            .map(Self::After)
            .map_err(|_| "expected the `cursor` of an event, or `now`")
    }
}
