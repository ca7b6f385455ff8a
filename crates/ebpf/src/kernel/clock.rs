//! The probes tell the time since boot.

use jiff::{SignedDuration, Timestamp};
use rustix::time::{ClockId, clock_gettime};

/// A smaller difference is only the time between reading the two clocks.
const SMALLEST_JUMP: SignedDuration = SignedDuration::from_millis(100);

#[derive(Clone, Copy)]
pub(super) struct Clock {
    boot: Timestamp,
}

impl Clock {
    pub(super) fn read() -> Self {
        let uptime = clock_gettime(ClockId::Boottime);
        Self { boot: Timestamp::now() - SignedDuration::new(uptime.tv_sec, uptime.tv_nsec as i32) }
    }

    /// Follows the system's clock if that has been set, and otherwise keeps events in order.
    pub(super) fn adjust(&mut self) {
        let now = Self::read();
        if now.boot.duration_since(self.boot).abs() > SMALLEST_JUMP {
            *self = now;
        }
    }

    pub(super) fn time_of(self, uptime_ns: u64) -> Timestamp {
        self.boot + SignedDuration::from_nanos(uptime_ns.cast_signed())
    }

    /// As `/proc` gives the start of a process.
    pub(super) fn ticks_of(uptime_ns: u64) -> u64 {
        uptime_ns / (1_000_000_000 / procfs::ticks_per_second())
    }
}
