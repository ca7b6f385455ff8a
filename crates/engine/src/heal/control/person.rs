//! A person's end of the socket: finds the live process that a question is for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use tracing::debug;
use wakeline_model::SessionId;

use super::{Approval, ApprovalAnswer, Declined, LiveState, Request, Steering, ask};
use crate::Home;
use crate::deeds::{Deed, DeedKind};
use crate::holder::{live_folders, project_of};
use crate::read::Reader;

/// For any sign of life: the process may be suspended.
const LOOK_PATIENCE: Duration = Duration::from_millis(1_500);
/// What is done is recorded first.
const DEED_PATIENCE: Duration = Duration::from_secs(15);

pub struct Person<'a> {
    pub home: &'a Home,
    /// The processes on whose behalf this one asks, if it is a server.
    pub clients: Vec<u32>,
}

impl<'a> Person<'a> {
    pub fn at(home: &'a Home) -> Self {
        Self { home, clients: Vec::new() }
    }

    /// The oldest first.
    pub fn approvals(&self) -> Vec<Approval> {
        let mut all = Vec::from_iter(live_folders(self.home).flat_map(|it| waiting_at(&it)));
        all.sort_by_key(|approval| approval.asked_at);
        all
    }

    pub fn answer(self, id: String, answer: ApprovalAnswer) -> Result<Approval> {
        let has_it = |folder: &PathBuf| waiting_at(folder).iter().any(|it| it.id == id);
        let folder = live_folders(self.home).find(has_it);
        let folder = folder.ok_or_else(|| Declined::no_approval(&id))?;
        let kind = if answer.approve { DeedKind::Approval } else { DeedKind::Denial };
        let request = Request::Answer { id, answer, clients: self.clients };
        let approval: Approval = ask(&folder, &request, DEED_PATIENCE)?;
        let subject = format!("{}, held by the rule {}", approval.id, approval.rule);
        note(self.home, &folder, kind, &approval.session_id, subject);
        Ok(approval)
    }

    pub fn state(&self, reader: &Reader, session: &SessionId) -> Result<LiveState> {
        Ok(self.find(reader.names(session)?).map(|(_, state)| state).unwrap_or_default())
    }

    pub fn steer(
        self,
        reader: &Reader,
        session: &SessionId,
        steering: Steering,
    ) -> Result<LiveState> {
        let names = reader.names(session)?;
        let (folder, _) = self.find(names.clone()).ok_or_else(Declined::not_live)?;
        let subject = steering.action.to_string();
        let request = Request::Steer { names, steering, clients: self.clients };
        let state = ask(&folder, &request, DEED_PATIENCE)?;
        note(self.home, &folder, DeedKind::Steering, session, subject);
        Ok(state)
    }

    fn find(&self, names: Vec<SessionId>) -> Option<(PathBuf, LiveState)> {
        let request = Request::State { names };
        live_folders(self.home).find_map(|folder| {
            ask(&folder, &request, LOOK_PATIENCE).ok().map(|state| (folder, state))
        })
    }
}

/// It is done by now, and the run keeps a step of it whatever becomes of this.
fn note(home: &Home, run: &Path, kind: DeedKind, session: &SessionId, subject: String) {
    let home = home.in_project(project_of(run));
    if let Err(error) = Deed::own_up(&home, kind, Some(session.clone()), subject) {
        debug!(%error, "only the session has it");
    }
}

fn waiting_at(folder: &Path) -> Vec<Approval> {
    ask(folder, &Request::Approvals, LOOK_PATIENCE).unwrap_or_default()
}
