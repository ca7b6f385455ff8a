//! Takes a run's checkpoints, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use wakeline_checkpoint::{Error, Snapshot, TreeId, Workspace};
use wakeline_model::{SessionId, Step};

use super::{Baseline, Checkpoints, Moment, Note, Unheld, step, with_advice};
use crate::pipeline::Handle;
use crate::run::Environment;

pub(crate) struct Keeper {
    bell: Bell,
    work: JoinHandle<Kept>,
}

/// Asks for checkpoints.
#[derive(Clone)]
pub(crate) struct Bell {
    asks: Sender<Ask>,
    late: Arc<AtomicU64>,
}

/// Resolves once the checkpoint is taken, or has failed.
pub(crate) type Ticket = oneshot::Receiver<()>;

/// How a run's checkpoints went.
#[derive(Debug, Default)]
pub struct Kept {
    /// How many files differ between its start and its end.
    pub changed_files: u64,
    /// What its last checkpoint does not hold.
    pub skipped: Vec<Unheld>,
    pub failures: u64,
    pub last_failure: Option<String>,
    /// How often tools went ahead of a checkpoint that took too long.
    pub late: u64,
}

struct Ask {
    note: Note,
    _ticket: oneshot::Sender<()>,
}

struct Work {
    workspace: Workspace,
    run: SessionId,
    pipeline: Handle,
    first_tree: TreeId,
    is_failing: bool,
    /// Each further try would hold the agent up for nothing.
    has_outgrown_limits: bool,
    kept: Kept,
}

impl Keeper {
    pub(crate) fn start(
        Baseline { checkpoints, workspace, snapshot }: Baseline,
        run: SessionId,
        environment: Environment,
        pipeline: Handle,
    ) -> Self {
        let (asks, asked) = mpsc::channel();
        let (first_tree, (is_failing, has_outgrown_limits, kept)) =
            (snapshot.tree, Default::default());
        let mut work =
            Work { workspace, run, pipeline, first_tree, is_failing, has_outgrown_limits, kept };
        let work = tokio::task::spawn_blocking(move || {
            let first = first_note(&checkpoints, &environment, snapshot.started_at);
            let outcome = first.and_then(|note| work.keep(&snapshot, &note));
            work.count(outcome);
            work.serve(&asked)
        });
        Self { bell: Bell { asks, late: Arc::default() }, work }
    }

    pub(crate) fn bell(&self) -> Bell {
        self.bell.clone()
    }

    /// Takes the last checkpoint.
    pub(crate) async fn finish(self) -> Kept {
        self.bell.ring(Moment::RunEnd);
        let kept = self.work.await.unwrap_or_else(|panic| Kept {
            failures: 1,
            last_failure: Some(panic.to_string()),
            ..Kept::default()
        });
        Kept { late: self.bell.late.load(Ordering::Relaxed), ..kept }
    }
}

impl Bell {
    pub(crate) fn ring(&self, moment: Moment) -> Ticket {
        let (_ticket, ticket) = oneshot::channel();
        let _ = self.asks.send(Ask { note: Note::at(moment, Timestamp::now()), _ticket });
        ticket
    }

    pub(crate) fn note_lateness(&self) {
        self.late.fetch_add(1, Ordering::Relaxed);
    }
}

impl Work {
    fn serve(mut self, asked: &Receiver<Ask>) -> Kept {
        while let Ok(first) = asked.recv() {
            let asks = Vec::from_iter([first].into_iter().chain(asked.try_iter()));
            let is_last = asks.iter().any(|ask| ask.note.moment == Moment::RunEnd);
            if is_last || !self.has_outgrown_limits {
                let outcome = self.take(&asks);
                self.count(outcome);
            }
            if is_last {
                break;
            }
        }
        self.kept
    }

    /// One snapshot serves all who asked while the one before was taken.
    fn take(&mut self, asks: &[Ask]) -> Result<()> {
        let snapshot = self.workspace.snapshot();
        self.has_outgrown_limits = snapshot.as_ref().is_err_and(Error::is_refusal);
        let snapshot = snapshot.map_err(with_advice)?;
        let mut served = Vec::new();
        for Ask { note, .. } in asks {
            if !served.contains(&note.moment) && !served.contains(&Moment::RunEnd) {
                served.push(note.moment);
                self.keep(&snapshot, note)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, snapshot: &Snapshot, note: &Note) -> Result<()> {
        let checkpoint = self.workspace.keep(snapshot, Some(self.run.as_str()), note);
        let (checkpoint, vault) = (checkpoint.map_err(with_advice)?, self.workspace.vault());
        let changes = vault.changes_of(&checkpoint)?;
        if let Some(step) = step::of_changes(Step::FILES, &checkpoint, note.at, &changes) {
            self.pipeline.record_step(step);
        }
        if note.moment == Moment::RunEnd {
            let changes = vault.changes(self.first_tree, snapshot.tree)?;
            self.kept.changed_files = changes.iter().filter(|it| it.is_visible()).count() as u64;
            self.kept.skipped = Unheld::all(snapshot);
        }
        Ok(())
    }

    fn count(&mut self, outcome: Result<()>) {
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        let Err(error) = outcome else { return };
        let cause = format!("{error:#}");
        self.kept.failures += 1;
        if !was_failing {
            self.pipeline.record_step(step::of_failure(&self.run, self.kept.failures, &cause));
        }
        self.kept.last_failure = Some(cause);
    }
}

fn first_note(checkpoints: &Checkpoints, environment: &Environment, at: Timestamp) -> Result<Note> {
    Ok(Note {
        environment: checkpoints.noted(environment)?,
        protect: checkpoints.settings.protected(),
        ..Note::at(Moment::RunStart, at)
    })
}
