//! A thread that works beside a command for as long as that runs.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// When it is dropped, the thread is told to stop, and waited for.
pub(crate) struct Chore(Option<(Sender<()>, JoinHandle<()>)>);

/// The thread's end.
pub(crate) struct Leash(Receiver<()>);

impl Chore {
    pub(crate) fn start(work: impl FnOnce(Leash) + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        Self(Some((stop, thread::spawn(move || work(Leash(stopped))))))
    }
}

impl Drop for Chore {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            // A panic has been reported already.
            let _ = thread.join();
        }
    }
}

impl Leash {
    /// `false`, at once, if it is told to stop.
    pub(crate) fn rests(&self, pause: Duration) -> bool {
        self.0.recv_timeout(pause) == Err(RecvTimeoutError::Timeout)
    }
}
