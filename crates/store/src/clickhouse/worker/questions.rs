//! What routing will ask. A directory that knows nothing is asked all that a real one could be.

use std::convert::Infallible;

use jiff::Timestamp;
use wakeline_ledger::{Directory, Holder, SessionKey, Side, route};
use wakeline_model::{Mark, Observation, Project, SessionId};

#[derive(Default)]
pub(super) struct Questions {
    pub(super) names: Vec<(Project, SessionId)>,
    pub(super) marks: Vec<i64>,
}

type Answer<T> = Result<T, Infallible>;

impl Questions {
    pub(super) fn about<'a>(observations: impl Iterator<Item = &'a Observation>) -> Self {
        let mut questions = Self::default();
        for observation in observations {
            let Ok(_) = route(&mut questions, observation);
        }
        questions
    }
}

impl Directory for Questions {
    type Error = Infallible;

    fn create(&mut self, _: &Project) -> Answer<SessionKey> {
        Ok(SessionKey(0))
    }

    fn find(&mut self, project: &Project, name: &SessionId) -> Answer<Option<SessionKey>> {
        self.names.push((project.clone(), name.clone()));
        Ok(None)
    }

    fn name(&mut self, _: &Project, _: &SessionId, _: SessionKey, _: bool) -> Answer<()> {
        Ok(())
    }

    fn has_firm_name(&mut self, _: SessionKey) -> Answer<bool> {
        Ok(false)
    }

    fn merge(&mut self, _: SessionKey, _: SessionKey) -> Answer<()> {
        Ok(())
    }

    fn hold(&mut self, _: Mark, _: Holder) -> Answer<()> {
        Ok(())
    }

    fn holders(&mut self, call_id: Mark) -> Answer<Vec<Holder>> {
        self.marks.push(call_id.0);
        Ok(Vec::new())
    }

    fn leave(&mut self, _: Side, _: Mark, _: Timestamp, _: SessionKey) -> Answer<()> {
        Ok(())
    }

    fn reply(
        &mut self,
        mark: Mark,
        _: Timestamp,
        _: Option<SessionKey>,
        _: bool,
    ) -> Answer<Option<SessionKey>> {
        self.marks.push(mark.0);
        Ok(None)
    }

    fn take_followers(&mut self, mark: Mark, _: Timestamp) -> Answer<Vec<SessionKey>> {
        self.marks.push(mark.0);
        Ok(Vec::new())
    }
}
