//! What waits for the recorder. The tracer must keep up with the kernel, so it never waits itself.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use wakeline_ebpf::sighting::{News, Sighting};

use super::link::{self, Report};

pub(super) struct Outbox {
    frames: Sender<Vec<u8>>,
    queued_bytes: Arc<AtomicUsize>,
    capacity: usize,
    writer: JoinHandle<io::Result<()>>,
}

impl Outbox {
    pub(super) fn new(pipe: impl Write + Send + 'static, capacity: usize) -> Self {
        let (frames, queued) = mpsc::channel();
        let queued_bytes = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&queued_bytes);
        let writer = thread::spawn(move || write(BufWriter::new(pipe), &queued, &counter));
        Self { frames, queued_bytes, capacity, writer }
    }

    /// False if there is no room for it. What is neither a call nor an act has room of its own.
    pub(super) fn offer(&self, sighting: Sighting) -> bool {
        let agent = sighting.agent;
        let is_call = matches!(sighting.news, News::Call(_));
        let is_bulk = is_call || matches!(sighting.news, News::Act(_));
        let room = if is_bulk { self.capacity } else { self.capacity.saturating_mul(4) };
        let has_room = self.queued_bytes.load(Ordering::Relaxed) < room;
        if has_room {
            self.send(&Report::Sighting(sighting));
        } else if is_call {
            self.offer(Sighting { agent, news: News::Missed(1) });
        }
        has_room
    }

    pub(super) fn send(&self, report: &Report) {
        if let Ok(frame) = link::frame(report) {
            self.queued_bytes.fetch_add(frame.len(), Ordering::Relaxed);
            let _ = self.frames.send(frame);
        }
    }

    /// Waits until all is written, or the recorder is gone.
    pub(super) fn close(self) {
        drop(self.frames);
        let _ = self.writer.join();
    }
}

fn write(mut pipe: impl Write, frames: &Receiver<Vec<u8>>, queued: &AtomicUsize) -> io::Result<()> {
    for first in frames {
        for frame in [first].into_iter().chain(frames.try_iter()) {
            pipe.write_all(&frame)?;
            queued.fetch_sub(frame.len(), Ordering::Relaxed);
        }
        pipe.flush()?;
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
        let outbox = Outbox::new(writer, 1 << 20);
        let offer = |news| outbox.offer(Sighting { agent: AgentId::MIN, news });
        let (process, at) = (ProcessId { pid: 1, start_ticks: 1 }, Timestamp::UNIX_EPOCH);
        let act = || News::Act(Act { process, at, doing: Doing::Writing("x".repeat(2 << 20)) });
        assert_eq!([offer(act()), offer(act()), offer(News::Gone)], [true, false, true]);

        let mut next = || match link::receive(&mut reader, u32::MAX) {
            Some(Report::Sighting(sighting)) => sighting.news,
            _ => panic!("no sighting"),
        };
        assert!(matches!((next(), next()), (News::Act(_), News::Gone)));
    }
}
