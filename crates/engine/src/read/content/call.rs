//! A whole model call: in neutral terms, and as the provider's own JSON.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wakeline_decode::{assemble_request, read_system, restore_cache_markers};
use wakeline_model::{Digest, Message, ModelCall, Part, ToolDefinition};

use super::{Contents, definitions, neutral};

/// Everything that was kept of one model call.
#[derive(Debug, Default, Serialize)]
pub struct CallContent {
    /// `None` if no source gave it, or it could not be decoded.
    pub request: Option<RequestView>,
    pub output: Vec<Part>,
    /// The provider's own JSON, redacted. `None` unless all of it was kept.
    pub raw_request: Option<Value>,
    pub raw_response: Option<Value>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct RequestView {
    pub system: Vec<Part>,
    /// `None` if their definitions were not kept.
    pub tools: Option<Vec<ToolDefinition>>,
    pub messages: Vec<Message>,
}

impl Contents<'_> {
    /// Takes each part from the first sighting of the call that has it.
    pub(in crate::read) fn of_sightings(&self, sightings: &[&ModelCall]) -> Result<CallContent> {
        let raw_request = sightings.iter().find_map(|call| self.raw_request(call).transpose());
        let raw_response = sightings.iter().find_map(|call| self.native(call.reply?).transpose());
        Ok(CallContent {
            request: self.request(sightings)?,
            output: self.reply(sightings)?,
            raw_request: raw_request.transpose()?,
            raw_response: raw_response.transpose()?,
        })
    }

    pub(in crate::read) fn request(&self, sightings: &[&ModelCall]) -> Result<Option<RequestView>> {
        let Some((_, sent)) = self.sent(sightings)? else { return Ok(None) };
        let system = self.documents(&sent.system)?;
        let message = |digest: Digest| self.message(digest).map(|it| Message::clone(&it));
        Ok(Some(RequestView {
            system: system.iter().flat_map(|piece| neutral(piece, read_system).parts).collect(),
            tools: definitions(&self.documents(&sent.tools)?),
            messages: sent.messages.into_iter().map(message).collect::<Result<_>>()?,
        }))
    }

    /// `None` unless all of it was kept.
    fn raw_request(&self, call: &ModelCall) -> Result<Option<Value>> {
        let Some((api, context)) = call.summary.api.zip(call.context.as_ref()) else {
            return Ok(None);
        };
        let Some(settings) = context.settings else { return Ok(None) };
        let messages = self.messages(context)?;
        let digests = context.system.iter().chain(&context.tools).chain(&messages);
        let pieces: Option<Vec<Value>> =
            digests.map(|it| self.native(*it)).collect::<Result<_>>()?;
        Ok(self.native(settings)?.zip(pieces).and_then(|(settings, mut system)| {
            for (place, markers) in &context.cache_markers {
                restore_cache_markers(system.get_mut(*place)?, markers);
            }
            let mut tools = system.split_off(context.system.len());
            let messages = tools.split_off(context.tools.len());
            Some(assemble_request(api, settings, system, tools, messages))
        }))
    }
}
