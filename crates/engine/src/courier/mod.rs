//! The way into the ledger for a command that an agent may have started.

mod counter;
mod enclosing;
mod signpost;
mod terms;

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use wakeline_model::{Labels, Report, SessionId};

pub(crate) use self::counter::Counter;
use self::counter::Receipt;
pub use self::enclosing::EnclosingRun;
pub(crate) use self::signpost::parent;
pub(crate) use self::terms::Terms;
use crate::alert::Journal;
use crate::config::{Retrying, Settings};
use crate::record::Stamp;
use crate::replay::Understudy;
use crate::shared_store::SharedStore;
use crate::socket::Line;
use crate::{Appended, Home, Intake};

/// Under `wakeline run` it hands reports to the run, whose session they join and whose payload
/// policy applies. Once the run is gone it stores them itself, on the same terms.
pub struct Courier {
    run: Option<SessionId>,
    labels: Labels,
    line: Mutex<Option<Line>>,
    own: Intake,
    retrying: Retrying,
    is_replay: bool,
}

impl Courier {
    /// Does not touch the store. `labels` win over what the reports say.
    pub fn open(home: &Home, settings: &Settings, labels: Labels) -> Self {
        let Some(EnclosingRun { folder, terms }) = EnclosingRun::find() else {
            let mut all = Labels { tags: settings.tags(), ..Labels::default() };
            all.update(&labels);
            let own = intake(home.clone(), settings, Stamp::default());
            let retrying = settings.retrying();
            let line = Mutex::default();
            return Self { run: None, labels: all, line, own, retrying, is_replay: false };
        };
        let retrying = settings.retrying_under(terms.retrying.clone());
        // The run cannot know that this command was told to keep less.
        let (settings, line) = match settings.withholding_flags() {
            Some(flags) => (terms.settings().with_flags(flags), None),
            None => (terms.settings(), counter::connect(&folder).ok()),
        };
        let own = intake(terms.home(), &settings, terms.stamp());
        let is_replay = Understudy::of(&folder).is_some();
        Self { run: Some(terms.run), labels, line: Mutex::new(line), own, retrying, is_replay }
    }

    /// Under a run, as the run was told when it started.
    pub fn retrying(&self) -> &Retrying {
        &self.retrying
    }

    /// The run whose session the reports join, so that they need name none.
    pub fn run(&self) -> Option<&SessionId> {
        self.run.as_ref()
    }

    /// Lets an alerter know of what it stores itself. What a run takes, the run alerts on.
    pub fn keep_journal(&self, journal: Journal) {
        self.own.keep_journal(journal);
    }

    /// See [`Intake::note_loss`].
    pub fn note_loss(&self, summary: String) {
        self.own.note_loss(summary);
    }

    /// Blocks until all of the reports are stored, or none. See [`Intake::take`].
    pub fn take(&self, mut reports: Vec<Report>) -> Result<Appended> {
        reports.iter_mut().for_each(|report| report.labels.update(&self.labels));
        let mut line = self.line.lock();
        if let Some(Ok(receipt)) = line.as_mut().map(|line| line.ask::<Receipt>(&reports)) {
            return receipt.map_err(anyhow::Error::msg);
        }
        // The run may have stored them before it went, in which case they are ignored.
        *line = None;
        // Only the run knows which names are those of the session that it replays.
        reports.iter_mut().filter(|_| self.is_replay).for_each(|report| report.names.clear());
        self.own.take(reports)
    }
}

fn intake(home: Home, settings: &Settings, stamp: Stamp) -> Intake {
    Intake::through(Arc::new(SharedStore::new(home)), settings, stamp)
}
