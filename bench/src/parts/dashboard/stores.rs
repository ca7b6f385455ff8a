//! Large stores, filled through `serve`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use wakeline_e2e::Sandbox;

use crate::parts::Bench;
use crate::servers::Wakeline;
use crate::traffic::Client;
use crate::traffic::events::Session;

pub(crate) const DAYS: i64 = 30;
pub(crate) const SESSION_STEPS: usize = 100;
/// The last session of a store of many.
pub(crate) const LATEST: &str = "run-0";
pub(super) const LONG_SESSION: &str = "long";
pub(super) const LARGE_RESULT: &str = "large";

const SESSIONS_PER_REQUEST: usize = 20;
const EVENTS_PER_REQUEST: usize = 1_000;
/// Marks a store that was filled to the end.
const WHOLE: &str = "whole";

pub(crate) struct Stores<'a> {
    bench: &'a Bench,
    folder: PathBuf,
    pub(super) sandbox: Sandbox,
}

pub(crate) struct Store<'a> {
    stores: &'a Stores<'a>,
    home: PathBuf,
}

impl<'a> Stores<'a> {
    /// Those in `kept_in` outlast the run, and are used again.
    pub(crate) fn new(bench: &'a Bench, kept_in: Option<PathBuf>) -> Result<Self> {
        let sandbox = Sandbox::try_new()?;
        Ok(Self { bench, folder: kept_in.unwrap_or_else(|| sandbox.scratch()), sandbox })
    }

    /// `count`, or a hundredth of it in a quick run.
    pub(crate) fn scaled(&self, count: usize) -> usize {
        self.bench.scaled(self.bench.scaled(count))
    }

    pub(crate) async fn of_many_sessions(&self, steps: usize) -> Result<Store<'_>> {
        self.store(&format!("{steps}-steps"), 2, many_sessions(steps)).await
    }

    /// [`LONG_SESSION`] with so many steps, and [`LARGE_RESULT`] with a result of so many bytes.
    pub(super) async fn of_extremes(&self, steps: usize, bytes: usize) -> Result<Store<'_>> {
        let start = Timestamp::now() - SignedDuration::from_hours(3 * 24);
        let long = Session::start(LONG_SESSION, 1, start).work(steps).end();
        let large = Session::start(LARGE_RESULT, 2, start).read(bytes).end();
        let requests = long.chunks(EVENTS_PER_REQUEST).chain([&*large]).map(|it| it.join("\n"));
        self.store(&format!("session-of-{steps}-steps"), 1, requests).await
    }

    async fn store(
        &self,
        name: &str,
        senders: usize,
        requests: impl Iterator<Item = String>,
    ) -> Result<Store<'_>> {
        let store = Store { stores: self, home: self.folder.join(name) };
        if !store.home.join(WHOLE).exists() {
            eprintln!("dashboard: filling {}", store.home.display());
            store.fill(senders, requests).await?;
        }
        Ok(store)
    }
}

/// Requests with sessions of one size, spread evenly over the last days.
pub(crate) fn many_sessions(steps: usize) -> impl DoubleEndedIterator<Item = String> {
    let count = steps / SESSION_STEPS;
    let latest = Timestamp::now() - SignedDuration::from_mins(10);
    let gap = SignedDuration::from_hours(24 * (DAYS - 1)) / count as i32;
    let session = move |number: usize| {
        let age = count - 1 - number;
        let session = Session::start(&format!("run-{age}"), age as u64, latest - gap * age as i32);
        session.work(SESSION_STEPS).end().join("\n") + "\n"
    };
    let firsts = (0..count).step_by(SESSIONS_PER_REQUEST);
    firsts.map(move |first| (first..count.min(first + SESSIONS_PER_REQUEST)).map(session).collect())
}

/// An event for [`LATEST`].
pub(crate) fn one_more_step() -> String {
    let usage = json!({ "input_tokens": 900, "output_tokens": 40 });
    json!({ "type": "model_call", "session_id": LATEST, "model": "gpt-5", "usage": usage })
        .to_string()
}

impl Store<'_> {
    pub(super) async fn serve(&self) -> Result<Wakeline> {
        Wakeline::serve_from(&self.stores.bench.wakeline, &self.home).await
    }

    /// A command of Wakeline's on it.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.stores.sandbox.command(&self.stores.bench.wakeline);
        command.env("WAKELINE_HOME", &self.home).args(arguments);
        command
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<()> {
        let output = self.command(arguments).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    async fn fill(&self, senders: usize, requests: impl Iterator<Item = String>) -> Result<()> {
        if self.home.exists() {
            fs::remove_dir_all(&self.home)?;
        }
        fs::create_dir_all(&self.home)?;
        let (started, mut server) = (Instant::now(), self.serve().await?);
        let client = Client::new(server.address());
        let sent = stream::iter(requests).map(|events| client.report(events));
        sent.buffered(senders).try_collect::<()>().await?;
        server.stop().await?;
        let stored = started.elapsed();
        // A search completes the index, which a server would otherwise work on while it is timed.
        self.run(&["search", "--limit", "1", "error"])?;
        eprintln!("dashboard: stored after {stored:.0?}, indexed after {:.0?}", started.elapsed());
        Ok(fs::write(self.home.join(WHOLE), "")?)
    }
}
