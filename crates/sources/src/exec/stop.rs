use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use wakeline_engine::run::is_ignored;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Goes up once Wakeline has been told to stop.
pub(super) struct StopFlag(Arc<AtomicBool>);

impl StopFlag {
    pub(super) fn register() -> io::Result<Self> {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|it| !is_ignored(*it)) {
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
        }
        Ok(Self(flag))
    }

    pub(super) fn is_up(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Blocks that long, unless it goes up.
    pub(super) fn stays_down_for(&self, wait: Duration) -> bool {
        let started = Instant::now();
        while !self.is_up() && started.elapsed() < wait {
            thread::sleep(POLL_INTERVAL.min(wait));
        }
        !self.is_up()
    }
}
