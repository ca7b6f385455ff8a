//! Records what a model was sent.

use std::sync::Arc;

use serde_json::Value;
use wakeline_decode::Request;
use wakeline_model::{
    Api, Context, Digest, Keep, Lineage, Mark, Message, Part, ReplySigns, ReturnedResult, Role,
    Turn,
};

use super::history::{History, ParallelCalls};
use super::lineage::Marks;
use super::pieces::{Piece, Pieces, Slot};
use super::prose;
use crate::agents::{self, Identity};

const LONGEST_TITLE: usize = 120;

pub(super) struct RecordedRequest {
    pub(super) context: Context,
    pub(super) lineage: Lineage,
    pub(super) tool_results: Vec<ReturnedResult>,
    pub(super) estimated_tokens: u64,
    /// Of the user's words that it ends in.
    pub(super) words: Option<Mark>,
}

/// A request whose pieces are stored.
#[derive(Default)]
pub(super) struct Sent<'a> {
    pub(super) system: Vec<Piece<'a>>,
    pub(super) tools: Vec<Piece<'a>>,
    pub(super) messages: Vec<Piece<'a>>,
    pub(super) settings: Option<Digest>,
    /// The id of the reply that it continues, where it does not repeat the history.
    pub(super) previous_reply: Option<&'a str>,
    pub(super) forces_tool: bool,
}

pub(super) struct RequestRecorder<'a, 'p> {
    pub(super) pieces: &'a mut Pieces<'p>,
    pub(super) marks: &'a Marks<'a>,
    pub(super) parallel: &'a ParallelCalls,
    pub(super) identity: &'a Identity,
}

impl<'a> Sent<'a> {
    pub(super) fn of(api: Api, request: &'a Request<'a>, pieces: &mut Pieces<'_>) -> Self {
        // Settings can hold content of either kind, such as a prediction or a response schema.
        let keep_settings = if pieces.policy.keeps_all() { Keep::Full } else { Keep::Metadata };
        Self {
            system: pieces.keep_all(api, Slot::System, &request.system),
            tools: pieces.keep_all(api, Slot::Tools, &request.tools),
            messages: pieces.keep_all(api, Slot::Message, &request.messages),
            settings: Some(pieces.whole_or_nothing(api, request.settings.clone(), keep_settings)),
            previous_reply: request.previous_response_id.as_deref(),
            forces_tool: forces_tool(&request.settings),
        }
    }
}

impl RequestRecorder<'_, '_> {
    pub(super) fn record(self, sent: Sent<'_>, reply: &[Part]) -> RecordedRequest {
        let Self { pieces, marks, parallel, identity } = self;
        let Sent { system, tools, messages, settings, previous_reply, forces_tool } = sent;

        let mut history = History::new(&system, &messages);
        history.gather(parallel, pieces.key);
        let latest: Vec<Message> = history.since_reply().map(Piece::message).collect();
        let returned = |(piece, message)| pieces.returned_in(piece, message);
        let mut tool_results =
            Vec::from_iter(history.since_reply().zip(&latest).flat_map(returned));
        let mut follows = match previous_reply {
            Some(id) => vec![marks.of_reply_id(id)],
            None => marks.follows(&history),
        };
        let last = messages.last().filter(|_| tool_results.is_empty());
        let prefill = last.filter(|it| it.facts.role == Role::Assistant).map(Piece::message);
        let last = last.and(prefill.as_ref().or(latest.last()));
        if let Some(observed) = last.and_then(|it| prose::observed(&history, &messages, it, marks))
        {
            let stored_at = pieces.result(observed.result.clone());
            tool_results.push(pieces.returned(&observed.result, stored_at));
            follows.splice(..0, observed.follows);
        }
        if reply.is_empty() || reply.iter().any(|part| part.as_tool_call().is_some()) {
            pieces.examiner.learn_offer(&tools);
        }
        let words = user_words(&latest).filter(|_| tool_results.is_empty());
        let opens = identity.sub_agent.is_some() || (follows.is_empty() && !history.has_reply());
        let lineage = Lineage {
            follows,
            offers: [marks.offers(&history, reply), prose::offers(&messages, reply, marks)]
                .concat(),
            history: marks.of_pieces(&messages),
            system: marks.of_pieces(&system),
            tools: marks.of_pieces(&tools),
            forces_tool,
            opening: if opens { marks.of_opening(&latest) } else { Vec::new() },
            sub_agent: identity.sub_agent.clone(),
            is_side: identity.is_side,
            is_asked_again: identity.is_asked_again,
            turn: words.map(|words| turn(words, pieces)),
        };
        let sections = [&system, &tools, &messages].map(Vec::as_slice);
        RecordedRequest {
            lineage,
            tool_results,
            words: words.map(|words| pieces.key.mark([words])),
            estimated_tokens: sections
                .into_iter()
                .flatten()
                .map(|it| it.facts.estimated_tokens)
                .sum(),
            context: context(settings, sections, pieces),
        }
    }
}

fn context(
    settings: Option<Digest>,
    sections: [&[Piece<'_>]; 3],
    pieces: &mut Pieces<'_>,
) -> Context {
    let [system, tools, messages] =
        sections.map(|it| it.iter().map(|piece| piece.facts.digest).collect());
    let markers = sections.into_iter().flatten().map(|piece| &piece.facts.cache_markers);
    let marked = markers.enumerate().filter(|(_, markers)| !markers.is_empty());
    Context {
        settings,
        system,
        tools,
        messages: pieces.sequence(messages),
        cache_markers: marked.map(|(place, markers)| (place, markers.clone())).collect(),
    }
}

pub(crate) fn forces_tool(settings: &Value) -> bool {
    let choice = &settings["tool_choice"];
    choice["name"].is_string() || choice["function"]["name"].is_string()
}

/// A reply repeats another only if it answers the same words, within a conversation.
pub(super) fn in_answer_to(
    request: Option<&RecordedRequest>,
    signs: ReplySigns,
) -> Arc<ReplySigns> {
    let continued = request.filter(|it| !it.lineage.follows.is_empty());
    let words = continued.map(|request| request.words.map_or(0, |words| words.0));
    let text = signs.text.zip(words).map(|(text, words)| Mark(text.0 ^ words));
    Arc::new(ReplySigns { text, ..signs })
}

fn user_words(latest: &[Message]) -> Option<&str> {
    let from_user = latest.iter().filter(|message| message.role == Role::User);
    let texts = from_user.flat_map(|message| &message.parts).filter_map(Part::as_text);
    texts.rev().find_map(agents::user_words)
}

fn turn(words: &str, pieces: &Pieces<'_>) -> Turn {
    // Redacted whole, as a secret that was cut would no longer be recognised.
    let prompt =
        (pieces.policy.messages == Keep::Full).then(|| title(&pieces.redaction.text(words)));
    Turn { prompt }
}

pub(super) fn title(prompt: &str) -> String {
    let unquoted = prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let words = unquoted.filter(|it| !it.contains('"')).unwrap_or(prompt).split_whitespace();
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let title = characters.by_ref().take(LONGEST_TITLE).collect::<String>();
    if characters.next().is_some() { title + "…" } else { title }
}
