//! One round in memory: what it has read, and what it has changed. A changed row has its version.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use wakeline_model::{Observation, Project, SessionId};

use super::edits::Edits;
use super::journal::Writes;
use crate::clickhouse::database::Database;
use crate::clickhouse::novelty::Keys;
use crate::clickhouse::rows::{
    InterruptionRow, LinkRow, NameRow, ObservationRow, SessionRow, SpellRow, State, StepRow,
};
use crate::clickhouse::sessions::Sessions;
use crate::fold::{Folder, Seq};
use crate::{Result, SessionKey, StoreError};

pub(in crate::clickhouse) struct Round<'a> {
    /// As it will be after this round.
    pub(in crate::clickhouse) state: State,
    pub(super) database: &'a Database,
    /// No session from this one on has anything stored.
    pub(super) first_new: i64,
    pub(super) sessions: Sessions,
    /// Those that readers must look at again.
    pub(super) touched: BTreeSet<i64>,
    /// Those that must be folded again.
    pub(super) stale: BTreeSet<i64>,
    pub(super) names: HashMap<(Project, SessionId), NameRow>,
    pub(super) links: HashMap<i64, Vec<LinkRow>>,
    pub(super) keys: Keys,
    /// The bodies of the arrivals, until they are filed.
    pub(super) unfiled: HashMap<Seq, Vec<u8>>,
    pub(super) filed: BTreeMap<(i64, Seq), ObservationRow>,
    /// Those of the session that is being folded again.
    pub(super) refolding: HashMap<Seq, Observation>,
    pub(super) steps: Edits<StepRow>,
    pub(super) interruptions: Edits<InterruptionRow>,
    pub(super) spells: Edits<SpellRow>,
}

pub(super) struct Arrival {
    pub(super) seq: Seq,
    pub(super) observation: Observation,
    pub(super) body: Vec<u8>,
}

impl<'a> Round<'a> {
    pub(super) fn after(last: State, database: &'a Database) -> Self {
        Self {
            state: State { version: last.version + 1, ..last },
            database,
            first_new: last.last_session + 1,
            sessions: Sessions::default(),
            touched: BTreeSet::new(),
            stale: BTreeSet::new(),
            names: HashMap::new(),
            links: HashMap::new(),
            keys: Keys::new(),
            unfiled: HashMap::new(),
            filed: BTreeMap::new(),
            refolding: HashMap::new(),
            steps: Edits::default(),
            interruptions: Edits::default(),
            spells: Edits::default(),
        }
    }

    pub(super) fn touch(&mut self, sessions: impl IntoIterator<Item = i64>) {
        self.touched.extend(sessions);
    }

    /// `keys` say where any earlier revisions of the arrivals are.
    pub(super) fn fold(
        &mut self,
        folder: &mut Folder,
        mut arrivals: Vec<Arrival>,
        keys: Keys,
    ) -> Result<()> {
        self.keys = keys;
        self.unfiled.extend(arrivals.iter_mut().map(|it| (it.seq, std::mem::take(&mut it.body))));
        self.fetch_directory(arrivals.iter().map(|arrival| &arrival.observation))?;
        folder.fold(self, &Vec::from_iter(arrivals.iter().map(|it| (it.seq, &it.observation))))
    }

    /// The session that `key` is now part of.
    pub(super) fn heir(&self, key: i64) -> Result<&SessionRow> {
        self.sessions.heir(key).ok_or_else(|| missing(key))
    }

    /// The key of that.
    pub(super) fn current(&self, key: i64) -> Result<SessionKey> {
        Ok(SessionKey(self.heir(key)?.key))
    }

    pub(super) fn change(&mut self, SessionKey(key): SessionKey) -> Result<&mut SessionRow> {
        self.touched.insert(key);
        self.sessions.0.get_mut(&key).ok_or_else(|| missing(key))
    }

    pub(super) fn unfile(&mut self, session: i64, seq: Seq) {
        let version = self.state.version;
        let tombstone =
            ObservationRow { session, seq, version, is_gone: true, ..Default::default() };
        self.filed.insert((session, seq), tombstone);
    }

    pub(super) fn close(mut self) -> Result<Writes> {
        let (database, first_new, version) = (self.database, self.first_new, self.state.version);
        let interruptions = self.interruptions.settle(database, first_new, version)?;
        let spells = self.spells.settle(database, first_new, version)?;
        if !spells.is_empty() {
            self.state.spelled = version;
        }
        self.touched.extend(interruptions.iter().map(|row| row.session));
        self.sessions.load(database, self.touched.iter().copied())?;
        let mut sessions = Vec::new();
        for row in self.touched.iter().filter_map(|key| self.sessions.0.remove(key)) {
            self.state.stamp += 1;
            sessions.push(SessionRow { stamp: self.state.stamp, version, ..row });
        }
        Ok(Writes {
            observations: self.filed.into_values().collect(),
            keys: self.keys.into_values().filter(|row| row.version == version).collect(),
            links: self
                .links
                .into_values()
                .flatten()
                .filter(|row| row.version == version)
                .collect(),
            steps: self.steps.settle(database, first_new, version)?,
            interruptions,
            spells,
            sessions,
            names: self.names.into_values().filter(|row| row.version == version).collect(),
            state: self.state,
        })
    }
}

fn missing(session: i64) -> StoreError {
    StoreError::Damaged(format!("session {session} has no row"))
}
