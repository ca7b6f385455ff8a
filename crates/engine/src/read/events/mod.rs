//! The ledger as events: whole sessions, or a stream of what changes.

mod call;
mod feed;
mod history;

use anyhow::Result;
use serde_json::Value;
use wakeline_decode::events::encode::{self, Content, StepContent};
use wakeline_model::{Detail, Session, SessionId, SessionStatus, Step};

pub use self::feed::{EventFeed, Start};
use self::history::History;
use super::Reader;
use super::content::Contents;
use crate::record::media;

impl Reader {
    /// Writes events from which the session can be made again, with all of its content.
    pub fn export_events(
        &self,
        session: &Session,
        write: &mut dyn FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        write(encode::opening(session))?;
        let steps = self.steps(&session.id)?;
        let (contents, mut history) = (self.contents(), History::default());
        for step in &steps {
            self.events_of(&contents, &session.id, step, &mut history)?
                .into_iter()
                .try_for_each(&mut *write)?;
        }
        encode::ending(session).into_iter().try_for_each(&mut *write)?;
        let times = steps.iter().map(|step| step.ended_at.unwrap_or(step.started_at));
        let last_told = times.max().unwrap_or(session.started_at);
        let is_open = session.verdict.is_none_or(|it| it == SessionStatus::Running);
        if is_open && last_told < session.last_seen_at {
            write(encode::last_sign(session))?;
        }
        encode::marks(session).into_iter().try_for_each(write)
    }

    fn events_of(
        &self,
        contents: &Contents<'_>,
        session: &SessionId,
        step: &Step,
        history: &mut History,
    ) -> Result<Vec<Value>> {
        // It only stands in for a parent that never came.
        if step.sources.is_empty() {
            return Ok(Vec::new());
        }
        let content = match &step.detail {
            Detail::Model { .. } => {
                Content::Call(Box::new(self.call_content(contents, step, history)?))
            }
            Detail::Tool(tool) => Content::Tool {
                arguments: contents.arguments(tool)?,
                result: contents.result(tool)?.map(|result| result.content),
            },
            _ => Content::None,
        };
        let details = contents.details(&step.remarks.details)?;
        let mut events = encode::step(session, step, StepContent { details, content });
        for event in &mut events {
            media::restore(event, &mut |digest| self.media(digest).ok()?);
        }
        Ok(events)
    }
}
