//! An erasure that is under way. It is written down before anything goes, and each step can be
//! repeated, so whoever comes next finishes one that was cut short.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::Unwanted;
use wakeline_model::SessionId;
use wakeline_store::{Entry, Store, Tombstone};

use super::census::Census;
use super::inventory::{Inventory, KEPT, UNCLAIMED};
use super::shift::Shift;
use crate::checkpoints::Checkpoints;
use crate::config::Settings;
use crate::deeds::Deed;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) deed: Deed,
    /// `None` once they are gone. Their names are part of what is erased.
    pub(super) targets: Option<Targets>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Targets {
    pub(super) user: Option<Tombstone>,
    pub(super) sessions: Vec<SessionId>,
    /// Those of the sessions that were made here.
    pub(super) runs: Vec<SessionId>,
}

#[derive(Serialize, Deserialize)]
struct Pending(Option<Order>);

impl Order {
    pub(super) fn pending(store: &dyn Store) -> Result<Option<Self>> {
        Ok(store.entry::<Pending>(Pending::NAME)?.and_then(|pending| pending.0))
    }

    /// Carries out the pending one, if there is any, and returns its subject.
    pub(super) fn resume(shift: &mut Shift<'_>, settings: &Settings) -> Result<Option<String>> {
        let Some(order) = Self::pending(shift.store.as_ref())? else { return Ok(None) };
        order.carry_out(shift, settings).map(|_| Some(order.deed.subject))
    }

    /// Returns how many checkpoints went.
    pub(super) fn give(&self, shift: &mut Shift<'_>, settings: &Settings) -> Result<usize> {
        shift.store.enter(&Pending(Some(self.clone())))?;
        self.carry_out(shift, settings)
    }

    fn carry_out(&self, shift: &mut Shift<'_>, settings: &Settings) -> Result<usize> {
        let Self { deed, targets } = self;
        let mut steps = || -> Result<usize> {
            let removed = targets.as_ref().map(|it| it.remove(deed, shift, settings));
            let checkpoints = removed.transpose()?.unwrap_or_default();
            deed.record(shift.store.as_mut())?;
            shift.store.enter(&Pending(Some(Self { deed: deed.clone(), targets: None })))?;
            scrub(shift)?;
            shift.store.enter(&Pending(None))?;
            Ok(checkpoints)
        };
        steps().context("an erasure is not complete; `wakeline prune` completes it")
    }
}

impl Targets {
    /// Returns how many checkpoints went.
    fn remove(&self, deed: &Deed, shift: &mut Shift<'_>, settings: &Settings) -> Result<usize> {
        if let Some(user) = self.user {
            shift.store.bury(&[user])?;
        }
        for session in &self.sessions {
            let observations = shift.store.observations(&deed.project, session)?;
            shift.bury(&deed.project, session, &observations, deed.at)?;
        }
        shift.store.remove_sessions(&deed.project, &self.sessions)?;
        match Checkpoints::open_if_any(shift.home, settings)? {
            Some(checkpoints) => Ok(checkpoints.vault().discard(&series_of(&self.runs))?),
            None => Ok(0),
        }
    }
}

impl Entry for Pending {
    const REGISTER: &str = super::REGISTER;

    fn name(&self) -> String {
        Self::NAME.to_owned()
    }
}

impl Pending {
    const NAME: &str = "erasure";
}

pub(super) fn series_of(runs: &[SessionId]) -> Unwanted<'_> {
    Unwanted { series: runs.iter().map(SessionId::as_str).collect(), beyond_last: None }
}

/// Removes the content that no session holds, and every trace of what is gone.
fn scrub(shift: &mut Shift<'_>) -> Result<()> {
    let began_at = shift.announce_sweep()?;
    let store = shift.store.as_ref();
    let (census, mut inventory) =
        (Census::take(shift.home, store, began_at)?, Inventory::take(store)?);
    for member in &census.members {
        shift.go_on()?;
        inventory.claim(store, member, KEPT)?;
    }
    for member in &census.latecomers(store)? {
        inventory.claim(store, member, KEPT)?;
    }
    shift.sweep(&inventory, UNCLAIMED, began_at)?;
    Ok(shift.store.scrub()?)
}
