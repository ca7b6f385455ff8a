//! Passes a command's output on as it comes, and keeps an excerpt.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{mem, thread};

use parking_lot::Mutex;
use rustix::fs::fstat;

use super::excerpt::Excerpt;
use super::stop::StopFlag;
use crate::pipe;

/// For a reader that has stalled, once Wakeline has been told to stop.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Outputs {
    /// Closed when the command has ended.
    running: PipeWriter,
    /// Disconnected when every tee has.
    passing: Receiver<()>,
    excerpts: Vec<(&'static str, Arc<Mutex<Excerpt>>)>,
}

struct Tee {
    from: PipeReader,
    to: OwnedFd,
    excerpt: Arc<Mutex<Excerpt>>,
    buffer: Vec<u8>,
    _presence: Sender<()>,
}

impl Outputs {
    /// Two outputs that go to one place share one pipe, which keeps their order.
    pub(super) fn tap(command: &mut Command) -> io::Result<Self> {
        let ((end, running), (presence, passing)) = (io::pipe()?, mpsc::channel());
        let (stdout, first) = Tee::start(io::stdout(), &end, &presence)?;
        let (stderr, excerpts) = if is_same_file(io::stdout(), io::stderr()) {
            (stdout.try_clone()?, vec![("output", first)])
        } else {
            let (stderr, second) = Tee::start(io::stderr(), &end, &presence)?;
            (stderr, vec![("stdout", first), ("stderr", second)])
        };
        command.stdout(stdout).stderr(stderr);
        Ok(Self { running, passing, excerpts })
    }

    /// To be called once the command has ended. Returns when all that it wrote is passed on.
    pub(super) fn finish(self, stop: &StopFlag) -> Vec<(&'static str, Excerpt)> {
        drop(self.running);
        while self.passing.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) && !stop.is_up()
        {
        }
        self.excerpts.into_iter().map(|(name, it)| (name, mem::take(&mut *it.lock()))).collect()
    }
}

impl Tee {
    fn start(
        to: impl AsFd,
        end: &PipeReader,
        presence: &Sender<()>,
    ) -> io::Result<(PipeWriter, Arc<Mutex<Excerpt>>)> {
        let ((from, writer), end, excerpt) = (io::pipe()?, end.try_clone()?, Arc::default());
        let tee = Self {
            from,
            to: to.as_fd().try_clone_to_owned()?,
            excerpt: Arc::clone(&excerpt),
            buffer: vec![0; pipe::CHUNK],
            _presence: presence.clone(),
        };
        thread::spawn(move || tee.work(&end));
        Ok((writer, excerpt))
    }

    /// Closes the pipe when its own reader goes, so that the command gets its SIGPIPE.
    fn work(mut self, end: &PipeReader) -> Option<()> {
        while pipe::wait_for_bytes(&self.from, end) {
            self.pass_on()?;
        }
        let is_shared = !pipe::is_closed(&self.from);
        let mut unread = usize::try_from(rustix::io::ioctl_fionread(&self.from).ok()?).ok()?;
        while unread > 0 {
            unread = unread.saturating_sub(self.pass_on()?);
        }
        if is_shared {
            // What the command left in the background keeps its output, and is not waited for.
            Command::new("cat")
                .stdin(self.from)
                .stdout(self.to)
                .stderr(Stdio::null())
                .spawn()
                .ok()?;
        }
        Some(())
    }

    /// Says how many bytes it was.
    fn pass_on(&mut self) -> Option<usize> {
        let bytes = pipe::read(&self.from, &mut self.buffer)?;
        self.excerpt.lock().push(bytes);
        pipe::write_all(&self.to, bytes).ok().map(|()| bytes.len())
    }
}

fn is_same_file(a: impl AsFd, b: impl AsFd) -> bool {
    let both = fstat(a).ok().zip(fstat(b).ok());
    both.is_some_and(|(a, b)| (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino))
}
