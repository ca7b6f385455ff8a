//! Takes a run's checkpoints, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use wakeline_checkpoint::{Snapshot, TreeId, Workspace};
use wakeline_model::{SessionId, Step};

use super::latest::LatestChanges;
use super::{Baseline, Checkpoints, Moment, Note, Unheld, step, with_advice};
use crate::pipeline::Handle;
use crate::run::Environment;

const LAST_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Keeper {
    bell: Bell,
    work: JoinHandle<Kept>,
}

/// Asks for checkpoints.
#[derive(Clone)]
pub(crate) struct Bell {
    asks: Sender<Ask>,
    pace: Arc<Pace>,
    pub(crate) changes: LatestChanges,
}

#[derive(Default)]
struct Pace {
    late: AtomicU64,
    /// From when a checkpoint is late until it is done.
    is_behind: AtomicBool,
}

/// Resolves once the checkpoint is taken, or has failed.
pub(crate) type Ticket = oneshot::Receiver<TreeId>;

/// How a run's checkpoints went.
#[derive(Debug, Default)]
pub struct Kept {
    /// The id of its first.
    pub first: Option<String>,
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
    /// With none, no checkpoint is kept.
    note: Option<Note>,
    ticket: oneshot::Sender<TreeId>,
}

struct Work {
    workspace: Workspace,
    run: SessionId,
    pipeline: Handle,
    first_tree: TreeId,
    is_failing: bool,
    pace: Arc<Pace>,
    changes: LatestChanges,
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
        let (pace, changes) = (Arc::<Pace>::default(), LatestChanges::default());
        let mut work = Work {
            workspace,
            run,
            pipeline,
            first_tree: snapshot.tree,
            is_failing: false,
            pace: Arc::clone(&pace),
            changes: changes.clone(),
            kept: Kept::default(),
        };
        let work = tokio::task::spawn_blocking(move || {
            let first = first_note(&checkpoints, &environment, snapshot.started_at);
            let outcome = first.and_then(|note| work.keep(&snapshot, &note));
            work.count(outcome, snapshot.started_at);
            work.serve(&asked)
        });
        Self { bell: Bell { asks, pace, changes }, work }
    }

    pub(crate) fn bell(&self) -> Bell {
        self.bell.clone()
    }

    /// Takes the last checkpoint.
    pub(crate) async fn finish(self) -> Kept {
        self.bell.ring(Moment::RunEnd);
        let failed = |cause| Kept { failures: 1, last_failure: Some(cause), ..Kept::default() };
        let kept = match timeout(LAST_PATIENCE, self.work).await {
            Ok(ended) => ended.unwrap_or_else(|panic| failed(panic.to_string())),
            Err(_) => failed(format!("the last one was not done in {LAST_PATIENCE:?}")),
        };
        Kept { late: self.bell.pace.late.load(Ordering::Relaxed), ..kept }
    }
}

impl Bell {
    pub(crate) fn ring(&self, moment: Moment) -> Ticket {
        self.ask(Some(Note::at(moment, Timestamp::now())))
    }

    /// For the files as they are, once all checkpoints that were asked for are taken.
    pub(crate) fn look(&self) -> Ticket {
        self.ask(None)
    }

    fn ask(&self, note: Option<Note>) -> Ticket {
        let (sender, ticket) = oneshot::channel();
        let _ = self.asks.send(Ask { note, ticket: sender });
        ticket
    }

    /// Not for longer than `patience`, and not at all while the keeper is behind.
    pub(crate) async fn wait_for(&self, ticket: Ticket, patience: Duration) {
        let Pace { late, is_behind } = &*self.pace;
        if is_behind.load(Ordering::Relaxed) || timeout(patience, ticket).await.is_err() {
            is_behind.store(true, Ordering::Relaxed);
            late.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Work {
    fn serve(mut self, asked: &Receiver<Ask>) -> Kept {
        while let Ok(first) = asked.recv() {
            let asks = Vec::from_iter([first].into_iter().chain(asked.try_iter()));
            let notes = || asks.iter().flat_map(|ask| &ask.note);
            let is_last = notes().any(|note| note.moment == Moment::RunEnd);
            let asked_at = notes().next().map_or_else(Timestamp::now, |note| note.at);
            let outcome = self.take(asks);
            self.count(outcome, asked_at);
            self.pace.is_behind.store(false, Ordering::Relaxed);
            if is_last {
                break;
            }
        }
        self.kept
    }

    /// One snapshot serves all who asked while the one before was taken.
    fn take(&mut self, asks: Vec<Ask>) -> Result<()> {
        let snapshot = self.workspace.snapshot().map_err(with_advice)?;
        let mut served = Vec::new();
        for note in asks.iter().flat_map(|ask| &ask.note) {
            if !served.contains(&note.moment) && !served.contains(&Moment::RunEnd) {
                served.push(note.moment);
                self.keep(&snapshot, note)?;
            }
        }
        asks.into_iter().for_each(|ask| _ = ask.ticket.send(snapshot.tree));
        Ok(())
    }

    fn keep(&mut self, snapshot: &Snapshot, note: &Note) -> Result<()> {
        let checkpoint = self.workspace.keep(snapshot, Some(self.run.as_str()), note);
        let (checkpoint, vault) = (checkpoint.map_err(with_advice)?, self.workspace.vault());
        self.kept.first.get_or_insert_with(|| checkpoint.id.as_str().to_owned());
        let changes = vault.changes_of(&checkpoint)?;
        if let Some(step) = step::of_changes(Step::FILES, &checkpoint, note.at, &changes) {
            self.changes.add(&step);
            self.pipeline.record_step(step);
        }
        if note.moment == Moment::RunEnd {
            let changes = vault.changes(self.first_tree, snapshot.tree)?;
            self.kept.changed_files = changes.iter().filter(|it| it.is_visible()).count() as u64;
            self.kept.skipped = Unheld::all(snapshot);
        }
        Ok(())
    }

    fn count(&mut self, outcome: Result<()>, at: Timestamp) {
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        let Err(error) = outcome else { return };
        let cause = format!("{error:#}");
        self.kept.failures += 1;
        if !was_failing {
            self.pipeline.record_step(step::of_failure(&self.run, at, &cause));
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
