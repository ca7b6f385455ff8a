//! A session's checkpoints, beside its steps.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use wakeline_checkpoint::{Checkpoint, DatedChange, Vault};
use wakeline_model::{Session, SessionId, SessionStatus, Step, StepId, StepKind};

use super::{Checkpoints, Moment, Note, step};
use crate::read::catalogue::Missing;
use crate::read::{Reader, find_step};

/// For which a call that the agent left open may go on after it.
const LAST_CALLS: SignedDuration = SignedDuration::from_millis(100);

pub struct History {
    pub(super) session: Session,
    pub(super) steps: Vec<Step>,
    /// Never empty. The series of its runs in the folder of the latest, one after the other.
    pub(super) links: Vec<Link>,
    /// The places of the first and the last link that each run took itself.
    runs: Vec<(usize, usize)>,
    /// The place of each link, by the step that tells of its changes.
    own_links: HashMap<StepId, usize>,
    /// By model call.
    rounds: HashMap<StepId, Round>,
    pub(super) vault: Vault,
}

pub(super) struct Link {
    pub(super) checkpoint: Checkpoint,
    pub(super) note: Note,
}

/// A model call, and the tools that it asked for.
#[derive(Clone, Copy)]
pub(super) struct Round {
    pub(super) asked_at: Timestamp,
    /// When its thread called next, with their results.
    pub(super) closed_at: Option<Timestamp>,
}

impl Checkpoints {
    pub fn history(&self, reader: &Reader, session: Session) -> Result<History> {
        let id = session.id.clone();
        self.history_if_any(reader, session)?.ok_or_else(|| {
            anyhow!("session {id} has no checkpoints: `wakeline run` takes them, within a quota")
        })
    }

    pub(crate) fn has_any(&self, reader: &Reader, session: &SessionId) -> Result<bool> {
        let last = |name: &SessionId| self.vault.last_of(name.as_str()).transpose();
        Ok(reader.names(session)?.iter().find_map(last).transpose()?.is_some())
    }

    pub fn history_if_any(&self, reader: &Reader, session: Session) -> Result<Option<History>> {
        let mut runs = self.runs(reader, &session.id)?;
        let Some(folder) = runs.last().map(|run| run[0].checkpoint.folder.clone()) else {
            return Ok(None);
        };
        runs.retain(|run| run[0].checkpoint.folder == folder);
        let (mut links, mut places) = (Vec::<Link>::new(), Vec::new());
        for run in runs {
            let last = run.iter().rposition(|link| link.note.moment.is_of_run());
            places.push((links.len(), links.len() + last.unwrap_or(0)));
            links.extend(run);
        }
        let steps = reader.steps(&session.id)?;
        let (rounds, vault) = (rounds(&steps), self.vault.clone());
        let own_links = links.iter().map(|link| step::id(&link.checkpoint)).zip(0..).collect();
        Ok(Some(History { session, steps, links, runs: places, own_links, rounds, vault }))
    }

    /// The one that has this checkpoint in it.
    pub(super) fn history_around(
        &self,
        reader: &Reader,
        checkpoint: &Checkpoint,
    ) -> Result<Option<History>> {
        let Some(run) = &checkpoint.series else { return Ok(None) };
        let Some(session) = reader.session_named(&run.into())? else { return Ok(None) };
        let history = self.history_if_any(reader, session)?;
        Ok(history.filter(|history| history.folder() == checkpoint.folder))
    }

    /// The earliest first, and none empty.
    pub(super) fn runs(&self, reader: &Reader, session: &SessionId) -> Result<Vec<Vec<Link>>> {
        let link = |checkpoint| anyhow::Ok(Link { note: Note::of(&checkpoint)?, checkpoint });
        let series =
            |name: &SessionId| self.vault.series(name.as_str())?.into_iter().map(link).collect();
        let mut runs: Vec<Vec<Link>> =
            reader.names(session)?.iter().map(series).collect::<Result<_>>()?;
        runs.retain(|run| !run.is_empty());
        runs.sort_by_key(|run| run[0].note.at);
        Ok(runs)
    }
}

impl History {
    pub fn folder(&self) -> &Path {
        &self.first().folder
    }

    pub fn first(&self) -> &Checkpoint {
        &self.links[0].checkpoint
    }

    pub fn last(&self) -> &Checkpoint {
        &self.links[self.links.len() - 1].checkpoint
    }

    /// As its last run left the workspace, before any rollback since.
    pub fn outcome(&self) -> &Checkpoint {
        &self.links[self.last_of_run(Timestamp::MAX)].checkpoint
    }

    /// What its last run noted.
    pub fn environment(&self) -> &BTreeMap<String, String> {
        &self.latest_start().environment
    }

    fn latest_start(&self) -> &Note {
        &self.links[self.runs.last().map_or(0, |(first, _)| *first)].note
    }

    /// The workspace as the step of this id or number left it.
    pub(crate) fn after_step(&self, reference: &str) -> Result<&Checkpoint> {
        Ok(&self.links[self.link_after(self.step(reference)?)].checkpoint)
    }

    pub(super) fn step(&self, reference: &str) -> Result<&Step> {
        Ok(&self.steps[find_step(&self.steps, &self.session.id, reference)
            .map_err(|why| Missing(why.to_string()))?])
    }

    /// Tools that were asked for together share one, and a model call's is from before its tools.
    /// A traced step has that of its tool.
    pub(super) fn link_after(&self, step: &Step) -> usize {
        if let Some(own) = self.own_link(step) {
            return own;
        }
        if step.process().is_some() {
            let of_tool = self.tool_above(step).map(|tool| self.link_after(tool));
            return of_tool.unwrap_or_else(|| self.link_at(step.started_at));
        }
        let end = step.ended_at.unwrap_or(step.started_at);
        let place = match (step.kind(), self.round_of(step)) {
            (_, Some(round)) => self.link_at(round.closed_at.unwrap_or(Timestamp::MAX)),
            (StepKind::Tool | StepKind::Process, None) => self.link_at(end) + 1,
            (StepKind::Agent, None) => self.link_at(end),
            _ => return self.link_at(step.started_at),
        };
        place.min(self.last_of_run(step.started_at))
    }

    fn tool_above(&self, step: &Step) -> Option<&Step> {
        let by_id: HashMap<_, _> = self.steps.iter().map(|step| (&step.id, step)).collect();
        let parent = |step: &Step| by_id.get(step.parent_id.as_ref()?).copied();
        std::iter::successors(parent(step), |it| parent(it)).find(|it| it.tool_use().is_some())
    }

    /// The last step after which the workspace was as at this link, or earlier.
    pub(super) fn step_leaving(&self, place: usize) -> Option<StepId> {
        let leaves_it = |step: &&Step| self.own_link(step).is_some_and(|own| own <= place);
        Some(self.steps.iter().rfind(leaves_it)?.id.clone())
    }

    /// The one whose changes this step tells of.
    pub(super) fn own_link(&self, step: &Step) -> Option<usize> {
        self.own_links.get(&step.id).copied().filter(|_| step.is_change_of_files())
    }

    pub(super) fn round_of(&self, tool: &Step) -> Option<Round> {
        self.rounds.get(tool.tool_use()?.caller.as_ref()?).copied()
    }

    /// The numbers of the tools that were asked for together with this one, if there are several.
    pub(super) fn ran_together(&self, tool: &Step) -> Vec<usize> {
        let caller = |step: &Step| step.tool_use()?.caller.clone();
        let is_fellow = |step| caller(step).is_some() && caller(step) == caller(tool);
        let fellows = self.steps.iter().zip(1..).filter(|(step, _)| is_fellow(step));
        let numbers = Vec::from_iter(fellows.map(|(_, number)| number));
        if numbers.len() > 1 { numbers } else { Vec::new() }
    }

    /// The latest that was due by then, or else the first.
    pub(super) fn link_at(&self, time: Timestamp) -> usize {
        self.links.partition_point(|link| link.note.at <= time).saturating_sub(1)
    }

    /// Of the latest link by then that a run took itself, and no rollback.
    pub(super) fn own_note_at(&self, time: Timestamp) -> &Note {
        let mut notes = self.links[..=self.link_at(time)].iter().map(|link| &link.note);
        notes.rfind(|note| note.moment.is_of_run()).unwrap_or(&self.links[0].note)
    }

    /// Those of its latest run.
    pub(super) fn latest_steps(&self) -> impl Iterator<Item = &Step> {
        let start = self.latest_start().at;
        self.steps.iter().filter(move |step| step.started_at >= start)
    }

    /// For the tools of this model call, whose results the ledger does not have yet.
    pub(super) fn close_round(&mut self, caller: &StepId, at: Timestamp) {
        self.rounds.get_mut(caller).into_iter().for_each(|round| round.closed_at = Some(at));
    }

    /// The last link of the run that went on at this time.
    pub(super) fn last_of_run(&self, time: Timestamp) -> usize {
        let place = self.link_at(time);
        self.runs.iter().rfind(|(first, _)| *first <= place).map_or(place, |(_, last)| *last)
    }

    /// Whether a run that took checkpoints was going on at this time.
    pub(super) fn covers(&self, time: Timestamp) -> bool {
        let last = &self.links[self.last_of_run(time)].note;
        time >= self.links[0].note.at
            && (last.moment != Moment::RunEnd || time <= last.at + LAST_CALLS)
    }

    pub(super) fn is_running(&self) -> bool {
        self.session.verdict == Some(SessionStatus::Running)
    }

    /// Since the link before. What changed between two runs has no date.
    pub(super) fn changes(&self, place: usize) -> Result<Vec<DatedChange>> {
        let link = &self.links[place].checkpoint;
        match place.checked_sub(1).map(|before| &self.links[before].checkpoint) {
            Some(before) if before.series != link.series => {
                let changes = self.vault.changes(before.snapshot.tree, link.snapshot.tree)?;
                Ok(changes.into_iter().map(|change| DatedChange { change, at: None }).collect())
            }
            _ => Ok(self.vault.changes_of(link)?),
        }
    }
}

fn rounds(steps: &[Step]) -> HashMap<StepId, Round> {
    let mut next_in_thread = HashMap::new();
    let calls = steps.iter().rev().filter(|step| step.kind() == StepKind::Model);
    let rounds = calls.map(|call| {
        let thread = call.thread.as_ref().map(|thread| &thread.id);
        let closed_at = next_in_thread.insert(thread, call.started_at);
        (call.id.clone(), Round { asked_at: call.started_at, closed_at })
    });
    rounds.collect()
}
