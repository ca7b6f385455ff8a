//! The live process's end of the socket.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::net::UnixStream;
use tracing::warn;

use super::{Declined, Request, SOCKET};
use crate::heal::{Course, Healer};
use crate::socket;

/// The process that asks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peer {
    pub(crate) pid: Option<u32>,
}

impl Healer {
    /// Answers for as long as the runtime lives. A home that cannot be written, and so gives no
    /// `folder`, is reported as the store's failure.
    pub(crate) fn open_control(self: &Arc<Self>, folder: Option<&Path>) {
        let listener = match folder.map(|folder| socket::listen(folder, SOCKET)) {
            Some(Ok(listener)) => listener,
            Some(Err(error)) => return warn!(%error, "no socket for approvals, steering and hooks"),
            None => return,
        };
        let healer = Arc::clone(self);
        tokio::spawn(async move {
            while let Ok((asker, _)) = listener.accept().await {
                tokio::spawn(Arc::clone(&healer).converse(asker));
            }
        });
    }

    async fn converse(self: Arc<Self>, asker: UnixStream) -> io::Result<()> {
        let pid = asker.peer_cred().ok().and_then(|it| it.pid()?.try_into().ok());
        let healer = &self;
        socket::answer_lines(asker, |line| async move {
            Ok(match serde_json::from_str(&line) {
                Ok(request) => healer.serve(request, Peer { pid }).await,
                Err(error) => Err(Declined::Invalid(format!("not a known request: {error}"))),
            })
        })
        .await
    }

    async fn serve(self: &Arc<Self>, request: Request, peer: Peer) -> Result<Value, Declined> {
        match request {
            Request::Hook(event) => Ok(self.hook(event).await.into()),
            Request::State { .. } => {
                let course = self.subjects.run().map(|run| run.course());
                Ok(json!({"going": course == Some(Course::Going), "asker": peer.pid}))
            }
        }
    }
}
