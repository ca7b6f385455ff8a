//! The thread that looks at what has arrived.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::dispatch::Dispatch;
use super::follower::Stretch;
use super::journal::{Arrival, FRESH_FOR};
use super::watch::{Finding, Moment, Watches};
use super::{Journal, Plan, Task};
use crate::Home;
use crate::config::Settings;
use crate::home::FileIdentity;
use crate::read::Reader;

const INTERVAL: Duration = Duration::from_millis(500);
/// Of arrivals, for a store that can be written and not read.
const LONGEST_BACKLOG: usize = 16 * 1024;

pub(super) struct Worker<'a> {
    home: Home,
    settings: Settings,
    journal: Journal,
    watches: Watches<'a>,
    dispatch: Dispatch,
    /// With the file that it reads.
    reader: Option<(Reader, Option<FileIdentity>)>,
    /// Each is kept until the store has let it be dealt with.
    arrivals: Vec<Arrival>,
    findings: Vec<Finding<'a>>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(
        home: Home,
        settings: Settings,
        plan: &'a Plan,
        journal: Journal,
        dispatch: Dispatch,
    ) -> Self {
        let (watches, reader) = (Watches::of(plan), None);
        let (arrivals, findings) = Default::default();
        Self { home, settings, journal, watches, dispatch, reader, arrivals, findings }
    }

    pub(super) fn work(mut self, is_open: &Receiver<()>) {
        while is_open.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.turn(false);
        }
        self.turn(true);
        self.findings.iter().for_each(|finding| self.dispatch.send_unstored(finding));
        self.dispatch.close();
    }

    fn turn(&mut self, is_closing: bool) {
        let now = Timestamp::now();
        self.dispatch.show_held();
        for finding in self.watches.on_outage(self.journal.outage(), now, is_closing) {
            self.dispatch.send_unstored(&finding);
        }
        if let Some(summary) = self.journal.take_loss() {
            self.findings.extend(self.watches.on_loss(&summary, now));
        }
        if !self.home.duty().is_on() {
            self.findings.drain(..).for_each(|finding| self.dispatch.send_unstored(&finding));
            return;
        }
        self.arrivals.extend(self.journal.take_arrivals());
        let trouble = self.look(now, is_closing).err().map(|error| format!("{error:#}"));
        self.dispatch.console.report(Task::Raising, trouble.as_deref());
        self.arrivals.drain(..self.arrivals.len().saturating_sub(LONGEST_BACKLOG));
    }

    /// The store is opened anew after a failure, and when its file was deleted or replaced.
    fn look(&mut self, now: Timestamp, is_closing: bool) -> Result<()> {
        let follows = self.home.is_on_clickhouse();
        let is_idle =
            self.arrivals.is_empty() && self.findings.is_empty() && !self.watches.is_waiting();
        if is_idle && !follows {
            return Ok(());
        }
        let mut reader = match self.reader.take() {
            Some((reader, file)) if file == self.home.store_identity() => reader,
            _ => Reader::as_stored(&self.home, &self.settings)?,
        };
        let stretch = follows.then(|| Stretch::next(reader.store.as_ref())).transpose()?;
        let since = stretch.as_ref().map_or(now, |it| it.from.at.min(now)) - FRESH_FOR;
        if let Some(stretch) = &stretch {
            self.arrivals = self.journal.news_among(&stretch.observations, since, now);
        }
        let moment = Moment { now, since, is_closing };
        self.watches.look(&mut reader, &self.arrivals, moment, &mut self.findings)?;
        self.arrivals.clear();
        self.dispatch.raise(reader.store.as_mut(), &self.findings)?;
        self.findings.clear();
        stretch.into_iter().try_for_each(|stretch| stretch.finish(reader.store.as_mut()))?;
        self.reader = Some((reader, self.home.store_identity()));
        Ok(())
    }
}
