//! Live sessions, which their own processes answer for.

use anyhow::Result;
use wakeline_model::SessionId;

use super::Catalogue;
use crate::control::{Approval, ApprovalAnswer, LiveState, Person, Steering};

impl Catalogue {
    pub fn live_state(&self, session: &SessionId) -> Result<LiveState> {
        let reader = self.readers.lend()?;
        reader.listing(session)?;
        self.shown_state(Person::at(&self.readers.home).state(&reader, session)?)
    }

    /// `clients` are the processes that ask, where they are known.
    pub fn steer(
        &self,
        session: &SessionId,
        how: Steering,
        clients: Vec<u32>,
    ) -> Result<LiveState> {
        let reader = self.readers.lend()?;
        reader.listing(session)?;
        self.shown_state(Person { home: &self.readers.home, clients }.steer(&reader, session, how)?)
    }

    pub fn approvals(&self) -> Result<Vec<Approval>> {
        Person::at(&self.readers.home).approvals().into_iter().map(|it| self.shown(it)).collect()
    }

    pub fn answer(
        &self,
        id: String,
        answer: ApprovalAnswer,
        clients: Vec<u32>,
    ) -> Result<Approval> {
        self.shown(Person { home: &self.readers.home, clients }.answer(id, answer)?)
    }

    fn shown_state(&self, state: LiveState) -> Result<LiveState> {
        let approvals = state.approvals.into_iter().map(|it| self.shown(it));
        Ok(LiveState { approvals: approvals.collect::<Result<_>>()?, ..state })
    }

    /// Under the id that its session has in every other answer.
    fn shown(&self, approval: Approval) -> Result<Approval> {
        let session = self.readers.lend()?.session_named(&approval.session_id)?;
        Ok(Approval { session_id: session.map_or(approval.session_id, |it| it.id), ..approval })
    }
}
