//! Removes the probes of processes that have ended.
//!
//! The kernel takes tens of milliseconds for each, so what is left at the end goes to a process that
//! nobody waits for. Where no probe can be attached meanwhile, removal waits for a lull.

use std::fs;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Each holds a file open.
const MOST_WAITING: usize = 2048;

/// Its probe is removed when it is dropped.
pub(super) type Link = Box<dyn Send>;

pub(super) struct Sweeper(Option<(Sender<Vec<Link>>, JoinHandle<()>)>);

#[derive(Clone, Copy, Default)]
struct Pace {
    lull: Duration,
    /// After each removal, for other tracers to attach in.
    pause: Duration,
}

impl Sweeper {
    pub(super) fn start(holds_up_attaching: bool) -> Self {
        let careful = Pace { lull: Duration::from_secs(10), pause: Duration::from_millis(50) };
        let pace = if holds_up_attaching { careful } else { Pace::default() };
        let (sender, retired) = mpsc::channel();
        Self(Some((sender, thread::spawn(move || bequeath(sweep(&retired, pace), pace)))))
    }

    /// Even with no links, it ends a lull.
    pub(super) fn take(&self, links: Vec<Link>) {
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
fn sweep(retired: &Receiver<Vec<Link>>, pace: Pace) -> Vec<Link> {
    let (mut links, mut patience) = (Vec::new(), Duration::MAX);
    loop {
        patience = match retired.recv_timeout(patience) {
            Ok(more) => {
                links.extend(more);
                links.truncate(MOST_WAITING);
                pace.lull
            }
            Err(RecvTimeoutError::Timeout) => links.pop().map_or(Duration::MAX, |_| pace.pause),
            Err(RecvTimeoutError::Disconnected) => return links,
        };
    }
}

/// A child keeps the links until this process has let go of them, and so does the waiting.
#[expect(unsafe_code, reason = "no safe call forks")]
fn bequeath(links: Vec<Link>, pace: Pace) {
    let Some((mut released, release)) = io::pipe().ok().filter(|_| !links.is_empty()) else {
        return;
    };
    let open = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let files: Vec<i32> = open.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: the child only closes files, reads, sleeps and exits, which it may after any fork.
    unsafe {
        if libc::fork() == 0 {
            drop(release);
            (0..=libc::STDERR_FILENO).for_each(|stream| _ = libc::close(stream));
            let _ = released.read(&mut [0]);
            for &file in &files {
                libc::close(file);
                thread::sleep(pace.pause);
            }
            libc::_exit(0);
        }
    }
    drop(links);
}
