//! What one agent uses, and what was lost of it. No I/O.

use std::collections::HashSet;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::Vitals;

use crate::census::Usage;
use crate::sighting::{ProcessId, Unread};

/// Vitals are told often at first, and then ever less so.
const FIRST_INTERVAL: SignedDuration = SignedDuration::from_secs(1);
const LONGEST_INTERVAL: SignedDuration = SignedDuration::from_secs(30);
const MOST_UNREAD: usize = 32;

pub(super) struct Account {
    pub(super) root: ProcessId,
    /// The end of the last gap that was told.
    pub(super) whole_since: Timestamp,
    ended_cpu: Duration,
    latest: Vitals,
    told: Option<Vitals>,
    interval: SignedDuration,
    lost_in_kernel: u64,
    lost_in_queue: u64,
    last_loss_at: Option<Timestamp>,
    unread: HashSet<(String, String)>,
}

impl Account {
    pub(super) fn new(root: ProcessId, started_at: Timestamp) -> Self {
        let latest = Vitals { at: started_at, ..Vitals::default() };
        Self {
            root,
            whole_since: started_at,
            ended_cpu: Duration::ZERO,
            latest,
            told: None,
            interval: FIRST_INTERVAL,
            lost_in_kernel: 0,
            lost_in_queue: 0,
            last_loss_at: None,
            unread: HashSet::new(),
        }
    }

    /// `usage` has its peak of memory, which no sample may have met.
    pub(super) fn add_ended(&mut self, usage: Usage) {
        self.ended_cpu += usage.cpu;
        self.latest.peak_memory_bytes = self.latest.peak_memory_bytes.max(usage.resident_bytes);
    }

    pub(super) fn count_unqueued(&mut self) {
        self.lost_in_queue += 1;
    }

    /// `lost` is the probes' own count.
    pub(super) fn note_losses(&mut self, lost: u64, now: Timestamp) {
        if std::mem::replace(&mut self.lost_in_kernel, lost) < lost {
            self.last_loss_at = Some(now);
        }
    }

    pub(super) fn has_lost_since(&self, at: Timestamp) -> bool {
        self.last_loss_at.is_some_and(|loss| loss >= at)
    }

    /// Whether it is news.
    pub(super) fn note_unread(&mut self, Unread { host, why, .. }: &Unread) -> bool {
        self.unread.len() < MOST_UNREAD && self.unread.insert((host.clone(), why.clone()))
    }

    /// Takes the usage of its living processes. Returns the vitals if they are due.
    pub(super) fn sample(&mut self, living: &[Usage], now: Timestamp) -> Option<Vitals> {
        let cpu = self.ended_cpu + living.iter().map(|usage| usage.cpu).sum::<Duration>();
        let cpu_ms = (cpu.as_millis() as u64).max(self.latest.cpu_ms);
        let elapsed_ms = now.duration_since(self.latest.at).as_millis().max(1) as u64;
        let memory_bytes = living.iter().map(|usage| usage.resident_bytes).sum();
        let cpu_percent = (cpu_ms - self.latest.cpu_ms) * 100 / elapsed_ms;
        self.latest = Vitals {
            at: now,
            processes: living.len() as u32,
            cpu_ms,
            cpu_percent: if living.is_empty() { 0 } else { cpu_percent as u32 },
            memory_bytes,
            peak_memory_bytes: memory_bytes.max(self.latest.peak_memory_bytes),
            lost_events: self.lost_in_kernel + self.lost_in_queue,
        };
        let is_due = self.told.as_ref().is_none_or(|told| {
            told.lost_events != self.latest.lost_events || told.at + self.interval <= now
        });
        is_due.then(|| self.tell())
    }

    pub(super) fn tell(&mut self) -> Vitals {
        self.interval = (self.interval * 2).min(LONGEST_INTERVAL);
        self.told.insert(self.latest.clone()).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn usage(cpu_ms: u64, resident_bytes: u64) -> Usage {
        Usage { cpu: Duration::from_millis(cpu_ms), resident_bytes }
    }

    fn account() -> Account {
        Account::new(ProcessId { pid: 1, start_ticks: 0 }, at(0))
    }

    #[test]
    fn cpu_includes_the_processes_that_have_ended_and_the_peak_outlasts_them() {
        let mut account = account();
        account.sample(&[usage(100, 10), usage(100, 90)], at(2));
        account.add_ended(usage(600, 95));
        let vitals = account.sample(&[usage(600, 20)], at(4)).unwrap();
        assert_eq!((vitals.processes, vitals.cpu_ms, vitals.cpu_percent), (1, 1200, 50));
        assert_eq!((vitals.memory_bytes, vitals.peak_memory_bytes), (20, 100));
    }

    #[test]
    fn vitals_are_told_ever_less_often_but_a_loss_at_once() {
        let mut account = account();
        let told = (1..=91).filter(|second| account.sample(&[usage(0, 1)], at(*second)).is_some());
        assert_eq!(Vec::from_iter(told), [1, 3, 7, 15, 31, 61, 91]);
        account.note_losses(2, at(92));
        account.count_unqueued();
        assert_eq!(account.sample(&[usage(0, 1)], at(92)).unwrap().lost_events, 3);
        assert!(account.has_lost_since(at(90)) && !account.has_lost_since(at(93)));
    }
}
