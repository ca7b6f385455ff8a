//! The live process's end of the socket.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::net::UnixStream;
use wakeline_model::SessionId;

use super::{Declined, Notice, Request, SOCKET, kin};
use crate::heal::{Healer, Subject};
use crate::socket;

/// The process that asks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peer {
    pub(crate) pid: Option<u32>,
}

impl Healer {
    /// Answers for as long as the runtime lives.
    pub(in crate::heal) fn open_control(self: &Arc<Self>, folder: Result<&Path, &str>) {
        let listener = match folder.map(|folder| socket::listen(folder, SOCKET)) {
            Ok(Ok(listener)) => listener,
            Ok(Err(error)) => return self.announce(Notice::Unreachable(error.to_string())),
            Err(why) => return self.announce(Notice::Unreachable(why.to_owned())),
        };
        let healer = Arc::clone(self);
        socket::serve(listener, move |asker| Arc::clone(&healer).converse(asker));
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
            Request::State { names } => Ok(json!(self.state(&*self.subject_named(&names)?))),
            Request::Steer { names, steering, clients } => {
                peer.ensure_person(clients).await?;
                let subject = self.subject_named(&names)?;
                self.obey(&subject, steering).await.map(|()| json!(self.state(&subject)))
            }
            Request::Approvals => Ok(json!(self.desk.waiting())),
            Request::Answer { id, answer, clients } => {
                peer.ensure_person(clients).await?;
                let answered = self.desk.answer(&id, answer);
                answered.map(|approval| json!(approval)).ok_or_else(|| Declined::no_approval(&id))
            }
        }
    }

    fn subject_named(&self, names: &[SessionId]) -> Result<Arc<Subject>, Declined> {
        self.subjects.find(names, &self.holder).ok_or_else(Declined::not_live)
    }
}

impl Peer {
    async fn ensure_person(self, clients: Vec<u32>) -> Result<(), Declined> {
        let any_agents = move || self.pid.into_iter().chain(clients).any(kin::is_agents);
        match tokio::task::spawn_blocking(any_agents).await {
            Ok(false) => Ok(()),
            _ => Err(Declined::Forbidden(
                "an agent's own processes cannot approve or steer; use another terminal".to_owned(),
            )),
        }
    }
}
