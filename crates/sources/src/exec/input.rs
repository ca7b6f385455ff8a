//! Gives each try of a command the same standard input.

use std::io::{self, PipeReader, PipeWriter};
use std::process::Command;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rustix::fs::{FileType, SeekFrom, fstat, seek};

use crate::pipe;

const MOST_KEPT: usize = 16 << 20;

pub(super) enum Input {
    /// A terminal or a device, which the command inherits.
    Live,
    /// With the place where the first try began.
    File(u64),
    Piped {
        spool: Arc<Mutex<Spool>>,
        /// Closed when the try has ended.
        running: Option<PipeWriter>,
    },
}

/// What has been read from the pipe, until there is too much.
#[derive(Default)]
pub(super) struct Spool {
    kept: Vec<u8>,
    has_overflowed: bool,
}

impl Input {
    pub(super) fn of_process() -> Self {
        match fstat(io::stdin()).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
            Ok(FileType::Fifo | FileType::Socket) => {
                Self::Piped { spool: Arc::default(), running: None }
            }
            Ok(FileType::RegularFile) => {
                seek(io::stdin(), SeekFrom::Current(0)).map_or(Self::Live, Self::File)
            }
            _ => Self::Live,
        }
    }

    pub(super) fn attach(&mut self, command: &mut Command) -> io::Result<()> {
        match self {
            Self::Live => {}
            Self::File(start) => _ = seek(io::stdin(), SeekFrom::Start(*start))?,
            Self::Piped { spool, running } => {
                let ((from, to), (end, alive)) = (io::pipe()?, io::pipe()?);
                command.stdin(from);
                *running = Some(alive);
                let spool = Arc::clone(spool);
                thread::spawn(move || feed(&spool, &to, &end));
            }
        }
        Ok(())
    }

    /// To be called once a try has ended. Says whether another can have all of the input.
    pub(super) fn detach(&mut self) -> bool {
        let Self::Piped { spool, running } = self else { return true };
        *running = None;
        !spool.lock().has_overflowed
    }
}

fn feed(spool: &Mutex<Spool>, to: &PipeWriter, end: &PipeReader) -> Option<()> {
    let earlier = spool.lock().kept.clone();
    pipe::write_all(to, &earlier).ok()?;
    let mut buffer = vec![0; pipe::CHUNK];
    loop {
        // Held while reading, so that the next try misses nothing that this one took.
        let mut spool = spool.lock();
        pipe::wait_for_bytes(io::stdin(), end).then_some(())?;
        let bytes = pipe::read(io::stdin(), &mut buffer)?;
        spool.has_overflowed |= spool.kept.len() + bytes.len() > MOST_KEPT;
        if !spool.has_overflowed {
            spool.kept.extend_from_slice(bytes);
        }
        drop(spool);
        pipe::write_all(to, bytes).ok()?;
    }
}
