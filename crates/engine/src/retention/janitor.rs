//! Looks after the store beside a command that records.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::bulletin::is_full;
use super::caretaker::{Caretaker, Notice};
use super::limits::{Fill, Limits};
use super::{log, relay};
use crate::chore::Chore;
use crate::config::Settings;
use crate::{Home, Intake};

/// It looks often enough for writers of this many bytes a second,
const FASTEST_GROWTH: f64 = 500e6;
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// and for one that it had not reckoned with.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How long a round may hold up the end of the process, unless the store is over its limit.
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);

/// Has a last look when it is dropped.
pub struct Janitor {
    bell: Bell,
    stop: Option<Sender<()>>,
    /// Closed as the thread ends.
    stopped: Receiver<()>,
    _log_keeper: Option<Chore>,
}

/// For a writer that would rather wait than overfill the store.
#[derive(Clone)]
pub(crate) struct Bell(Arc<Shared>);

struct Shared {
    home: Home,
    limits: Limits,
    caretaker: Mutex<Caretaker>,
    tell: Box<dyn Fn(Notice) + Send + Sync>,
    is_dismissed: AtomicBool,
}

impl Janitor {
    /// What is amiss already is told before this returns.
    pub fn start(
        home: &Home,
        settings: &Settings,
        tell: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Self {
        let mut caretaker = Caretaker::new(home, settings);
        caretaker.greet(&tell);
        let shared = Arc::new(Shared {
            home: home.clone(),
            limits: settings.retention(home),
            caretaker: Mutex::new(caretaker),
            tell: Box::new(tell),
            is_dismissed: AtomicBool::new(false),
        });
        let ((stop, told_to_stop), (alive, stopped)) = (mpsc::channel(), mpsc::channel());
        let log_keeper = (shared.limits.bytes.is_some() && !home.is_on_clickhouse())
            .then(|| log::keep_trimmed(home.clone(), shared.limits, shared.pause()));
        let bell = Bell(Arc::clone(&shared));
        thread::spawn(move || {
            let _alive: Sender<()> = alive;
            shared.look();
            while told_to_stop.recv_timeout(shared.pause()) == Err(RecvTimeoutError::Timeout) {
                shared.look();
            }
            shared.look();
        });
        Self { bell, stop: Some(stop), stopped, _log_keeper: log_keeper }
    }

    /// From now on [`Intake::make_room`] waits for this, if the store is a file.
    pub fn attend(&self, intake: &Intake) {
        if !self.bell.0.home.is_on_clickhouse() {
            intake.heed(self.bell.clone());
        }
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let shared = &self.bell.0;
        self.stop = None;
        if self.stopped.recv_timeout(CLOSING_PATIENCE) != Err(RecvTimeoutError::Timeout) {
            return;
        }
        if shared.reaches(Fill::FULL_AT) && !is_full(&shared.home) {
            (shared.tell)(Notice::Lingering);
        } else {
            shared.is_dismissed.store(true, Ordering::Relaxed);
        }
        let _ = self.stopped.recv();
    }
}

impl Bell {
    pub(crate) fn make_room(&self) {
        if self.0.reaches(Fill::PRESSING_AT) && !is_full(&self.0.home) {
            self.0.look();
        }
    }
}

impl Shared {
    fn look(&self) {
        self.caretaker.lock().look(&self.tell, &|| !self.is_dismissed.load(Ordering::Relaxed));
    }

    fn reaches(&self, mark: u64) -> bool {
        self.limits.fill(&self.home).is_some_and(|fill| fill.reaches(mark))
    }

    fn pause(&self) -> Duration {
        if self.home.is_on_clickhouse() {
            return relay::LOOK_EVERY;
        }
        let pause = |limit| Duration::from_secs_f64(limit as f64 / FASTEST_GROWTH);
        self.limits.bytes.map_or(LONGEST_PAUSE, pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}
