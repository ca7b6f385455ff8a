//! Who made a change, by what was going on at its date.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Change, DatedChange, Entry, Skipped};
use wakeline_model::{Session, SessionStatus, Step, StepKind, ThreadKind};

use super::history::Link;
use super::{Checkpoints, History, Moment};
use crate::read::{Period, Reader, SessionFilter};

/// Agents time their tools in whole milliseconds, and so may end one before its last write.
const ROUNDING: SignedDuration = SignedDuration::from_millis(2);
/// A file that is written at once after an answer can be dated this much before it.
const FILE_CLOCK_LAG: SignedDuration = SignedDuration::from_millis(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// One of its tool calls was open.
    Session,
    /// A rollback of the session.
    Rollback,
    Unsure(Doubt),
    Others,
}

/// Why a change may not be the session's, though a tool call was open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    #[strum(to_string = "an approval was waiting")]
    Approval,
    #[strum(to_string = "another session was live in the folder")]
    OtherSession,
    #[strum(to_string = "the recording had broken off")]
    Unrecorded,
    #[strum(to_string = "the agent never answered the tool call that was open")]
    Abandoned,
}

type Span = Range<Timestamp>;

#[derive(Default)]
pub(super) struct Authorship {
    /// In order of start, each stretched to the latest end so far.
    tools: Vec<Span>,
    doubts: Vec<(Span, Doubt)>,
}

impl Checkpoints {
    pub(super) fn authorship(&self, reader: &Reader, history: &History) -> Result<Authorship> {
        let mut authorship = Authorship::default();
        for step in &history.steps {
            match step.kind() {
                _ if step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::Side) => {}
                StepKind::Tool => authorship.add_tool(history, step),
                StepKind::Approval => authorship.add_approval(history, step),
                _ => {}
            }
        }
        authorship.sort_tools();
        for neighbour in neighbours(reader, history)? {
            let lives = self.lives(reader, &neighbour)?.into_iter();
            authorship.doubts.extend(lives.map(|life| (life, Doubt::OtherSession)));
        }
        Ok(authorship)
    }

    /// A session that was resumed was not live in between.
    fn lives(&self, reader: &Reader, session: &Session) -> Result<Vec<Span>> {
        let is_running = session.verdict == Some(SessionStatus::Running);
        let end = if is_running { Timestamp::MAX } else { session.last_seen_at };
        let life = |run: &Vec<Link>| {
            let last = run.iter().find(|link| link.note.moment == Moment::RunEnd);
            run[0].note.at..last.map_or(end, |link| link.note.at)
        };
        let runs = self.runs(reader, &session.id)?;
        let whole = runs.is_empty().then_some(session.started_at..end);
        Ok(runs.iter().map(life).chain(whole).collect())
    }
}

/// The other sessions in its folder, inside that or around it.
pub(super) fn neighbours(reader: &Reader, history: &History) -> Result<Vec<Session>> {
    let period = Period { since: Some(history.links[0].note.at), until: None };
    let lately = SessionFilter { period, ..SessionFilter::default() };
    let quiet =
        SessionFilter { statuses: vec![SessionStatus::Running], ..SessionFilter::default() };
    let mut sessions = [reader.matching(lately)?, reader.matching(quiet)?].concat();
    let (own, folder) = (&history.session, history.folder());
    let is_near = |other: &Path| other.starts_with(folder) || folder.starts_with(other);
    sessions.retain(|Session { id, labels, .. }| {
        *id != own.id
            && (labels.host.is_none() || labels.host == own.labels.host)
            && labels.folder.as_deref().map(Path::new).is_some_and(is_near)
    });
    Ok(sessions)
}

impl Authorship {
    /// Of a change that the link at `place` found. One past the last stands for now.
    pub(super) fn of(&self, history: &History, place: usize, dated: &DatedChange) -> Author {
        let is_rollbacks = |Link { note, .. }: &Link| {
            let Change { path, before, after } = &dated.change;
            let is_ignored = |side: &Option<Entry>| *side == Some(Entry::Skipped(Skipped::Ignored));
            note.restored.binary_search(path).is_ok()
                || (note.moment == Moment::AfterRollback
                    && (is_ignored(before) || is_ignored(after)))
        };
        if history.links.get(place).is_some_and(is_rollbacks) {
            return Author::Rollback;
        }
        let earliest = history.links[place.saturating_sub(1)].checkpoint.snapshot.started_at;
        let at = dated.at.unwrap_or(earliest);
        if self.busy_until(at).is_none_or(|end| end <= at) {
            return Author::Others;
        }
        let doubt = self.doubts.iter().find(|(span, _)| span.contains(&at));
        doubt.map_or(Author::Session, |(_, doubt)| Author::Unsure(*doubt))
    }

    /// Whether a tool was open at this time of the clock of files.
    pub(super) fn was_at_work(&self, at: Timestamp) -> bool {
        self.busy_until(at + FILE_CLOCK_LAG).is_some_and(|end| at < end)
    }

    /// The latest end of the tools that had started by then.
    fn busy_until(&self, time: Timestamp) -> Option<Timestamp> {
        let started = self.tools.partition_point(|span| span.start <= time);
        self.tools[..started].last().map(|span| span.end)
    }

    fn sort_tools(&mut self) {
        self.tools.sort_unstable_by_key(|span| span.start);
        let mut latest = Timestamp::MIN;
        for span in &mut self.tools {
            latest = latest.max(span.end);
            span.end = latest;
        }
    }

    fn add_tool(&mut self, history: &History, tool: &Step) {
        let closed_at = history.round_of(tool).and_then(|round| round.closed_at);
        // The call with its result may have been held on its way, as in a pause.
        let closed_at = closed_at.map(|at| match history.own_note_at(at) {
            note if note.moment == Moment::Request && note.at > tool.started_at => note.at,
            _ => at,
        });
        let ended_at = tool.ended_at.map(|end| end.checked_add(ROUNDING).unwrap_or(end));
        let ends = [ended_at, closed_at].into_iter().flatten();
        let (start, known_end) =
            (released_at(history, tool).unwrap_or(tool.started_at), ends.min());
        let place = history.last_of_run(tool.started_at);
        let Link { checkpoint, note } = &history.links[place];
        // Its thread called no more, and the agent went on with something else.
        let moved_on_at = known_end.is_none().then(|| next_call_beside(history, tool)).flatten();
        let moved_on_at = moved_on_at.filter(|at| *at <= note.at + ROUNDING);
        self.doubts.extend(moved_on_at.map(|at| (start..at, Doubt::Abandoned)));
        let mut end = known_end.or(moved_on_at).unwrap_or(Timestamp::MAX);

        let is_live = history.is_running() && checkpoint.series == history.last().series;
        if note.moment == Moment::RunEnd {
            end = end.min(note.at);
        } else if !is_live && end > note.at + ROUNDING {
            // Wakeline died first, and the next snapshot cannot tell how long the tool went on.
            let next = history.links.get(place + 1);
            end = next.map_or(Timestamp::MAX, |link| link.checkpoint.snapshot.started_at);
            self.doubts.push((checkpoint.snapshot.started_at..end, Doubt::Unrecorded));
        }
        self.tools.push(start..end);
    }

    fn add_approval(&mut self, history: &History, approval: &Step) {
        let is_later_call =
            |step: &&Step| step.kind() == StepKind::Model && step.started_at > approval.started_at;
        let given_up_at = || Some(history.steps.iter().find(is_later_call)?.started_at);
        let end = approval.ended_at.map(|end| end.checked_sub(FILE_CLOCK_LAG).unwrap_or(end));
        let end = end.or_else(given_up_at);
        self.doubts.push((approval.started_at..end.unwrap_or(Timestamp::MAX), Doubt::Approval));
    }
}

/// When the main conversation next called its model. Sub-agents' calls go on beside an open tool.
fn next_call_beside(history: &History, tool: &Step) -> Option<Timestamp> {
    let later = history.steps.iter().filter(|step| step.started_at > tool.started_at);
    let mut calls = later.filter(|step| step.kind() == StepKind::Model);
    let is_main = |step: &&Step| step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::Main);
    Some(calls.find(is_main)?.started_at)
}

/// Agents start a tool as soon as they have its call, while the reply goes on.
fn released_at(history: &History, tool: &Step) -> Option<Timestamp> {
    let asked_at = history.round_of(tool)?.asked_at;
    let since = history.links[..=history.link_at(tool.started_at)].iter().rev();
    let since = since.map(|link| &link.note).take_while(|note| note.at >= asked_at);
    since.filter(|note| note.moment == Moment::Reply).map(|note| note.at).last()
}
