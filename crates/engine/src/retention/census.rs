//! The sessions of all projects, as far as retention has to know them.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wakeline_model::{Event, NameOrigin, Observation, Project, Session, SessionId, Source};
use wakeline_store::{Cursor, Stamp, Store};

use crate::{Home, forward, holder};

const SESSIONS_AT_ONCE: usize = 256;
/// A run on another machine may die unseen, and a sender's clock may be years ahead.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_hours(24);

pub(super) struct Census {
    /// The one that was seen longest ago first.
    pub(super) members: Vec<Member>,
    /// All up to here is counted.
    head: Cursor,
}

pub(super) struct Member {
    pub(super) project: Project,
    pub(super) id: SessionId,
    pub(super) last_seen_at: Timestamp,
    pub(super) pruned_until: Option<Timestamp>,
    pub(super) protection: Option<Protection>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Protection {
    Live,
    Pinned,
    Unforwarded,
}

/// How many sessions may not be pruned, by the reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Spared {
    pub live: u64,
    pub pinned: u64,
    pub unforwarded: u64,
}

impl Census {
    pub(super) fn take(home: &Home, store: &dyn Store, now: Timestamp) -> Result<Self> {
        let (head, mut members) = (store.head()?, Vec::new());
        for project in store.projects()? {
            members.extend(members_of(home, store, &project, now)?);
        }
        members.sort_by_key(|member| member.last_seen_at);
        Ok(Self { members, head })
    }

    /// The sessions that have changed since it was taken, or are new.
    pub(super) fn latecomers(&self, store: &dyn Store) -> Result<Vec<Member>> {
        let mut late = Vec::new();
        for project in store.projects()? {
            let changed = store.changed_after(&project, self.head)?.into_iter();
            late.extend(changed.map(|it| Member::new(&project, it, Some(Protection::Live))));
        }
        Ok(late)
    }

    pub(super) fn spared(&self) -> Spared {
        let count =
            |why| self.members.iter().filter(|it| it.protection == Some(why)).count() as u64;
        Spared {
            live: count(Protection::Live),
            pinned: count(Protection::Pinned),
            unforwarded: count(Protection::Unforwarded),
        }
    }
}

impl Member {
    pub(super) fn can_be_pruned(&self) -> bool {
        self.pruned_until < Some(self.last_seen_at) && self.protection.is_none()
    }

    fn new(project: &Project, session: Session, protection: Option<Protection>) -> Self {
        let Session { id, last_seen_at, pruned_until, .. } = session;
        Self { project: project.clone(), id, last_seen_at, pruned_until, protection }
    }
}

/// Whether a `run` on this machine is still recording it.
pub(super) fn is_held(home: &Home, names: &[SessionId]) -> bool {
    holder::folders(home).any(|(run, folder)| names.contains(&run) && holder::is_held(&folder))
}

/// The runs of the session that were made on this machine, whose names are those of their series of
/// checkpoints. A sender can give a session any name.
pub(super) fn own_runs(observations: &[Observation]) -> Vec<SessionId> {
    let starts = observations.iter().filter(|it| {
        matches!(it.event, Event::RunStarted(_))
            && it.source == Source::Run
            && it.forwarded_by.is_none()
    });
    let names = starts.flat_map(|it| &it.names);
    names.filter(|name| name.origin == NameOrigin::Run).map(|name| name.id.clone()).collect()
}

/// By their touches, as that reads a few at a time.
fn members_of(
    home: &Home,
    store: &dyn Store,
    project: &Project,
    now: Timestamp,
) -> Result<Vec<Member>> {
    let unforwarded = forward::unforwarded(home, store, project)?;
    let protection = |session: &Session| -> Result<_> {
        let is_recent = now.duration_since(session.last_seen_at).abs() < LONGEST_SILENCE;
        let is_live = session.ended_at(now).is_none()
            && (is_recent || is_held(home, &store.names(project, &session.id)?));
        Ok((is_live.then_some(Protection::Live))
            .or(session.pinned.then_some(Protection::Pinned))
            .or(unforwarded.contains(&session.id).then_some(Protection::Unforwarded)))
    };
    let (mut members, mut stamp) = (BTreeMap::new(), Stamp::default());
    loop {
        let touches = store.touches_after(project, stamp, SESSIONS_AT_ONCE)?;
        let is_last = touches.len() < SESSIONS_AT_ONCE;
        for touch in touches {
            stamp = touch.stamp;
            members.remove(&touch.session);
            if let Some(session) = touch.listing.map(|listing| listing.session) {
                let protection = protection(&session)?;
                members.insert(touch.session, Member::new(project, session, protection));
            }
        }
        if is_last {
            return Ok(members.into_values().collect());
        }
    }
}
