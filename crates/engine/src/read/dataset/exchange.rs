//! One model call, with as much of its content as is asked for. Content that the payload policy
//! withheld is the error [`LeftOut::Withheld`].

use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use wakeline_decode::dataset::Call;
use wakeline_decode::read_system;
use wakeline_model::{
    CallSummary, Mark, Message, Observation, Outcome, Part, Role, Source, Step, StepId, ThreadKind,
    ToolDefinition,
};

use super::LeftOut;
use crate::read::Reader;
use crate::read::content::{Contents, Sent, definitions, neutral};

pub(super) struct Exchange<'a> {
    contents: &'a Contents<'a>,
    pub(super) sent: Sent,
    pub(super) reply: Vec<Part>,
    pub(super) thread: Option<StepId>,
    /// See [`Lineage`](wakeline_model::Lineage). An export that was imported has neither.
    pub(super) follows: Vec<Mark>,
    pub(super) offers: Vec<Mark>,
}

impl<'a> Exchange<'a> {
    /// `None` for a call that adds nothing to a conversation.
    pub(super) fn read(
        reader: &Reader,
        contents: &'a Contents<'a>,
        step: &Step,
        call: &Call,
    ) -> Result<Option<Self>> {
        if call.is_side || call.summary.outcome != Outcome::Complete {
            return Ok(None);
        }
        let sightings = reader.sightings(step.observations())?;
        let calls = Vec::from_iter(sightings.iter().filter_map(Observation::model_call));
        let (reply, sent) = (kept(contents.reply(&calls)?)?, contents.sent(&calls)?);
        // A log names the call before also where the history starts anew. Its histories are whole,
        // so they alone tell what goes on.
        let linked = sightings.iter().filter(|it| it.source != Source::Log);
        let follows = linked.filter_map(Observation::model_call).flat_map(|it| &it.lineage.follows);
        Ok(sent.filter(|_| !reply.is_empty()).map(|(_, sent)| Self {
            contents,
            sent,
            reply,
            thread: step.thread.as_ref().map(|thread| thread.id.clone()),
            follows: follows.copied().collect(),
            offers: calls.iter().flat_map(|it| &it.lineage.offers).copied().collect(),
        }))
    }

    pub(super) fn system(&self) -> Result<Vec<Part>> {
        let pieces = self.contents.documents(&self.sent.system)?;
        kept(pieces.iter().flat_map(|piece| neutral(piece, read_system).parts).collect())
    }

    pub(super) fn tools(&self) -> Result<Vec<ToolDefinition>> {
        Ok(definitions(&self.contents.documents(&self.sent.tools)?).ok_or(LeftOut::Withheld)?)
    }

    pub(super) fn message(&self, place: usize) -> Result<Rc<Message>> {
        let message = self.contents.message(self.sent.messages[place])?;
        ensure_kept(&message.parts).map(|()| message)
    }

    /// The first place from `start` on whose message is not the model's.
    pub(super) fn end_of_reply(&self, start: usize) -> Result<usize> {
        for place in start..self.sent.messages.len() {
            if self.message(place)?.role != Role::Assistant {
                return Ok(place);
            }
        }
        Ok(self.sent.messages.len())
    }

    /// The last run of the model's messages that something follows, and their parts.
    pub(super) fn last_reply(&self) -> Result<Option<(Range<usize>, Vec<Part>)>> {
        let (mut found, mut is_followed) = (None, false);
        for place in (0..self.sent.messages.len()).rev() {
            let message = self.message(place)?;
            match (message.role, &mut found) {
                (Role::Assistant, None) if !is_followed => {}
                (Role::Assistant, None) => found = Some((place..place + 1, message.parts.clone())),
                (Role::Assistant, Some((places, parts))) => {
                    places.start = place;
                    parts.splice(..0, message.parts.iter().cloned());
                }
                (_, None) => is_followed = true,
                (_, Some(_)) => break,
            }
        }
        Ok(found)
    }
}

pub(super) fn call(step: &Step, summary: &CallSummary) -> Call {
    let is_side = step.thread.as_ref().is_some_and(|thread| thread.kind == ThreadKind::Side);
    Call { step: step.id.clone(), summary: summary.clone(), is_side }
}

pub(super) fn kept(parts: Vec<Part>) -> Result<Vec<Part>> {
    ensure_kept(&parts).map(|()| parts)
}

fn ensure_kept(parts: &[Part]) -> Result<()> {
    let results = parts.iter().filter_map(Part::as_tool_result).flat_map(|result| &result.content);
    ensure!(!parts.iter().chain(results).any(Part::is_withheld), LeftOut::Withheld);
    Ok(())
}
