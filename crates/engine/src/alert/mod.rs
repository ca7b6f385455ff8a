//! Raises the alarm while a run is live.
//!
//! Whatever records notes what it has stored in a [`Journal`], and waits for nothing. One thread
//! holds that against the rules, and raises alerts in the store, which knows a repeat. The store is
//! the queue as well: a thread for each destination empties it, and a later process sends what this
//! one could not. On ClickHouse the `follower` takes the journal's place, in the worker alone.

mod dispatch;
pub(crate) mod follower;
mod history;
mod journal;
mod message;
mod rule;
mod send;
mod watch;
mod worker;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use self::dispatch::Dispatch;
pub use self::history::{AlertStatus, AlertView};
pub use self::journal::Journal;
pub(crate) use self::message::Links;
pub use self::message::{Alert, AlertKind, Spent};
pub(crate) use self::rule::{Budget, Condition, Limit, Rule, Scope};
pub use self::rule::{Per, Plan};
pub(crate) use self::send::{Channel, Dialect, Program, Running, Webhook};
pub use self::send::{Destination, test};
use self::worker::Worker;
use crate::Home;
use crate::config::Settings;
use crate::pipeline::spawn_behind_proxy;

/// How long an exit waits for the last look at the store, and then for the destinations.
const CLOSING_PATIENCE: Duration = Duration::from_secs(8);

/// The terminal of the command that records.
pub trait Console: Send + Sync {
    /// Whether no agent has it.
    fn is_free(&self) -> bool;

    /// Called only while it is free.
    fn show(&self, alert: &Alert);

    /// Says why a task fails, or with `None` that it does not. It may be said many times.
    fn report(&self, task: Task, trouble: Option<&str>);
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Task {
    #[strum(to_string = "raise alerts")]
    Raising,
    /// To the destination of this name.
    #[strum(to_string = "alert {0}")]
    Sending(String),
}

pub struct Alerter {
    journal: Journal,
    /// Dropped to close.
    open: Sender<()>,
    done: Receiver<()>,
}

impl Alerter {
    pub fn start(
        home: &Home,
        settings: &Settings,
        plan: Plan,
        console: Arc<dyn Console>,
    ) -> Result<Self> {
        // A price file that cannot be read would blind every look.
        settings.prices()?;
        let journal = Journal::open(Timestamp::now());
        let dispatch = Dispatch::start(home, settings, &plan, console)?;
        let (home, settings, read) = (home.clone(), settings.clone(), journal.clone());
        let ((open, is_open), (finished, done)) = (mpsc::channel(), mpsc::channel());
        spawn_behind_proxy(move || {
            Worker::new(home, settings, &plan, read, dispatch).work(&is_open);
            finished.send(())
        });
        Ok(Self { journal, open, done })
    }

    pub fn journal(&self) -> Journal {
        self.journal.clone()
    }

    /// Takes a last look, and gives the destinations a few seconds. The rest waits for the next
    /// process. Returns `false` if the store did not let it finish.
    pub fn finish(self) -> bool {
        drop(self.open);
        self.done.recv_timeout(CLOSING_PATIENCE).is_ok()
    }
}
