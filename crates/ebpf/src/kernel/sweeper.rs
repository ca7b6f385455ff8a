//! Removes the probes of processes that have ended.
//!
//! The kernel takes tens of milliseconds for each, and attaches none meanwhile. So this waits for a
//! lull, and leaves what is left at the end to a process that nobody waits for.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use aya::programs::uprobe::UProbeLink;

const LULL: Duration = Duration::from_secs(2);
/// Each holds a file open.
const MOST_WAITING: usize = 2048;

pub(super) struct Sweeper(Option<(Sender<Vec<UProbeLink>>, JoinHandle<()>)>);

impl Sweeper {
    pub(super) fn start() -> Self {
        let (sender, retired) = mpsc::channel();
        Self(Some((sender, thread::spawn(move || bequeath(sweep(&retired))))))
    }

    /// Even with no links, it ends a lull.
    pub(super) fn take(&self, links: Vec<UProbeLink>) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(links);
        }
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

/// Returns those that are left.
fn sweep(retired: &Receiver<Vec<UProbeLink>>) -> Vec<UProbeLink> {
    let (mut links, mut patience) = (Vec::new(), LULL);
    loop {
        patience = match retired.recv_timeout(patience) {
            Ok(more) => {
                links.extend(more);
                links.truncate(MOST_WAITING);
                LULL
            }
            Err(RecvTimeoutError::Timeout) => links.pop().map_or(LULL, |_| Duration::ZERO),
            Err(RecvTimeoutError::Disconnected) => return links,
        };
    }
}

/// A child keeps the links until this process has let go of them, and so does the waiting.
#[expect(unsafe_code, reason = "no safe call forks")]
fn bequeath(links: Vec<UProbeLink>) {
    let Some((mut released, release)) = io::pipe().ok().filter(|_| !links.is_empty()) else {
        return;
    };
    // SAFETY: the child only closes files, reads and exits, which it may after any fork.
    unsafe {
        if libc::fork() == 0 {
            drop(release);
            (0..=libc::STDERR_FILENO).for_each(|stream| _ = libc::close(stream));
            let _ = released.read(&mut [0]);
            libc::_exit(0);
        }
    }
    drop(links);
}
