//! The Unix sockets in the folder of a live process, over which a line of JSON answers a line of JSON.

use std::io::{self, BufRead, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixListener;
use tracing::debug;

const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// The asking end.
pub(crate) struct Line(io::BufReader<UnixStream>);

impl Line {
    /// `patience` is for each answer.
    pub(crate) fn connect(folder: &Path, name: &str, patience: Duration) -> io::Result<Self> {
        let stream = connect(folder, name)?;
        stream.set_read_timeout(Some(patience))?;
        stream.set_write_timeout(Some(patience))?;
        Ok(Self(io::BufReader::new(stream)))
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        question: &(impl Serialize + ?Sized),
    ) -> io::Result<T> {
        self.0.get_mut().write_all(&json_line(question)?)?;
        let mut answer = String::new();
        self.0.read_line(&mut answer)?;
        Ok(serde_json::from_str(&answer)?)
    }
}

/// Gives each asker a task of its own, for as long as the runtime lives.
pub(crate) fn serve<F: Future<Output = io::Result<()>> + Send + 'static>(
    listener: UnixListener,
    converse: impl Fn(tokio::net::UnixStream) -> F + Send + 'static,
) {
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((asker, _)) => drop(tokio::spawn(converse(asker))),
                // Such as a lack of file descriptors, which passes.
                Err(error) => {
                    debug!(%error, "an asker has to wait");
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
        }
    });
}

/// The answering end, until the asker leaves.
pub(crate) async fn answer_lines<T: Serialize, F: Future<Output = io::Result<T>>>(
    mut asker: tokio::net::UnixStream,
    answer: impl Fn(String) -> F,
) -> io::Result<()> {
    let (from, mut to) = asker.split();
    let mut lines = BufReader::new(from).lines();
    while let Some(line) = lines.next_line().await? {
        let answer = json_line(&answer(line).await?)?;
        to.write_all(&answer).await?;
    }
    Ok(())
}

pub(crate) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    by_short_path(folder, name, |path| UnixListener::bind(path))
}

pub(crate) fn connect(folder: &Path, name: &str) -> io::Result<UnixStream> {
    by_short_path(folder, name, |path| UnixStream::connect(path))
}

/// A socket's address holds about 100 bytes, so a deep folder is reached through a link.
fn by_short_path<T>(
    folder: &Path,
    name: &str,
    open: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let path = folder.join(name);
    if SocketAddr::from_pathname(&path).is_ok() {
        return open(&path);
    }
    let shallow = tempfile::tempdir_in("/tmp").or_else(|_| tempfile::tempdir())?;
    let link = shallow.path().join("run");
    symlink(folder, &link)?;
    open(&link.join(name))
}

fn json_line(value: &(impl Serialize + ?Sized)) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
