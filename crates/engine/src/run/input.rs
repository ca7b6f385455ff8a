//! The agent's standard input. The task may come that way, so each start gets all of it.

use std::io;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{SeekFrom, seek, tell};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Stdin};
use tokio::net::unix::pipe::Sender;
use tokio::task::JoinHandle;

use super::has_piped_input;

const MOST_KEPT: usize = 32 << 20;

pub(super) enum Input {
    Inherited,
    /// With the place where it began.
    File(u64),
    Pipe(Arc<Tape>, Option<JoinHandle<io::Result<()>>>),
}

pub(super) struct Tape {
    source: tokio::sync::Mutex<Stdin>,
    /// All that was read, until that is too much.
    kept: Mutex<Option<Vec<u8>>>,
}

impl Input {
    pub(super) fn repeatable() -> Self {
        if !has_piped_input() {
            return Self::Inherited;
        }
        let pipe = |_| {
            let tape = Tape { source: tokio::io::stdin().into(), kept: Some(Vec::new()).into() };
            Self::Pipe(tape.into(), None)
        };
        tell(io::stdin()).map_or_else(pipe, Self::File)
    }

    pub(super) fn can_repeat(&self) -> bool {
        !matches!(self, Self::Pipe(tape, _) if tape.kept.lock().is_none())
    }

    pub(super) fn open_anew(&mut self) -> io::Result<Stdio> {
        match self {
            Self::Inherited => {}
            Self::File(start) => drop(seek(io::stdin(), SeekFrom::Start(*start))?),
            Self::Pipe(tape, playing) => {
                let (reader, writer) = io::pipe()?;
                let next = Arc::clone(tape).play(Sender::from_owned_fd(writer.into())?);
                playing.iter().for_each(JoinHandle::abort);
                *playing = Some(tokio::spawn(next));
                return Ok(reader.into());
            }
        }
        Ok(Stdio::inherit())
    }
}

impl Tape {
    async fn play(self: Arc<Self>, mut agent: Sender) -> io::Result<()> {
        let mut source = self.source.lock().await;
        let earlier = self.kept.lock().clone().unwrap_or_default();
        agent.write_all(&earlier).await?;
        let mut buffer = vec![0; 64 << 10];
        while let length @ 1.. = source.read(&mut buffer).await? {
            self.keep(&buffer[..length]);
            agent.write_all(&buffer[..length]).await?;
        }
        Ok(())
    }

    fn keep(&self, bytes: &[u8]) {
        let mut kept = self.kept.lock();
        kept.take_if(|kept| kept.len() + bytes.len() > MOST_KEPT);
        kept.iter_mut().for_each(|kept| kept.extend(bytes));
    }
}
