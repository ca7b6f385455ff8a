//! The marks by which calls find one another.
//!
//! A call offers marks of its reply, and the next call computes the same marks from the copy of
//! that reply in its history. Clients reshape what they resend: they drop reasoning, split text,
//! fill in arguments and invent ids. So the marks rest on only what survives that.

use serde_json::Value;
use wakeline_model::{DigestKey, Labels, Mark, Message, Part, Role, ToolCall, estimate};

use super::history::History;
use super::pieces::Piece;
use crate::agents;

/// A tool call's id or a text this long identifies a reply by itself.
const UNIQUE_ID_LEN: usize = 16;
const UNIQUE_TEXT_LEN: usize = 400;
/// A prompt and a reply this short, such as "yes" and "Done.", come up in anyone's conversation.
const SMALL_TALK_TOKENS: u64 = 8;
/// Shorter texts are equal by chance too often to show that one caused the other.
const SHORTEST_PROMPT: usize = 8;
const OPENING_LINES: usize = 6;
const MOST_PROMPT_MARKS: usize = 24;

/// Makes marks that match only between calls of one user and agent.
pub(super) struct Marks<'a> {
    pub(super) key: &'a DigestKey,
    pub(super) labels: &'a Labels,
}

impl Marks<'_> {
    pub(super) fn offers(&self, history: &History<'_>, reply: &[Part]) -> Vec<Mark> {
        let (before, begun) = history.split_at_prefill();
        self.of_reply(history.system, before, &[&begun, reply].concat(), true)
    }

    pub(super) fn follows(&self, history: &History<'_>) -> Vec<Mark> {
        let (before, reply) = (history.before_reply(), history.reply());
        let mut marks = self.of_reply(history.system, before, reply, true);
        if last_call(reply).is_some_and(|call| call.id.is_some()) {
            marks.extend(self.of_reply(history.system, before, reply, false));
        }
        marks
    }

    /// For APIs that keep the history themselves, and continue from a reply's id.
    pub(super) fn of_reply_id(&self, id: &str) -> Mark {
        self.key.mark(["reply id", id])
    }

    /// For a sub-agent whose source names the tool call that started it.
    pub(super) fn of_call_id(&self, id: &str) -> Mark {
        self.key.mark(["call id", id])
    }

    /// For a run that is told in one growing text, after these messages.
    pub(super) fn of_scratchpad(&self, earlier: &[Piece<'_>], texts: &[&str]) -> Mark {
        let said = String::from_iter(texts.iter().flat_map(|text| text.split_ascii_whitespace()));
        let [user, agent] = self.speakers();
        self.key.mark([&gist_bytes(earlier.iter()), said.as_bytes(), user, agent])
    }

    fn speakers(&self) -> [&[u8]; 2] {
        [&self.labels.user, &self.labels.agent].map(|it| it.as_deref().unwrap_or("").as_bytes())
    }

    /// `None` if the pieces say nothing.
    pub(super) fn of_pieces(&self, pieces: &[Piece<'_>]) -> Option<Mark> {
        let gists = gist_bytes(pieces.iter());
        (!gists.is_empty()).then(|| self.key.mark([gists]))
    }

    /// An exact mark, of the reply with all that came before; and a near one, which survives a
    /// history that was trimmed or edited, and covers only as much as it takes to be distinctive.
    fn of_reply(
        &self,
        system: &[Piece<'_>],
        before: &[Piece<'_>],
        reply: &[Part],
        trusts_id: bool,
    ) -> Vec<Mark> {
        let (said, is_unique) = match last_call(reply) {
            Some(ToolCall { id: Some(id), name, .. }) if trusts_id => {
                (format!("{name} {id}"), id.len() >= UNIQUE_ID_LEN)
            }
            Some(call) => (signature(call), false),
            None => {
                let text = answer_text(reply);
                let is_unique = text.len() >= UNIQUE_TEXT_LEN;
                (text, is_unique)
            }
        };
        if said.is_empty() {
            return Vec::new();
        }
        let conversation = || before.iter().filter(|piece| piece.facts.role != Role::System);
        let prompt_tokens = conversation().next_back().map_or(0, |it| it.facts.estimated_tokens);
        let near_messages = match prompt_tokens + estimate::of_text(&said) {
            _ if is_unique => 0,
            ..SMALL_TALK_TOKENS => 3,
            _ => 1,
        };
        let [user, agent] = self.speakers();
        let mark = |kind: &str, context: Vec<u8>| {
            self.key.mark([&context, said.as_bytes(), user, agent, kind.as_bytes()])
        };
        vec![
            mark("exact", gist_bytes(system.iter().chain(conversation()))),
            mark("near", gist_bytes(conversation().rev().take(near_messages))),
        ]
    }

    /// Of the text arguments of a tool call, any of which may be a sub-agent's prompt.
    pub(super) fn of_arguments(&self, arguments: &Value) -> Vec<Mark> {
        self.of_prompts(strings(arguments).into_iter(), 1)
    }

    /// Of the messages that open a conversation, the last text first.
    pub(super) fn of_opening(&self, messages: &[Message]) -> Vec<Mark> {
        let texts =
            messages.iter().flat_map(|message| &message.parts).flat_map(|part| match part {
                Part::Text { text } => Vec::from_iter(agents::user_words(text)),
                Part::Other { value, .. } => strings(value),
                _ => Vec::new(),
            });
        self.of_prompts(texts.rev(), OPENING_LINES)
    }

    /// Each text as a whole, and what survives being put into a template: its first lines, and
    /// what follows a label such as `Task: ` in them.
    fn of_prompts<'t>(&self, texts: impl Iterator<Item = &'t str>, lines: usize) -> Vec<Mark> {
        let forms = texts.map(str::trim).flat_map(|text| {
            let first_lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty()).take(lines);
            let unlabelled = first_lines.clone().filter_map(|line| Some(line.split_once(": ")?.1));
            [text]
                .into_iter()
                .chain(first_lines.filter(move |line| *line != text))
                .chain(unlabelled)
        });
        let forms = forms.filter(|form| form.len() >= SHORTEST_PROMPT);
        forms.take(MOST_PROMPT_MARKS).map(|form| self.key.mark([form])).collect()
    }
}

/// What a message says, whether its content is a string or blocks, and whatever its ids.
pub(super) fn gist(key: &DigestKey, message: &Message) -> Option<Mark> {
    let mut said = Vec::new();
    collect_gist(&message.parts, &mut said);
    (!said.is_empty()).then(|| key.mark(said))
}

fn collect_gist<'a>(parts: &'a [Part], said: &mut Vec<&'a str>) {
    for part in parts {
        match part {
            Part::Text { text } if !agents::is_volatile_system(text) => said.push(text.trim()),
            Part::ToolCall(call) => said.push(&call.name),
            Part::ToolResult(result) => collect_gist(&result.content, said),
            Part::Media { source, .. } => said.push(source),
            _ => {}
        }
    }
}

fn gist_bytes<'a>(pieces: impl Iterator<Item = &'a Piece<'a>>) -> Vec<u8> {
    pieces.filter_map(|piece| piece.facts.gist).flat_map(|gist| gist.0.to_le_bytes()).collect()
}

fn last_call(reply: &[Part]) -> Option<&ToolCall> {
    reply.iter().rev().find_map(Part::as_tool_call)
}

/// Without white space, and without the thinking that some models write into it.
fn answer_text(reply: &[Part]) -> String {
    let text: String = reply.iter().filter_map(Part::as_text).collect();
    text.rsplit("</think>").next().unwrap_or_default().split_ascii_whitespace().collect()
}

/// The same for equal calls, whatever their ids and the order of their arguments.
pub(super) fn signature(call: &ToolCall) -> String {
    format!("{} {}", call.name, canonical(&call.arguments))
}

pub(super) fn arguments_mark(key: &DigestKey, arguments: &Value) -> Mark {
    key.mark([canonical(arguments)])
}

fn canonical(arguments: &Value) -> String {
    let mut arguments = arguments.clone();
    arguments.sort_all_objects();
    arguments.to_string()
}

pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
