//! What a server is owed. The observations stay in the ledger: this only says from where on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::{Labels, Project, PushLimit, Session};
use wakeline_store::{Cursor, Entry, Store};

use super::{Backlog, Server};
use crate::Home;
use crate::config::has_own_team;
use crate::forward::Reach;

pub(crate) const REGISTER: &str = "pushes";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::forward) struct Queue {
    pub(super) server: String,
    pub(super) project: Project,
    reach: Reach,
    /// The server has answered for everything up to here.
    pub(super) cursor: Cursor,
    pub(in crate::forward) used_at: Timestamp,
    /// What the server asked for binds every process.
    pub(super) not_before: Option<Timestamp>,
    /// Why the last try failed.
    pub(super) trouble: Option<String>,
    pub(super) rejected: u64,
    pub(super) rejection: Option<String>,
    /// It then counts as none.
    pub(super) is_forgotten: bool,
}

pub(in crate::forward) fn queues(store: &dyn Store, project: &Project) -> Result<Vec<Queue>> {
    let mut queues: Vec<Queue> = store.entries()?;
    queues.retain(|queue| queue.project == *project && !queue.is_forgotten);
    Ok(queues)
}

impl Server {
    /// A new one starts from now: naming a server must not send it months of history.
    pub(in crate::forward) fn queue(
        &self,
        store: &mut dyn Store,
        project: &Project,
    ) -> Result<Queue> {
        if let Some(saved) = queues(store, project)?.into_iter().find(|it| it.is_for(self)) {
            return Ok(saved);
        }
        let queue = Queue { cursor: store.head()?, ..Queue::new(self, project) };
        store.enter(&queue)?;
        Ok(queue)
    }
}

impl Queue {
    /// With all that is stored.
    pub(super) fn new(server: &Server, project: &Project) -> Self {
        Self {
            server: server.to_string(),
            project: project.clone(),
            reach: server.reach.clone(),
            cursor: Cursor::default(),
            used_at: Timestamp::now(),
            not_before: None,
            trouble: None,
            rejected: 0,
            rejection: None,
            is_forgotten: false,
        }
    }

    pub(super) fn is_for(&self, server: &Server) -> bool {
        self.server == server.to_string() && self.reach == server.reach
    }

    /// Says whether a session is for this queue. It reads each folder's settings once.
    pub(super) fn sieve(&self, home: &Home) -> impl FnMut(&Session) -> bool {
        let mut known = HashMap::<PathBuf, bool>::new();
        move |session: &Session| {
            let Labels { folder, scripted, push_limits, .. } = &session.labels;
            let has_terms = |folder: &Path| {
                *known.entry(folder.to_owned()).or_insert_with(|| has_own_team(home, folder))
            };
            let is_within =
                |top: &Path| self.reach.folder().is_some_and(|own| own.starts_with(top));
            !scripted
                && !push_limits.contains(&PushLimit::Never)
                && self.reach.covers(folder.as_deref())
                && folder_with_terms(&session.labels, has_terms).is_none_or(is_within)
        }
    }

    pub(in crate::forward) fn owed(&self, home: &Home, store: &dyn Store) -> Result<Vec<Session>> {
        let mut changed = store.changed_after(&self.project, self.cursor)?;
        changed.retain(self.sieve(home));
        Ok(changed)
    }

    pub(super) fn backlog(self, home: &Home, store: &dyn Store) -> Result<Backlog> {
        Ok(Backlog {
            waiting_sessions: self.owed(home, store)?.len(),
            folder: self.reach.folder().map(|folder| folder.display().to_string()),
            server: self.server,
            error: self.trouble,
            rejected: self.rejected,
            rejection: self.rejection,
        })
    }
}

/// The folder whose own `[team]` says how a session is pushed, even if its file is gone by now.
fn folder_with_terms(labels: &Labels, mut has_terms: impl FnMut(&Path) -> bool) -> Option<&Path> {
    let folder = Path::new(labels.folder.as_ref()?);
    if labels.push_limits.contains(&PushLimit::OnlyFromItsFolder) {
        return Some(folder);
    }
    folder.ancestors().find(|&folder| has_terms(folder))
}

impl Entry for Queue {
    const REGISTER: &str = REGISTER;

    fn name(&self) -> String {
        format!("{} {} {}", self.project, self.server, self.reach.name())
    }
}
