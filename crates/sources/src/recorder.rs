//! Decodes and stores on a thread of its own, so that a relay never waits for either.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{iter, thread};

use jiff::Timestamp;
use parking_lot::Mutex;
use wakeline_engine::Courier;
use wakeline_model::{Phase, Report};

/// How much traffic may wait for the store.
const BUDGET: usize = 96 << 20;
/// What an entry costs beyond its own bytes.
const ENTRY_COST: usize = 256;
const LARGEST_BATCH: usize = 256;
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(1);
/// For a store that hangs. One that fails is given up at once.
const CLOSING_PATIENCE: Duration = Duration::from_secs(20);

/// Where a relay's reports go.
pub struct Destination {
    pub courier: Courier,
    /// Tells the user what is not being recorded.
    pub warn: fn(String),
}

pub(crate) trait Decoder: Send + 'static {
    type News: Send;

    fn see(&mut self, news: Self::News, at: Timestamp) -> Vec<Report>;

    /// Some news was dropped at this point.
    fn skip(&mut self, cause: &str, at: Timestamp) -> Vec<Report>;
}

pub(crate) struct Recorder<N> {
    feed: Feed<N>,
    /// Dropped to cut the pause between retries short.
    open: Sender<()>,
    done: Receiver<()>,
    warn: fn(String),
}

/// The relay's end. It never blocks.
pub(crate) struct Feed<N> {
    entries: Sender<(Entry<N>, Timestamp)>,
    backlog: Arc<Mutex<Backlog>>,
}

enum Entry<N> {
    /// With its cost.
    News(N, usize),
    Gap,
    Last(N),
}

#[derive(Default)]
struct Backlog {
    bytes: usize,
    is_dropping: bool,
}

struct Worker<D: Decoder> {
    decoder: D,
    destination: Destination,
    entries: Receiver<(Entry<D::News>, Timestamp)>,
    backlog: Arc<Mutex<Backlog>>,
    open: Receiver<()>,
    is_last_seen: bool,
    has_given_up: bool,
    lost: usize,
}

impl<N: Send + 'static> Recorder<N> {
    pub(crate) fn start(decoder: impl Decoder<News = N>, destination: Destination) -> Self {
        let (sender, entries) = mpsc::channel();
        let ((open, is_open), (finished, done)) = (mpsc::channel(), mpsc::channel());
        let feed = Feed { entries: sender, backlog: Arc::default() };
        let (warn, backlog) = (destination.warn, feed.backlog.clone());
        let worker = Worker {
            decoder,
            destination,
            entries,
            backlog,
            open: is_open,
            is_last_seen: false,
            has_given_up: false,
            lost: 0,
        };
        thread::spawn(move || {
            worker.work();
            finished.send(())
        });
        Self { feed, open, done, warn }
    }

    pub(crate) fn feed(&self) -> Feed<N> {
        self.feed.clone()
    }

    /// Returns once all is stored, or the user knows that it is not.
    pub(crate) fn finish(self, last: N) {
        let _ = self.feed.entries.send((Entry::Last(last), Timestamp::now()));
        drop(self.open);
        if self.done.recv_timeout(CLOSING_PATIENCE).is_err() {
            (self.warn)("gave up waiting for the store: the last steps are not recorded".into());
        }
    }
}

impl<N> Clone for Feed<N> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), backlog: self.backlog.clone() }
    }
}

impl<N> Feed<N> {
    pub(crate) fn tell(&self, news: N, bytes: usize) {
        let cost = bytes + ENTRY_COST;
        // Held while sending, so that entries are in the order of their times.
        let mut backlog = self.backlog.lock();
        // One long gap costs fewer messages than many short ones.
        let room = if backlog.is_dropping { BUDGET / 2 } else { BUDGET };
        let fits = backlog.bytes + cost <= room;
        let entry = match (fits, std::mem::replace(&mut backlog.is_dropping, !fits)) {
            (true, _) => Entry::News(news, cost),
            (false, false) => Entry::Gap,
            (false, true) => return,
        };
        backlog.bytes += if fits { cost } else { 0 };
        let _ = self.entries.send((entry, Timestamp::now()));
    }
}

impl<D: Decoder> Worker<D> {
    fn work(mut self) {
        while !self.is_last_seen
            && let Ok(first) = self.entries.recv()
        {
            let waiting = self.entries.try_iter().take(LARGEST_BATCH);
            let batch: Vec<_> = iter::once(first).chain(waiting).collect();
            let reports: Vec<_> = batch.into_iter().flat_map(|it| self.decode(it)).collect();
            if !reports.is_empty() && (self.has_given_up || !self.store(&reports)) {
                self.has_given_up = true;
                self.lost += reports.iter().filter(|report| is_whole_step(report)).count();
            }
        }
        if self.has_given_up {
            (self.destination.warn)(format!("steps that were not recorded: {}", self.lost));
        }
    }

    fn decode(&mut self, (entry, at): (Entry<D::News>, Timestamp)) -> Vec<Report> {
        match entry {
            _ if self.is_last_seen => Vec::new(),
            Entry::News(news, cost) => {
                self.backlog.lock().bytes -= cost;
                self.decoder.see(news, at)
            }
            Entry::Gap => {
                let cause = "the store was too far behind";
                (self.destination.warn)(format!("some messages were not recorded: {cause}"));
                self.destination.courier.note_loss(format!("Messages were not recorded: {cause}"));
                self.decoder.skip(cause, at)
            }
            Entry::Last(news) => {
                self.is_last_seen = true;
                self.decoder.see(news, at)
            }
        }
    }

    /// Keeps trying until the relay has ended, and then once more.
    fn store(&self, reports: &[Report]) -> bool {
        let take = || self.destination.courier.take(reports.to_vec());
        let Err(error) = take() else { return true };
        (self.destination.warn)(format!("cannot record for now: {error:#}"));
        loop {
            let is_open =
                self.open.recv_timeout(PAUSE_BEFORE_RETRY) == Err(RecvTimeoutError::Timeout);
            let is_stored = take().is_ok();
            if is_stored || !is_open {
                return is_stored;
            }
        }
    }
}

fn is_whole_step(report: &Report) -> bool {
    report.activity().is_some_and(|it| it.summary.phase == Phase::Whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_backlog_makes_one_gap_that_lasts_until_half_of_it_is_free() {
        let (entries, received) = mpsc::channel();
        let feed = Feed { entries, backlog: Arc::default() };
        for (news, bytes) in [('a', BUDGET * 3 / 4), ('b', BUDGET / 2), ('c', 1)] {
            feed.tell(news, bytes);
        }
        feed.backlog.lock().bytes = 0;
        feed.tell('d', 1);

        let letter = |(entry, _)| if let Entry::News(news, _) = entry { news } else { '_' };
        assert_eq!(String::from_iter(received.try_iter().map(letter)), "a_d");
    }
}
