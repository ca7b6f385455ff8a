//! Erases a session, or all of a user's, for good.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;
use wakeline_model::{Session, SessionId};
use wakeline_store::{SessionFilter, Store, Tombstone};

use super::census::{is_held, own_runs};
use super::order::{Order, Targets, series_of};
use super::shift::Shift;
use crate::Home;
use crate::checkpoints::Checkpoints;
use crate::config::Settings;
use crate::deeds::{Deed, DeedKind};
use crate::read::catalogue::Missing;

#[derive(Debug, Clone)]
pub enum Whose {
    /// By any of its names.
    Session(SessionId),
    User(String),
}

/// What was erased, or would be.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Erasure {
    /// With their replays, which are copies of them.
    pub sessions: Vec<SessionId>,
    /// Those of them that were pinned.
    pub pinned: Vec<SessionId>,
    /// Other sessions that began with a copy of their history, and keep it.
    pub forks: Vec<SessionId>,
    pub checkpoints: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("session {0} is still being recorded by `wakeline run`; stop that first")]
pub struct StillRunning(SessionId);

pub fn preview_erasure(home: &Home, settings: &Settings, whose: &Whose) -> Result<Erasure> {
    let (mut erasure, runs) = find(home, home.open_store()?.as_ref(), whose)?;
    if let Some(checkpoints) = Checkpoints::open_if_any(home, settings)? {
        erasure.checkpoints = checkpoints.vault().count(&series_of(&runs))?;
    }
    Ok(erasure)
}

/// In the home's project. Other writers wait while the store's file is written anew.
pub fn erase(
    home: &Home,
    settings: &Settings,
    whose: &Whose,
    by: Option<String>,
) -> Result<Erasure> {
    let (mut shift, project) = (Shift::begin(home, &|| true)?, home.project());
    Order::resume(&mut shift, settings)?;
    let (erasure, runs) = find(home, shift.store.as_ref(), whose)?;
    let deed = Deed::new(project, by, DeedKind::Erasure, subject(whose, &erasure));
    let user = match whose {
        Whose::User(user) => Some(Tombstone::of_user(project, user, deed.at)),
        Whose::Session(_) => None,
    };
    let targets = Some(Targets { user, sessions: erasure.sessions.clone(), runs });
    let checkpoints = Order { deed, targets }.give(&mut shift, settings)?;
    Ok(Erasure { checkpoints, ..erasure })
}

/// Finishes one that was cut short, if there is any, and returns what it was of.
pub fn finish_erasure(home: &Home, settings: &Settings) -> Result<Option<String>> {
    if Order::pending(home.open_store()?.as_ref())?.is_none() {
        return Ok(None);
    }
    Order::resume(&mut Shift::begin(home, &|| true)?, settings)
}

/// With the runs of its sessions that were made here.
fn find(home: &Home, store: &dyn Store, whose: &Whose) -> Result<(Erasure, Vec<SessionId>)> {
    let all = SessionFilter { project: home.project().clone(), ..SessionFilter::default() };
    let mut found = store.sessions(&whose.narrow(all.clone()))?;
    ensure!(!found.is_empty(), whose.missing());
    let (mut others, mut names) = (store.sessions(&all)?, BTreeSet::new());
    let (mut sessions, mut pinned, mut runs) = (Vec::new(), Vec::new(), Vec::new());
    while !found.is_empty() {
        for session in found {
            let own = own_runs(&store.observations(home.project(), &session.id)?);
            ensure!(!is_held(home, &own), StillRunning(session.id));
            runs.extend(own);
            names.extend(store.names(home.project(), &session.id)?);
            pinned.extend(session.pinned.then(|| session.id.clone()));
            sessions.push(session.id);
        }
        others.retain(|other| !names.contains(&other.id));
        let is_replay = |it: &mut Session| is_among(it.labels.replay_of.as_ref(), &names);
        found = others.extract_if(.., is_replay).collect();
    }
    let forks = others.into_iter().filter(|it| is_among(it.forked_from.as_ref(), &names));
    let forks = forks.map(|fork| fork.id).collect();
    Ok((Erasure { sessions, pinned, forks, checkpoints: 0 }, runs))
}

impl Whose {
    fn narrow(&self, filter: SessionFilter) -> SessionFilter {
        match self {
            Self::Session(name) => SessionFilter { session: Some(name.clone()), ..filter },
            Self::User(name) => SessionFilter { user: Some(name.clone()), ..filter },
        }
    }

    fn missing(&self) -> Missing {
        Missing(match self {
            Self::Session(name) => format!("there is no session `{name}`"),
            Self::User(name) => format!("no session is of the user `{name}`"),
        })
    }
}

fn is_among(name: Option<&SessionId>, names: &BTreeSet<SessionId>) -> bool {
    name.is_some_and(|name| names.contains(name))
}

/// A user's name is part of what is erased.
fn subject(whose: &Whose, erasure: &Erasure) -> String {
    match (whose, erasure.sessions.as_slice()) {
        (Whose::Session(_), [session, ..]) => format!("session {session}"),
        (_, [_]) => "a user, with 1 session".to_owned(),
        (_, sessions) => format!("a user, with {} sessions", sessions.len()),
    }
}
