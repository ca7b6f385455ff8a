//! One round of pruning: sessions past their age go whole, and then content, the oldest first.

use std::collections::HashSet;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wakeline_checkpoint::Unwanted;
use wakeline_model::{
    Event, NameOrigin, Note, Observation, Project, SessionId, SessionName, Source,
};
use wakeline_store::{Batch, Footprint, Store};

use super::census::{Census, Member, Spared, own_runs};
use super::inventory::{Inventory, KEPT, Rank};
use super::limits::{Fill, Limits, horizon};
use super::shift::{Shift, Standing};
use super::{bulletin, size};
use crate::Home;
use crate::checkpoints::Checkpoints;
use crate::config::Settings;

/// Each note has its session written again, and the log must not grow by that.
const NOTES_PER_FLUSH: usize = 8;
const REMOVED_AT_ONCE: usize = 1_024;

/// What a round did, or would do. Its JSON is a public interface.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Pruned {
    pub bytes_before: u64,
    /// An estimate, in a dry run.
    pub bytes_after: u64,
    pub limit_bytes: Option<u64>,
    /// Those that lost their content, the oldest first.
    pub pruned_sessions: Vec<SessionId>,
    /// Those that went whole.
    pub removed_sessions: Vec<SessionId>,
    pub content_bytes: u64,
    pub checkpoints: usize,
    pub kept_sessions: Spared,
    /// Whether what must stay passes the limit, so that only metadata is recorded.
    pub is_full: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It reads the content only if some is due to go.
    Routine,
    Thorough,
    DryRun,
}

struct Round<'a> {
    shift: Shift<'a>,
    limits: Limits,
    mode: Mode,
    now: Timestamp,
    pruned: Pruned,
}

pub fn prune(home: &Home, settings: &Settings) -> Result<Pruned> {
    round(Shift::begin(home, &|| true)?, settings, Mode::Thorough)
}

pub fn preview_pruning(home: &Home, settings: &Settings) -> Result<Pruned> {
    round(Shift::begin(home, &|| true)?, settings, Mode::DryRun)
}

pub(super) fn round(shift: Shift<'_>, settings: &Settings, mode: Mode) -> Result<Pruned> {
    let home = shift.home;
    let (limits, now) = (settings.retention(home), Timestamp::now());
    let mut census = Census::take(home, shift.store.as_ref(), now)?;
    let pruned = Pruned {
        bytes_before: size::size(home),
        limit_bytes: limits.bytes,
        kept_sessions: census.spared(),
        ..Pruned::default()
    };
    let mut round = Round { shift, limits, mode, now, pruned };
    let series = round.remove_expired(&mut census)?;
    // At once, as no later round can tell whose they were. A failure must not keep the store full.
    let thinned = round.thin_checkpoints(settings, &series);
    round.prune_content(&census)?;
    round.settle(&census)?;
    thinned.map(|()| round.pruned)
}

impl Pruned {
    pub fn is_nothing(&self) -> bool {
        let sessions = self.pruned_sessions.len() + self.removed_sessions.len();
        sessions == 0 && self.content_bytes == 0 && self.checkpoints == 0
    }
}

impl Round<'_> {
    /// Returns their runs that were made here.
    fn remove_expired(&mut self, census: &mut Census) -> Result<Vec<SessionId>> {
        let horizon = horizon(self.limits.metadata_days, self.now);
        let is_expired = |it: &mut Member| it.protection.is_none() && it.last_seen_at < horizon;
        let mut expired = Vec::from_iter(census.members.extract_if(.., is_expired));
        expired.sort_by(|one, other| one.project.cmp(&other.project));
        let mut runs = Vec::new();
        let of_projects = expired.chunk_by(|one, other| one.project == other.project);
        for members in of_projects.flat_map(|members| members.chunks(REMOVED_AT_ONCE)) {
            // The census may be a while ago.
            let store = self.shift.store.as_ref();
            let late = names_of(store, &census.latecomers(store)?)?;
            let ids =
                members.iter().filter(|it| !late.contains(&(it.project.clone(), it.id.clone())));
            runs.extend(self.remove(&Vec::from_iter(ids))?);
        }
        Ok(runs)
    }

    /// `members` are of one project.
    fn remove(&mut self, members: &[&Member]) -> Result<Vec<SessionId>> {
        let mut runs = Vec::new();
        for Member { project, id, last_seen_at, .. } in members {
            self.shift.go_on()?;
            let observations = self.shift.store.observations(project, id)?;
            runs.extend(own_runs(&observations));
            if self.mode != Mode::DryRun {
                self.shift.bury(project, id, &observations, *last_seen_at)?;
            }
        }
        let ids = Vec::from_iter(members.iter().map(|member| member.id.clone()));
        if let Some(member) = members.first().filter(|_| self.mode != Mode::DryRun) {
            self.shift.owe_sweep()?;
            self.shift.store.remove_sessions(&member.project, &ids)?;
        }
        self.pruned.removed_sessions.extend(ids);
        Ok(runs)
    }

    fn prune_content(&mut self, census: &Census) -> Result<()> {
        let Footprint { total, index } = self.shift.store.footprint()?;
        let bytes = total + size::of_runs(self.shift.home);
        self.pruned.bytes_after = bytes;
        let excess = self.limits.bytes.map_or(0, |limit| Fill { bytes, limit }.excess());
        let candidates = Vec::from_iter(census.members.iter().filter(|it| it.can_be_pruned()));
        let horizon = horizon(self.limits.content_days, self.now);
        let too_old = candidates.partition_point(|member| member.last_seen_at < horizon);
        let is_due = too_old > 0 || (excess > 0 && !candidates.is_empty());
        if !is_due && self.mode == Mode::Routine && !self.standing()?.owes_sweep {
            return Ok(());
        }

        let began_at =
            (self.mode != Mode::DryRun).then(|| self.shift.announce_sweep()).transpose()?;
        let mut inventory = self.mark(census, &candidates)?;
        // The index shrinks with the text that it covers.
        let weight = 1.0 + index as f64 / inventory.bytes_up_to(KEPT).max(1) as f64;
        let shares = inventory.bytes_by_rank(candidates.len() + 1);
        let going = too_old.max(fewest_to_free(&shares, (excess as f64 / weight) as u64));
        let leaving = self.without_latecomers(census, &mut inventory, &candidates[..going])?;

        self.pruned.pruned_sessions.extend(leaving.iter().map(|member| member.id.clone()));
        self.pruned.content_bytes = inventory.bytes_up_to(going as Rank);
        let freed = self.pruned.content_bytes as f64 * weight;
        self.pruned.bytes_after = bytes.saturating_sub(freed as u64);
        let Some(began_at) = began_at else { return Ok(()) };
        self.let_go(&leaving)?;
        self.shift.sweep(&inventory, going as Rank, began_at)
    }

    /// The candidates are ranked from 1 on.
    fn mark(&self, census: &Census, candidates: &[&Member]) -> Result<Inventory> {
        let store = self.shift.store.as_ref();
        let mut inventory = Inventory::take(store)?;
        let protected = census.members.iter().filter(|it| it.protection.is_some());
        let ranked = candidates.iter().enumerate().rev().map(|(at, it)| (*it, at as Rank + 1));
        for (member, rank) in protected.map(|member| (member, KEPT)).chain(ranked) {
            self.shift.go_on()?;
            inventory.claim(store, member, rank)?;
        }
        Ok(inventory)
    }

    /// Marking takes a while, in which a session may have been resumed, merged or pinned.
    fn without_latecomers<'m>(
        &self,
        census: &Census,
        inventory: &mut Inventory,
        going: &[&'m Member],
    ) -> Result<Vec<&'m Member>> {
        let store = self.shift.store.as_ref();
        let latecomers = census.latecomers(store)?;
        latecomers.iter().try_for_each(|member| inventory.claim(store, member, KEPT))?;
        let late = names_of(store, &latecomers)?;
        let is_going = |it: &&Member| !late.contains(&(it.project.clone(), it.id.clone()));
        Ok(going.iter().copied().filter(is_going).collect())
    }

    /// Each session says that it is pruned before any of its content is gone.
    fn let_go(&mut self, members: &[&Member]) -> Result<()> {
        self.shift.owe_sweep()?;
        for members in members.chunks(NOTES_PER_FLUSH) {
            self.shift.go_on()?;
            for member in members {
                let start = Instant::now();
                self.shift.store.append(&Batch::of(note_of_pruning(member)))?;
                // Other writers get as long.
                thread::sleep(start.elapsed());
            }
            self.shift.store.flush_log()?;
        }
        Ok(())
    }

    /// Returns the space, and tells the recorders how things stand.
    fn settle(&mut self, census: &Census) -> Result<()> {
        let home = self.shift.home;
        if self.mode != Mode::DryRun {
            self.finish_sweep()?;
            self.pruned.bytes_after = size::size(home);
        }
        let candidates = census.members.iter().filter(|member| member.can_be_pruned()).count();
        // Once full it stays so until there is some room, or it would change with every write.
        let mark = if bulletin::is_full(home) { Fill::PRUNED_AT } else { Fill::FULL_AT };
        let fill = self.limits.bytes.map(|limit| Fill { bytes: self.pruned.bytes_after, limit });
        self.pruned.is_full = self.pruned.pruned_sessions.len() == candidates
            && fill.is_some_and(|fill| fill.reaches(mark));
        if self.mode != Mode::DryRun {
            self.shift.set_full(self.pruned.is_full)?;
        }
        Ok(())
    }

    fn finish_sweep(&mut self) -> Result<()> {
        if self.standing()?.owes_sweep {
            self.shift.compact()?;
        }
        let (has_pruned, now) = (!self.pruned.pruned_sessions.is_empty(), self.now);
        Standing::amend(self.shift.store.as_mut(), |standing| {
            standing.has_pruned |= has_pruned;
            (standing.owes_sweep, standing.last_round_at) = (false, Some(now));
        })?;
        Ok(self.shift.store.flush_log()?)
    }

    /// `series` are the runs of the sessions that were removed.
    fn thin_checkpoints(&mut self, settings: &Settings, series: &[SessionId]) -> Result<()> {
        let Some(checkpoints) = Checkpoints::open_if_any(self.shift.home, settings)? else {
            return Ok(());
        };
        let series = series.iter().map(SessionId::as_str).collect();
        let unwanted = Unwanted { series, beyond_last: self.limits.checkpoints };
        self.pruned.checkpoints = match self.mode {
            Mode::DryRun => checkpoints.vault().count(&unwanted)?,
            _ => checkpoints.vault().discard(&unwanted)?,
        };
        Ok(())
    }

    fn standing(&self) -> Result<Standing> {
        Standing::load(self.shift.store.as_ref())
    }
}

fn names_of(store: &dyn Store, members: &[Member]) -> Result<HashSet<(Project, SessionId)>> {
    let mut names = HashSet::new();
    for Member { project, id, .. } in members {
        names.extend(store.names(project, id)?.into_iter().map(|name| (project.clone(), name)));
    }
    Ok(names)
}

/// `shares` are the bytes of no session, and then those of each in turn.
fn fewest_to_free(shares: &[u64], bytes: u64) -> usize {
    let mut freed = 0;
    let enough = shares.iter().position(|share| {
        freed += share;
        freed >= bytes
    });
    enough.unwrap_or(shares.len() - 1)
}

/// It bears the session's last time, so that whatever the session does later keeps its content.
fn note_of_pruning(Member { project, id, last_seen_at, .. }: &Member) -> Observation {
    let key = format!("pruned/{id}/{}", last_seen_at.as_nanosecond());
    let note = Event::Note(Note { pruned: true, ..Note::default() });
    Observation {
        project: project.clone(),
        channel: Observation::AFTERWARDS.to_owned(),
        // The weakest origin, which leaves the session the name that it is shown under.
        names: vec![SessionName { origin: NameOrigin::Trace, id: id.clone() }],
        ..Observation::new(Source::Event, key.into(), *last_seen_at, note)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_more_sessions_go_than_it_takes() {
        let going = |bytes| fewest_to_free(&[5, 10, 0, 10], bytes);
        assert_eq!([0, 5, 6, 15, 16, 1_000].map(going), [0, 0, 1, 1, 3, 3]);
    }
}
