//! Carries exchanges from the proxy to the store, off the forwarding path.
//!
//! One thread decodes and one writes. When the store fails, the writer keeps what it has and tries
//! again; the queue between them fills, then the tap's budget does, and only then are calls
//! dropped, whole and counted. The agent never waits for any of it.

mod decoder;
mod queue;
mod writer;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use wakeline_decode::{Endpoint, endpoint};
use wakeline_model::{Event, Exchange};
use wakeline_proxy::{Captured, Tap, Tapped};
use wakeline_store::Batch;

use self::queue::Queue;
use crate::record::{Answered, OwnStep, Recorder, Start};
use crate::shared_store::SharedStore;

/// The most raw traffic that is held at once.
const TAP_BUDGET: usize = 32 << 20;

/// How recording is going.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Health {
    /// Model calls that passed the proxy, or that a tracer saw.
    pub seen_calls: u64,
    pub stored_calls: u64,
    pub dropped_calls: u64,
    /// Why the last write failed, until one succeeds.
    pub store_error: Option<String>,
}

pub(crate) struct Pipeline {
    handle: Handle,
    decoder: JoinHandle<()>,
    writer: JoinHandle<Batch>,
}

#[derive(Clone)]
pub(crate) struct Handle {
    inputs: Sender<Input>,
    queue: Arc<Queue>,
}

enum Input {
    Exchange(Box<Captured>),
    Resent(Box<Exchange>, oneshot::Sender<Answered>),
    Started(Start),
    Event(Event),
    Step(Box<OwnStep>),
    Dropped,
    Flush(oneshot::Sender<()>),
    Close,
}

impl Health {
    /// Calls that are neither stored nor given up.
    pub fn waiting_calls(&self) -> u64 {
        self.seen_calls.saturating_sub(self.stored_calls + self.dropped_calls)
    }
}

impl Pipeline {
    /// `recorder` is made on the decoder's thread, as compiling its patterns takes a while.
    pub(crate) fn start(
        store: Arc<SharedStore>,
        recorder: impl FnOnce() -> Recorder + Send + 'static,
    ) -> Self {
        let (inputs, received) = mpsc::channel();
        let queue = Arc::new(Queue::default());
        let (decoded, to_write) = (Arc::clone(&queue), Arc::clone(&queue));
        let watched = store.home().clone();
        Self {
            handle: Handle { inputs, queue },
            decoder: spawn_behind_proxy(move || {
                decoder::decode(&watched, recorder(), &received, &decoded)
            }),
            writer: spawn_behind_proxy(move || writer::write(&store, &to_write)),
        }
    }

    pub(crate) fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Returns what the store would not take.
    pub(crate) fn close(self) -> (Batch, Health) {
        self.handle.stop_limiting();
        self.handle.send(Input::Close);
        // A thread that panicked has said so, and its calls show as waiting.
        let _ = self.decoder.join();
        self.handle.queue.close();
        (self.writer.join().unwrap_or_default(), self.handle.health())
    }
}

impl Handle {
    pub(crate) fn tap(&self) -> Tap {
        let handle = self.clone();
        Tap::new(TAP_BUDGET, move |tapped| handle.receive(tapped))
    }

    /// For a call that Wakeline itself has sent again. It returns before the call is stored.
    pub(crate) async fn record_resent(&self, exchange: Exchange) -> Option<Answered> {
        let (tell, answered) = oneshot::channel();
        self.queue.count_seen();
        self.send(Input::Resent(Box::new(exchange), tell));
        answered.await.ok()
    }

    pub(crate) fn record_start(&self, start: Start) {
        self.send(Input::Started(start));
    }

    pub(crate) fn record(&self, event: Event) {
        self.send(Input::Event(event));
    }

    pub(crate) fn record_step(&self, step: OwnStep) {
        self.send(Input::Step(Box::new(step)));
    }

    /// For what was recorded on another thread. It waits for room.
    #[cfg(target_os = "linux")]
    pub(crate) fn store(&self, batch: Batch) {
        (0..batch.model_calls()).for_each(|_| self.queue.count_seen());
        if !batch.is_empty() {
            self.queue.push(batch);
        }
    }

    /// From now on nothing waits for room, however stuck the writer is.
    pub(crate) fn stop_limiting(&self) {
        self.queue.stop_limiting();
    }

    pub(crate) fn health(&self) -> Health {
        self.queue.health()
    }

    /// Waits until all that came before is stored, or never will be.
    pub(crate) async fn flush(&self) {
        let (stored, wait) = oneshot::channel();
        self.send(Input::Flush(stored));
        let _ = wait.await;
    }

    fn receive(&self, tapped: Tapped) {
        let is_call = |method, url| matches!(endpoint(method, url), Endpoint::Model(_));
        match tapped {
            Tapped::Exchange(captured) => {
                let request = &captured.exchange.request;
                if is_call(&request.method, &request.url) {
                    self.queue.count_seen();
                }
                self.send(Input::Exchange(captured));
            }
            Tapped::Dropped { method, url, .. } => {
                // One notice stands for all the drops until it is read, so they take no memory.
                if is_call(&method, &url) {
                    self.queue.count_seen();
                    if self.queue.count_dropped() == 1 {
                        self.send(Input::Dropped);
                    }
                }
            }
        }
    }

    fn send(&self, input: Input) {
        let _ = self.inputs.send(input);
    }
}

pub(crate) fn spawn_behind_proxy<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    thread::spawn(|| {
        // Only Linux keeps this for each thread.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work()
    })
}
