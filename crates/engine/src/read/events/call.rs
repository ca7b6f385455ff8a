//! What a model step was sent and answered, without what an earlier one has said.

use anyhow::Result;
use serde_json::Value;
use wakeline_decode::events::encode::CallContent;
use wakeline_decode::{read_message, read_system};
use wakeline_model::{
    CallIds, Context, Digest, Document, NativeCall, NativeRequest, Observation, Splice,
    SplicedPrompt, Step,
};

use super::history::{Difference, Edit, History};
use crate::read::Reader;
use crate::read::content::{Contents, Piece, definitions, neutral};

impl Reader {
    pub(super) fn call_content(
        &self,
        contents: &Contents<'_>,
        step: &Step,
        history: &mut History,
    ) -> Result<CallContent> {
        let sightings = self.sightings(step.observations())?;
        let calls: Vec<_> = sightings.iter().filter_map(Observation::model_call).collect();
        let (reply_digest, reply) = contents.best_reply(&calls)?.unzip();
        let mut content = CallContent {
            ids: CallIds {
                response: calls.iter().find_map(|call| call.ids.response.clone()),
                request: calls.iter().find_map(|call| call.ids.request.clone()),
                ..CallIds::default()
            },
            cost_usd: self.totals(step).cost_usd,
            output: reply.map(|reply| reply.parts.clone()).unwrap_or_default(),
            ..CallContent::default()
        };
        let mut request = None;
        if let Some((context, sent)) = contents.sent(&calls)? {
            let difference = history.tell(&step.id, sent, reply_digest);
            let (prompt, native) = prompt(contents, context, &difference)?;
            (content.after, content.prompt, request) = (difference.after, Some(prompt), native);
        }
        let response = reply_digest.map_or(Ok(None), |it| contents.document(it).map(json))?;
        let api = step.call().and_then(|call| call.api);
        let api = api.filter(|_| request.is_some() || response.is_some());
        content.native = api.map(|api| Box::new(NativeCall { api, request, response }));
        Ok(content)
    }
}

fn prompt(
    contents: &Contents<'_>,
    context: &Context,
    difference: &Difference,
) -> Result<(SplicedPrompt, Option<NativeRequest>)> {
    let read = |digests: &Option<Vec<Digest>>| digests.as_deref().map(|it| contents.documents(it));
    let (system, tools) =
        (read(&difference.system).transpose()?, read(&difference.tools).transpose()?);
    let (mut splices, mut messages) = (Vec::new(), Vec::new());
    for edit in &difference.messages {
        splices.push(match edit {
            Edit::Repeat(range) => Splice::Repeat(range.clone()),
            Edit::New(digest) => {
                let piece = contents.document(*digest)?;
                let message = neutral(&piece, read_message);
                messages.push(piece);
                Splice::New(message)
            }
        });
    }
    let parts =
        |pieces: &[Piece]| pieces.iter().flat_map(|it| neutral(it, read_system).parts).collect();
    let definitions = tools.as_deref().map(definitions);
    let prompt = SplicedPrompt {
        after: None,
        system: system.as_deref().map(parts),
        has_withheld_tools: definitions == Some(None),
        tools: definitions.flatten(),
        messages: splices,
    };
    let settings = context.settings.map(|digest| contents.document(digest)).transpose()?;
    let all = |pieces: Vec<Piece>| pieces.into_iter().map(json).collect::<Option<_>>();
    let native = || {
        Some(NativeRequest {
            settings: json(settings?)?,
            system: all(system.unwrap_or_default())?,
            tools: all(tools.unwrap_or_default())?,
            messages: all(messages)?,
            cache_markers: context.cache_markers.clone(),
        })
    };
    Ok((prompt, native()))
}

fn json(piece: Piece) -> Option<Value> {
    let Document::Native { json, .. } = piece? else { return None };
    Some(json)
}
