//! What an import says as it goes, and when it is over.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use wakeline_sources::import::{Notice, Place, Tally};

use super::format::{self, count};
use super::{note, text, warn};

/// Of one file. A file that is all bad must not bury what is said of the others.
const MOST_BAD_LINES: u64 = 20;
/// Less than this is over before a bar could be read.
const WORTH_A_BAR: u64 = 4 << 20;
/// How often progress is told where there is no terminal to draw a bar on.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Narrator {
    /// With when progress was last told in words.
    bar: Option<(ProgressBar, Instant)>,
    bad_lines: HashMap<PathBuf, u64>,
    last_failure: Option<String>,
    has_caught_up: bool,
}

impl Narrator {
    pub(crate) fn tell(&mut self, notice: Notice) {
        match notice {
            Notice::Progress { done, total } => self.show_progress(done, total),
            Notice::BadRecord(path, bad) => {
                let so_far = self.bad_lines.entry(path.clone()).or_default();
                *so_far += 1;
                match *so_far {
                    ..=MOST_BAD_LINES => {
                        self.warn(format!("{}:{}: {}", name(&path), bad.line, bad.cause))
                    }
                    n if n == MOST_BAD_LINES + 1 => {
                        self.warn(format!("{}: more lines are bad", name(&path)))
                    }
                    _ => {}
                }
            }
            Notice::MissingMedia(path, missing) => {
                let (file, files) = (name(&path), count(missing.len() as u64, "media file"));
                let first = text::line(missing.first().map_or("", String::as_str));
                self.warn(format!(
                    "{file}: imported without {files} not found in its folder, such as {first}"
                ));
            }
            Notice::Unfinished(path, line) => {
                self.warn(format!(
                    "{}:{line}: this record is not finished, and waits for the next import",
                    name(&path)
                ));
            }
            Notice::Failed(path, error) => {
                self.warn(format!("cannot import {}: {error:#}", name(&path)))
            }
            Notice::Round(round) => self.end_round(round),
        }
    }

    /// A file that is being written is often in the middle of a line.
    pub(crate) fn tell_live(&mut self, notice: Notice) {
        if !matches!(notice, Notice::Unfinished(..)) {
            self.tell(notice);
        }
    }

    pub(crate) fn sum_up(&mut self, tally: &Tally, places: &[Place]) {
        self.bar = None;
        if tally.records > 0 {
            note(format!("{} See them with: wakeline sessions", imported(tally)));
        } else if let logs @ 1.. = tally.unchanged_files + tally.files.values().sum::<u64>() {
            note(format!("Nothing new in {}.", count(logs, "file")));
        } else if tally.failed_files == 0 {
            note(format!("Found no logs in {}.", list(places)));
        }
        if tally.skipped_files > 0 {
            note(format!("Passed over {} in no known format.", count(tally.skipped_files, "file")));
        }
        if tally.skipped_sessions > 0 {
            let sessions = count(tally.skipped_sessions, "exported session");
            note(format!("Passed over {sessions} that the store has from another source."));
        }
        if tally.bad_lines > 0 {
            warn(format!("left out {}", count(tally.bad_lines, "bad line")));
        }
    }

    /// Only the first round is summed up, as an agent at work makes one each second.
    fn end_round(&mut self, round: Result<Tally>) {
        self.bar = None;
        let failure = round.as_ref().err().map(|error| format!("{error:#}; trying again"));
        failure.iter().filter(|_| failure != self.last_failure).for_each(warn);
        self.last_failure = failure;
        if let Ok(tally) = round
            && !std::mem::replace(&mut self.has_caught_up, true)
        {
            let news = if tally.records > 0 { imported(&tally) + " " } else { String::new() };
            note(format!("{news}Up to date, and waiting for more."));
        }
    }

    fn show_progress(&mut self, done: u64, total: u64) {
        if total < WORTH_A_BAR || (self.has_caught_up && self.bar.is_none()) {
            return;
        }
        let (bar, told_at) = self.bar.get_or_insert_with(|| (bar(total), Instant::now()));
        bar.set_position(done);
        if bar.is_hidden() && told_at.elapsed() >= PROGRESS_INTERVAL {
            *told_at = Instant::now();
            note(format!("Read {} of {}.", format::size(done), format::size(total)));
        }
    }

    fn warn(&self, message: String) {
        match &self.bar {
            Some((bar, _)) => bar.suspend(|| warn(message)),
            None => warn(message),
        }
    }
}

pub(crate) fn list(places: &[Place]) -> String {
    Vec::from_iter(places.iter().map(|place| name(&place.path))).join(", ")
}

fn imported(tally: &Tally) -> String {
    let news = match tally.model_calls {
        0 => count(tally.records, "record"),
        calls => count(calls, "model call"),
    };
    let files = count(tally.files.values().sum(), "file");
    match Vec::from_iter(&tally.files).as_slice() {
        [] => format!("Imported {news}."),
        [(format, _)] => format!("Imported {news} from {files} ({format})."),
        formats => {
            let formats = formats.iter().map(|(format, files)| format!("{format}: {files}"));
            format!("Imported {news} from {files} ({}).", Vec::from_iter(formats).join(", "))
        }
    }
}

fn name(path: &Path) -> String {
    text::line(&format::folder(&path.to_string_lossy()))
}

fn bar(total: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("Importing {wide_bar} {bytes} of {total_bytes}, {eta} left");
    ProgressBar::new(total)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
