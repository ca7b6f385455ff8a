//! Lets a thread that may block use the network.

use std::io;

use tokio::runtime::{Builder, Runtime};

/// `None` only while it is dropped.
pub(crate) struct OwnRuntime(Option<Runtime>);

impl OwnRuntime {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(Some(Builder::new_current_thread().enable_all().build()?)))
    }

    pub(crate) fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("only a drop takes it").block_on(work)
    }
}

impl Drop for OwnRuntime {
    /// A name look-up that hangs must not hold up the exit.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
