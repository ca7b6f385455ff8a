//! What waits for the recorder. The tracer must keep up with the kernel, so it never waits itself.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use wakeline_ebpf::sighting::{News, Sighting};

use super::link::{self, Report};

const LARGEST_BATCH: usize = 64 << 10;

pub(super) struct Outbox {
    /// They are sent together, as each sending wakes two threads.
    unsent: Vec<u8>,
    batches: Sender<Vec<u8>>,
    queued_bytes: Arc<AtomicUsize>,
    capacity: usize,
    writer: JoinHandle<io::Result<()>>,
}

impl Outbox {
    pub(super) fn new(pipe: impl Write + Send + 'static, capacity: usize) -> Self {
        let (batches, queued) = mpsc::channel();
        let queued_bytes = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&queued_bytes);
        let writer = thread::spawn(move || write(pipe, &queued, &counter));
        Self { unsent: Vec::new(), batches, queued_bytes, capacity, writer }
    }

    /// False if there is no room for it. What is neither a call nor an act has room of its own.
    pub(super) fn offer(&mut self, sighting: Sighting) -> bool {
        let agent = sighting.agent;
        let is_call = matches!(sighting.news, News::Call(_));
        let is_bulk = is_call || matches!(sighting.news, News::Act(_));
        let room = if is_bulk { self.capacity } else { self.capacity.saturating_mul(4) };
        let has_room = self.queued_bytes.load(Ordering::Relaxed) + self.unsent.len() < room;
        if has_room {
            self.send(&Report::Sighting(sighting));
        } else if is_call {
            self.offer(Sighting { agent, news: News::Missed(1) });
        }
        has_room
    }

    pub(super) fn send(&mut self, report: &Report) {
        let _ = link::send(&mut self.unsent, report);
        if self.unsent.len() >= LARGEST_BATCH {
            self.flush();
        }
    }

    pub(super) fn flush(&mut self) {
        if !self.unsent.is_empty() {
            self.queued_bytes.fetch_add(self.unsent.len(), Ordering::Relaxed);
            let _ = self.batches.send(std::mem::take(&mut self.unsent));
        }
    }

    /// Waits until all is written, or the recorder is gone.
    pub(super) fn close(mut self) {
        self.flush();
        drop(self.batches);
        let _ = self.writer.join();
    }
}

fn write(
    mut pipe: impl Write,
    batches: &Receiver<Vec<u8>>,
    queued: &AtomicUsize,
) -> io::Result<()> {
    for batch in batches {
        pipe.write_all(&batch)?;
        pipe.flush()?;
        queued.fetch_sub(batch.len(), Ordering::Relaxed);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use wakeline_ebpf::sighting::{Act, AgentId, Doing, ProcessId};

    use super::*;

    #[test]
    fn a_recorder_that_does_not_read_costs_acts_but_not_an_agents_end() {
        let (mut reader, writer) = io::pipe().unwrap();
        let mut outbox = Outbox::new(writer, 1 << 20);
        let mut offer = |news| outbox.offer(Sighting { agent: AgentId::MIN, news });
        let (process, at) = (ProcessId { pid: 1, start_ticks: 1 }, Timestamp::UNIX_EPOCH);
        let act = || News::Act(Act { process, at, doing: Doing::Writing("x".repeat(2 << 20)) });
        assert_eq!([offer(act()), offer(act()), offer(News::Gone)], [true, false, true]);
        outbox.flush();

        let mut next = || match link::receive(&mut reader, u32::MAX) {
            Some(Report::Sighting(sighting)) => sighting.news,
            _ => panic!("no sighting"),
        };
        assert!(matches!((next(), next()), (News::Act(_), News::Gone)));
    }
}
