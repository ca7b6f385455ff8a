//! Ctrl-C and its like, at times when no agent runs to take them.

use std::ffi::c_int;
use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll, Waker};

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::child::STOPPING;
use super::is_ignored;

/// Those that come from now on.
pub(super) struct Interrupts(Vec<(c_int, Signal)>);

impl Interrupts {
    pub(super) fn listen() -> io::Result<Self> {
        let heeded = STOPPING.into_iter().filter(|number| !is_ignored(*number));
        let listen = |number| Ok((number, signal(SignalKind::from_raw(number))?));
        heeded.map(listen).collect::<io::Result<_>>().map(Self)
    }

    /// Whether one has come since this was last asked.
    pub(super) fn take(&mut self) -> bool {
        let mut context = Context::from_waker(Waker::noop());
        std::iter::from_fn(|| self.poll(&mut context)).count() > 0
    }

    /// Fails with the number of the signal that cuts `work` short.
    pub(super) async fn allow<T>(&mut self, work: impl Future<Output = T>) -> Result<T, c_int> {
        let next = poll_fn(|context| self.poll(context).map_or(Poll::Pending, Poll::Ready));
        tokio::select! {
            biased;
            number = next => Err(number),
            done = work => Ok(done),
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Option<c_int> {
        let mut all = self.0.iter_mut();
        all.find_map(|(number, signal)| signal.poll_recv(context).is_ready().then_some(*number))
    }
}
