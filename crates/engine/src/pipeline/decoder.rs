//! Records each input in turn, and queues the result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

use wakeline_model::Event;
use wakeline_store::Batch;

use super::Input;
use super::queue::Queue;
use crate::Home;
use crate::record::Recorder;
use crate::retention::Lookout;

/// How long work may gather. Waking this thread for every call would slow the forwarding.
const LINGER: Duration = Duration::from_millis(5);

pub(super) fn decode(home: &Home, mut recorder: Recorder, inputs: &Receiver<Input>, queue: &Queue) {
    let mut lookout = Lookout::default();
    while let Ok(first) = inputs.recv() {
        for input in [first].into_iter().chain(inputs.try_iter()) {
            if let Some(room) = lookout.news(home) {
                recorder.start_afresh(room);
            }
            match input {
                Input::Exchange(captured) => {
                    record_call(&mut recorder, queue, |it| it.exchange(&captured.exchange));
                }
                Input::Resent(exchange, tell) => record_call(&mut recorder, queue, |it| {
                    let (batch, answered) = it.resent(&exchange);
                    if let Some(answered) = answered {
                        let _ = tell.send(answered);
                    }
                    batch
                }),
                Input::Started(start) => queue.push(recorder.start(start)),
                Input::Event(event) => queue.push(recorder.event(event)),
                Input::Step(step) => queue.push(recorder.own_step(*step)),
                Input::Dropped => queue.push(loss(&mut recorder, queue)),
                Input::Flush(stored) => queue.notify_when_stored(stored),
                Input::Close => return,
            }
        }
        thread::sleep(LINGER);
    }
}

/// A bug that one exchange sets off costs that exchange, and not every later one.
fn record_call(
    recorder: &mut Recorder,
    queue: &Queue,
    record: impl FnOnce(&mut Recorder) -> Batch,
) {
    let batch = catch_unwind(AssertUnwindSafe(|| record(recorder))).unwrap_or_else(|_| {
        recorder.forget_content();
        queue.count_dropped();
        loss(recorder, queue)
    });
    queue.push(batch);
}

fn loss(recorder: &mut Recorder, queue: &Queue) -> Batch {
    recorder.event(Event::Loss { calls: queue.take_drops() })
}
