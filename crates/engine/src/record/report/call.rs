//! Records a model call that was reported.

use hashlink::LruCache;
use http::StatusCode;
use wakeline_decode::{has_tagged_reasoning, read_reply, separate_reasoning};
use wakeline_model::{
    Api, Context, Digest, Input, Labels, Lineage, Message, ModelCall, NativeRequest,
    ObservationKey, Part, Prompt, ReportedCall, Role, Splice, SplicedPrompt,
};

use super::splice::{Transcript, Transcripts};
use crate::agents::Identity;
use crate::record::history::ParallelCalls;
use crate::record::lineage::Marks;
use crate::record::pieces::Pieces;
use crate::record::reply_message;
use crate::record::request::{RecordedRequest, RequestRecorder, Sent, in_answer_to};

const HISTORY_IS_MISSING: &str = "the call that it continues is not stored, nor is its history";

/// A call's context with its reply added, which the next call of its thread begins with.
pub(super) type Conversation = Context;

pub(super) struct ReportedCallRecorder<'a, 'p> {
    pub(super) pieces: &'a mut Pieces<'p>,
    pub(super) labels: &'a Labels,
    pub(super) parallel: &'a mut ParallelCalls,
    pub(super) conversations: &'a mut LruCache<ObservationKey, Conversation>,
    pub(super) transcripts: &'a mut Transcripts,
}

impl<'a, 'p: 'a> ReportedCallRecorder<'a, 'p> {
    pub(super) fn record(mut self, key: &ObservationKey, reported: ReportedCall) -> ModelCall {
        let ReportedCall {
            mut summary, ids, input, output, sub_agent, is_side, mut native, ..
        } = reported;
        summary.started_at = summary.started_at.min(summary.ended_at);
        self.pieces.redact_remarks(&mut summary);
        let (sub_agent, caller) = sub_agent.map(|it| (it.id, it.caller)).unzip();
        let identity = Identity { sub_agent, is_side, ..Identity::default() };
        let thinks_aloud = has_tagged_reasoning(&output);
        let output = Message { role: Role::Assistant, parts: separate_reasoning(output) };
        let signs = match native.as_ref().and_then(|it| Some((it.api, it.response.as_ref()?))) {
            Some((api, body)) => {
                self.pieces.native_reply_signs(&summary, &read_reply(api, StatusCode::OK, body))
            }
            None => self.pieces.reply_signs(&summary, &output.parts),
        };
        let reply = match native.as_mut().and_then(|it| Some((it.api, it.response.take()?))) {
            Some((api, response)) => Some(self.pieces.document(api, response, reply_message)),
            None => (!output.parts.is_empty()).then(|| self.pieces.message(&output).facts.digest),
        };

        let request = match input {
            Input::Unknown => None,
            Input::Whole(prompt) => Some(self.request(&prompt, None, &identity, &output.parts)),
            Input::Continued { after, keeps_history, prompt } => {
                let earlier = after.as_ref().and_then(|it| self.conversations.get(it)).cloned();
                let after = after.as_ref().map(ObservationKey::as_str);
                let mut request = self.request(&prompt, after, &identity, &[]);
                request.context = self.continued(earlier, keeps_history, &prompt, request.context);
                self.offer(key, reply, &mut request);
                Some(request)
            }
            Input::Spliced(prompt) => {
                if prompt.after.as_ref().is_some_and(|after| !self.transcripts.has(after)) {
                    summary.problem.get_or_insert_with(|| HISTORY_IS_MISSING.to_owned());
                }
                Some(match native.and_then(|it| Some((it.api, it.request?))) {
                    Some((api, request)) => self.native(key, &prompt, api, request, reply),
                    None => self.spliced(key, &prompt, &identity, &output.parts, reply),
                })
            }
        };
        self.parallel.remember(&output.parts, self.pieces.key);
        let signs = signs.map(|it| in_answer_to(request.as_ref(), it));
        let (context, mut lineage, tool_results) = match request {
            Some(request) => (Some(request.context), request.lineage, request.tool_results),
            None => (
                None,
                Lineage { sub_agent: identity.sub_agent, is_side, ..Lineage::default() },
                Vec::new(),
            ),
        };
        let marks = self.marks();
        lineage.opening.extend(caller.flatten().map(|id| marks.of_call_id(&id)));
        ModelCall {
            tool_calls: self.pieces.called_tools(&output.parts, &summary, context.as_ref(), &marks),
            thought: self.pieces.thought(&output.parts, thinks_aloud),
            response_headers: Default::default(),
            betas: None,
            summary,
            ids,
            context,
            reply,
            lineage,
            tool_results,
            is_fragment: reported.is_fragment,
            signs,
        }
    }

    fn request(
        &mut self,
        prompt: &Prompt,
        previous_reply: Option<&str>,
        identity: &Identity,
        reply: &[Part],
    ) -> RecordedRequest {
        let system = Message { role: Role::System, parts: prompt.system.clone() };
        let sent = Sent {
            system: Vec::from_iter(
                (!system.parts.is_empty()).then(|| self.pieces.message(&system)),
            ),
            tools: Vec::from_iter(self.pieces.tools(&prompt.tools)),
            messages: prompt.messages.iter().map(|it| self.pieces.message(it)).collect(),
            previous_reply,
            ..Sent::default()
        };
        let marks = self.marks();
        let (pieces, parallel) = (&mut *self.pieces, &*self.parallel);
        RequestRecorder { pieces, marks: &marks, parallel, identity }.record(sent, reply)
    }

    fn spliced(
        &mut self,
        key: &ObservationKey,
        prompt: &SplicedPrompt,
        identity: &Identity,
        output: &[Part],
        reply: Option<Digest>,
    ) -> RecordedRequest {
        let new = Prompt {
            system: prompt.system.clone().unwrap_or_default(),
            tools: prompt.tools.clone().unwrap_or_default(),
            messages: prompt.messages.iter().filter_map(Splice::as_new).cloned().collect(),
        };
        let after = prompt.after.as_ref().map(ObservationKey::as_str);
        let mut request = self.request(&new, after, identity, output);
        let Context { system, tools, .. } = request.context;
        let messages = new.messages.iter().map(|it| self.pieces.message(it).facts.digest).collect();
        let new = Transcript { system, tools, messages };
        request.context = self.transcripts.splice(key, prompt, new, reply, self.pieces);
        let Context { system, tools, .. } = &request.context;
        let mark = |digests: &[Digest]| self.pieces.key.mark(digests.iter().map(|it| it.0));
        if after.is_some() {
            request.lineage.system = (!system.is_empty()).then(|| mark(system));
            request.lineage.tools = (!tools.is_empty()).then(|| mark(tools));
        }
        request.lineage.offers.push(self.marks().of_reply_id(key.as_str()));
        request
    }

    /// Its place in the tree was exported with it, so it needs no lineage.
    fn native(
        &mut self,
        key: &ObservationKey,
        prompt: &SplicedPrompt,
        api: Api,
        request: NativeRequest,
        reply: Option<Digest>,
    ) -> RecordedRequest {
        let new = self.pieces.native_pieces(api, &request);
        let context = self.transcripts.splice(key, prompt, new, reply, self.pieces);
        RecordedRequest {
            context: self.pieces.with_settings(context, api, request),
            lineage: Lineage::default(),
            tool_results: Vec::new(),
            estimated_tokens: 0,
            words: None,
        }
    }

    /// `new` is the context of `prompt` alone.
    fn continued(
        &mut self,
        earlier: Option<Conversation>,
        keeps_history: bool,
        prompt: &Prompt,
        new: Context,
    ) -> Context {
        let Some(earlier) = earlier else { return new };
        let or = |new: Vec<Digest>, earlier| if new.is_empty() { earlier } else { new };
        let (system, tools) = (or(new.system, earlier.system), or(new.tools, earlier.tools));
        let mut messages = if keeps_history { earlier.messages } else { new.messages };
        for message in prompt.messages.iter().filter(|_| keeps_history) {
            let digest = self.pieces.message(message).facts.digest;
            self.pieces.push(&mut messages, digest);
        }
        Context { system, tools, messages, ..new }
    }

    /// Lets a later call continue this one by its key.
    fn offer(
        &mut self,
        key: &ObservationKey,
        reply: Option<Digest>,
        request: &mut RecordedRequest,
    ) {
        let mut conversation = request.context.clone();
        reply.into_iter().for_each(|reply| self.pieces.push(&mut conversation.messages, reply));
        self.conversations.insert(key.clone(), conversation);
        // Such a source logs only the conversation, though not the tools that show it to be one.
        let setup = Some(self.pieces.key.mark(["continued"]));
        let lineage = &mut request.lineage;
        (lineage.history, lineage.system, lineage.tools) = (None, setup, setup);
        lineage.offers = vec![self.marks().of_reply_id(key.as_str())];
    }

    fn marks(&self) -> Marks<'a> {
        Marks { key: self.pieces.key, labels: self.labels }
    }
}
