//! What a store holds for good beside its observations.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use wakeline_store::alerts::{RaisedAlert, Raising};
use wakeline_store::{Case, InterruptionFilter, RawEntry, SqliteStore, Store};

use super::ledger;
use crate::access;
use crate::forward::{self, team};

/// These hold positions in one store's order of arrival, or its own state.
const OWN_BOOKMARKS: [&str; 2] = [forward::QUEUES, ledger::PREFIX];
const OWN_REGISTERS: [&str; 2] = [team::QUEUES, crate::retention::REGISTER];
const TOMBSTONES_AT_ONCE: usize = 10_000;

/// Those that the target lacks. A token that was revoked in either store is then so in the target.
pub(super) fn copy_entries(source: &dyn Store, target: &mut dyn Store) -> Result<()> {
    let name = |entry: &RawEntry| (entry.register.clone(), entry.name.clone());
    let there: HashSet<_> = target.raw_entries(None, None)?.iter().map(name).collect();
    let mut entries = source.raw_entries(None, None)?;
    entries.retain(|it| !OWN_REGISTERS.contains(&&*it.register) && !there.contains(&name(it)));
    target.put_entries(&entries)?;
    access::copy_revocations(source, target)
}

/// Those that the target lacks.
pub(super) fn bookmarks(source: &dyn Store, target: &dyn Store) -> Result<Vec<(String, String)>> {
    let there: HashMap<_, _> = target.bookmarks("")?.into_iter().collect();
    let is_own = |name: &str| OWN_BOOKMARKS.iter().any(|prefix| name.starts_with(prefix));
    let mut bookmarks = source.bookmarks("")?;
    bookmarks.retain(|(name, _)| !is_own(name) && !there.contains_key(name));
    Ok(bookmarks)
}

pub(super) fn copy_resolutions(source: &mut dyn Store, target: &mut dyn Store) -> Result<()> {
    source.weigh_costs()?;
    for project in source.projects()? {
        let resolved = InterruptionFilter { project, is_open: Some(false), ..Default::default() };
        let there = target.cases(&resolved)?.into_iter().map(|case| case.interruption.id);
        let there: HashSet<_> = there.collect();
        for Case { interruption, resolution, .. } in source.cases(&resolved)? {
            if !there.contains(&interruption.id) {
                target.resolve(&resolved.project, &[&interruption], resolution.as_ref())?;
            }
        }
    }
    Ok(())
}

pub(super) fn copy_tombstones(source: &dyn Store, target: &mut dyn Store) -> Result<()> {
    let mut after = None;
    loop {
        let tombstones = source.tombstones_after(after, TOMBSTONES_AT_ONCE)?;
        let Some(last) = tombstones.last() else { return Ok(()) };
        after = Some(last.mark);
        target.bury(&tombstones)?;
    }
}

pub(super) fn copy_alerts(source: &SqliteStore, target: &mut dyn Store) -> Result<()> {
    let there = target.alerts(false, None)?.into_iter();
    let there: HashMap<_, _> =
        there.map(|it| ((it.destination_name, it.body), it.delivered_at)).collect();
    for alert in source.raised_alerts()? {
        let Raising { id, destination, destination_name, body, .. } = &alert.raising;
        let delivered_there = there.get(&(destination_name.clone(), body.clone()));
        if delivered_there.is_none() {
            raise(&alert, target)?;
        }
        if let (Some(at), None | Some(None)) = (alert.delivered_at, delivered_there) {
            target.note_delivery(*destination, id, at)?;
        }
    }
    Ok(())
}

/// Once for each of its sessions, which adds them to one alert.
fn raise(alert: &RaisedAlert, target: &mut dyn Store) -> Result<()> {
    let RaisedAlert { raising, sessions, error, delivered_at } = alert;
    // A worker must not send it before its delivery is noted.
    let not_before = if delivered_at.is_some() { Timestamp::MAX } else { raising.not_before };
    let sessions = [None].into_iter().chain(sessions.iter().cloned().map(Some));
    let repeats = sessions.map(|session| Raising { session, not_before, ..raising.clone() });
    target.raise(&Vec::from_iter(repeats))?;
    if let Some(error) = error {
        target.note_failure(raising.destination, &raising.id, error, None)?;
    }
    Ok(())
}
