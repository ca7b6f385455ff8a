//! Checkpoints: a list, one in full, and how a run's went.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use wakeline_engine::checkpoints::{CheckpointView, Contents, Kept, Unheld};
use wakeline_engine::read::{Command, Progress, SessionView};

use super::format::{self, count};
use super::page::Page;
use super::style::{self, paint};
use super::table::{Cell, Column, Table};
use super::{note, print, text, warn};

pub(crate) const NONE_HERE: &str =
    "this folder has no checkpoints; `wakeline run` and `wakeline checkpoint create` take them";
const NOTICEABLE: Duration = Duration::from_secs(2);
const MOST_SKIPPED: usize = 5;

/// Says what it waits for, if the snapshot is slow.
pub(crate) fn patiently<T>(snapshot: impl FnOnce() -> T) -> T {
    let (_working, done) = mpsc::channel::<()>();
    thread::spawn(move || {
        if done.recv_timeout(NOTICEABLE) == Err(RecvTimeoutError::Timeout) {
            note("wakeline: taking a checkpoint of this folder; later ones read only what changed");
        }
    });
    snapshot()
}

pub(crate) fn list(checkpoints: &[CheckpointView]) -> Result<()> {
    if checkpoints.is_empty() {
        note(format!("wakeline: {NONE_HERE}"));
        return Ok(());
    }
    let mut table = Table::new([
        Column::left("ID"),
        Column::left("TAKEN"),
        Column::left("SESSION"),
        Column::right("STEP"),
        Column::right("FILES").optional(),
        Column::right("CHANGED"),
        Column::left("BRANCH").optional(),
        Column::flexible("OCCASION"),
    ]);
    let number = |it: Option<usize>| it.map(|it| format::number(it as u64)).unwrap_or_default();
    for checkpoint in checkpoints {
        table.row([
            Cell::new(&checkpoint.id),
            Cell::new(format::time_in_seconds(checkpoint.at)),
            Cell::new(checkpoint.session_id.as_ref().map_or("", format::short_id)),
            Cell::new(number(checkpoint.step_number)),
            Cell::new(format::number(checkpoint.files)),
            Cell::new(number(checkpoint.changed_files.filter(|changed| *changed > 0))),
            Cell::new(checkpoint.branch.as_deref().unwrap_or_default()),
            Cell::new(occasion(checkpoint)),
        ]);
    }
    print(&table.render())
}

pub(crate) fn show(Contents { checkpoint, environment, progress }: &Contents) -> Result<()> {
    let mut page = Page::default();
    page.line(&paint(style::STRONG, format!("Checkpoint {}", checkpoint.id)));
    page.fact("taken", Some(format::time_in_seconds(checkpoint.at)));
    page.fact("occasion", Some(occasion(checkpoint)));
    page.fact("session", checkpoint.session_id.as_ref());
    page.fact("after step", checkpoint.step_number);
    page.fact("folder", Some(format::folder(&checkpoint.folder)));
    page.fact("files", Some(format::number(checkpoint.files)));
    page.fact("branch", checkpoint.branch.as_ref());
    page.fact("HEAD", checkpoint.head.as_ref());
    page.list("Not held", checkpoint.skipped.iter().map(unheld));
    progress.iter().for_each(|progress| add_progress(&mut page, progress));
    page.list("Environment", environment.iter().map(|(name, value)| format!("{name}={value}")));
    print(&page.0)
}

fn add_progress(page: &mut Page, progress: &Progress) {
    let line = |Command { step_number, tool, text, status }: &Command| {
        format!("{step_number:>4}  {status:10}  {tool}  {}", text.as_deref().unwrap_or_default())
    };
    progress.task.iter().for_each(|task| page.section("Task", task));
    page.list("To do", progress.todos.iter().map(|it| format!("[{}] {}", it.status, it.text)));
    page.list("Commands", progress.commands.iter().map(line));
    let checks = progress.checks.iter().map(|check| {
        let counts =
            check.tests.map(|it| format!("  ({} passed, {} failed)", it.passed, it.failed));
        line(&check.command) + &counts.unwrap_or_default()
    });
    page.list("Last checks", checks);
}

pub(crate) fn about_skipped(skipped: &[Unheld]) {
    let named = skipped.iter().take(MOST_SKIPPED).map(unheld);
    let others = skipped.len().checked_sub(MOST_SKIPPED).filter(|others| *others > 0);
    let named = Vec::from_iter(named.chain(others.map(|it| format!("and {it} more"))));
    if !named.is_empty() {
        warn(format!("checkpoints cannot restore {}", text::line(&named.join(", "))));
    }
}

pub(crate) fn about_kept(kept: &Kept) {
    if let Some(cause) = &kept.last_failure {
        warn(format!("{} failed: {cause}", count(kept.failures, "checkpoint")));
    }
    if kept.late > 0 {
        let late = count(kept.late, "checkpoint");
        warn(format!("{late} came late, and may hold part of the next tools' work"));
    }
    about_skipped(&kept.skipped);
}

/// With no tool calls, no change is known to be the session's.
pub(crate) fn about_changes(kept: &Kept, session: &SessionView) {
    let aim = match &kept.first {
        Some(first) if session.tool_calls == 0 => format!("--to {first}"),
        _ => format::short_id(&session.id).to_owned(),
    };
    if kept.changed_files > 0 {
        note(format!(
            "{} changed. Undo it with: wakeline rollback {aim}",
            count(kept.changed_files, "file")
        ));
    }
}

fn occasion(checkpoint: &CheckpointView) -> String {
    checkpoint.message.clone().unwrap_or_else(|| checkpoint.occasion.to_string().replace('_', " "))
}

fn unheld(Unheld { path, why }: &Unheld) -> String {
    format!("{path} ({why})")
}
