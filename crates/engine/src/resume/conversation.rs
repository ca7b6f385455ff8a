//! Finds the agent's own conversation: one that the session's runs took part in, and of which the
//! agent still has its log.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use wakeline_decode::logs::{AnyLog, Decoded, Origin, Splitter};
use wakeline_model::{CallSummary, NameOrigin, Observation, Report, SessionName};
use wildmatch::WildMatch;

use super::runs::EarlierRun;
use crate::agents::Resume;
use crate::run::Environment;

/// How far the time of a reply in a log may be from its time on the wire.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(3);

pub(super) struct Logs {
    resume: &'static Resume,
    pub(super) folder: PathBuf,
}

/// When the replies of a run ended, by their counts of tokens.
struct Replies(HashMap<(u64, u64), Vec<Timestamp>>);

impl Logs {
    pub(super) fn new(
        resume: &'static Resume,
        environment: &Environment,
        workspace: &Path,
    ) -> Self {
        let usual = || Some(Path::new(environment.get("HOME")?).join(resume.folder));
        let folder = environment.get(resume.folder_variable).map(PathBuf::from).or_else(usual);
        Self { resume, folder: workspace.join(folder.unwrap_or_default()) }
    }

    /// That of the latest run which had one. A run may have several: a user starts afresh, while a
    /// headless agent only starts other agents.
    pub(super) fn conversation(&self, runs: &[EarlierRun], is_headless: bool) -> Option<String> {
        let mut named = runs.iter().rev().map(|run| self.conversations(run));
        let ids = named.find(|ids| !ids.is_empty())?;
        let id = if is_headless { ids.first() } else { ids.last() };
        id.filter(|id| !self.files(id).is_empty()).cloned()
    }

    fn conversations(&self, run: &EarlierRun) -> Vec<String> {
        // Its telemetry comes in batches, and the last is lost in a crash. Its log is never behind.
        let logged = if self.resume.is_nameless { self.logged_conversations(run) } else { vec![] };
        if !logged.is_empty() {
            return logged;
        }
        let is_main = |call: &&Observation| {
            call.model_call()
                .is_some_and(|it| !it.lineage.is_side && it.lineage.sub_agent.is_none())
        };
        let calls = run.seen.iter().filter(is_main);
        let mut ids = Vec::from_iter(calls.filter_map(|call| conversation_among(&call.names)));
        ids.dedup();
        ids
    }

    /// Those whose logs hold a reply of the run, by the time of that reply.
    fn logged_conversations(&self, run: &EarlierRun) -> Vec<String> {
        let Some(first) = run.calls().next() else { return Vec::new() };
        let is_recent =
            |path: &PathBuf| written_at(path) > Some(first.summary.started_at - CLOCK_SLACK);
        let reports = self.files("*").into_iter().filter(is_recent).flat_map(|path| read(&path));
        let replies = Replies::of(run);
        let is_of_run = |report: &Report| {
            let logged = report.call().filter(|call| call.sub_agent.is_none());
            logged.is_some_and(|it| replies.contains(&it.summary))
        };
        let mut reports = Vec::from_iter(reports.filter(is_of_run));
        reports.sort_by_key(Report::at);
        reports.iter().filter_map(|report| conversation_among(&report.names)).collect()
    }

    fn files(&self, conversation: &str) -> Vec<PathBuf> {
        let pattern = (self.resume.log)(conversation);
        pattern.split('/').map(WildMatch::new).fold(vec![self.folder.clone()], |folders, name| {
            let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
            let matching = entries.filter(|it| name.matches(&it.file_name().to_string_lossy()));
            matching.map(|entry| entry.path()).collect()
        })
    }
}

impl Replies {
    fn of(run: &EarlierRun) -> Self {
        let mut ends = HashMap::<_, Vec<_>>::new();
        for call in run.calls() {
            if let Some(counts) = counts(&call.summary) {
                ends.entry(counts).or_default().push(call.summary.ended_at);
            }
        }
        Self(ends)
    }

    fn contains(&self, logged: &CallSummary) -> bool {
        let mut ends = counts(logged).and_then(|it| self.0.get(&it)).into_iter().flatten();
        ends.any(|end| logged.ended_at.duration_since(*end).abs() < CLOCK_SLACK)
    }
}

/// Only a UUID, as it goes into a command line.
fn conversation_among(names: &[SessionName]) -> Option<String> {
    let id = names.iter().find(|name| name.origin == NameOrigin::Agent)?.id.as_str();
    let groups =
        id.split('-').map(|it| it.bytes().all(|it| it.is_ascii_hexdigit()).then_some(it.len()));
    groups.eq([8, 4, 4, 4, 12].map(Some)).then(|| id.to_owned())
}

fn counts(call: &CallSummary) -> Option<(u64, u64)> {
    call.usage().and_then(|it| it.input_tokens.zip(it.output_tokens))
}

fn written_at(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// As much as can be read.
fn read(path: &Path) -> Vec<Report> {
    let (mut log, mut splitter, mut decoded) =
        (AnyLog::new(Origin::default()), Splitter::default(), Decoded::default());
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).lines());
    for line in lines.map_while(Result::ok) {
        splitter.push(&(line + "\n"), &mut |record| log.read(record, &mut decoded));
    }
    log.flush(&mut decoded);
    decoded.reports
}
