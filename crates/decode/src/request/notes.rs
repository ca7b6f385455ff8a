//! Adds notes to a request's conversation. It only inserts, so every byte of the client's stays.

use http::Uri;
use serde_json::{Value, json};
use wakeline_model::{Api, Message, Part, Role};

use super::cursor::Cursor;
use super::{Request, split_request};
use crate::providers::{self, Wording};
use crate::text::json_or_string;
use crate::{DecodeError, read_message};

/// A request's body, and what is to be added to it.
pub struct Annotated<'a> {
    api: Api,
    body: &'a [u8],
    request: Request<'a>,
    insertions: Vec<Insertion>,
}

/// The message that a note goes with. It is found again in the later calls of its conversation,
/// wherever their cache markers stand.
#[derive(Debug, Clone, PartialEq)]
pub struct Anchor {
    index: usize,
    said: Vec<Part>,
    /// Where the provider keeps the history, `index` counts from this reply.
    after: Option<String>,
}

/// A place in the body, and the JSON that goes there.
type Insertion = (usize, String);

impl<'a> Annotated<'a> {
    /// `body` is decompressed.
    pub fn new(api: Api, url: &Uri, body: &'a [u8]) -> Result<Self, DecodeError> {
        let mut request = split_request(api, url, body)?;
        match request.problem.take() {
            Some(problem) => Err(problem),
            None => Ok(Self { api, body, request, insertions: Vec::new() }),
        }
    }

    pub fn request(&self) -> &Request<'a> {
        &self.request
    }

    /// The latest message of the user or a tool: what the model is about to answer.
    pub fn latest(&self) -> Option<Anchor> {
        (0..self.request.messages.len()).rev().find_map(|index| {
            let Message { role, parts } = self.message(index)?;
            let after = self.request.previous_response_id.clone();
            matches!(role, Role::User | Role::Tool).then_some(Anchor { index, said: parts, after })
        })
    }

    /// Whether the model has answered since.
    pub fn goes_on_after(&self, anchor: &Anchor) -> bool {
        let mut later = (anchor.index + 1..).map_while(|index| self.message(index));
        later.any(|message| message.role == Role::Assistant)
    }

    /// Returns whether the request has that message, in a form that can take a note.
    pub fn add(&mut self, anchor: &Anchor, note: &str) -> bool {
        if anchor.after != self.request.previous_response_id {
            return false;
        }
        let found = self.message(anchor.index).filter(|message| anchor.is_start_of(&message.parts));
        let piece = found.map(|message| (self.request.messages[anchor.index], message.role));
        let insertions = piece.and_then(|(piece, role)| self.insertions_for(piece, role, note));
        insertions.map(|insertions| self.insertions.extend(insertions)).is_some()
    }

    /// `None` if nothing was added.
    pub fn into_body(mut self) -> Option<Vec<u8>> {
        self.insertions.sort_by_key(|(at, _)| *at);
        let (mut body, mut copied) = (Vec::with_capacity(self.body.len()), 0);
        for (at, json) in &self.insertions {
            body.extend_from_slice(&self.body[copied..*at]);
            body.extend_from_slice(json.as_bytes());
            copied = *at;
        }
        body.extend_from_slice(&self.body[copied..]);
        (!self.insertions.is_empty()).then_some(body)
    }

    fn message(&self, index: usize) -> Option<Message> {
        Some(read_message(self.api, &json_or_string(self.request.messages.get(index)?)))
    }

    /// Many models take no two user messages in a row, so a note goes inside one where it can.
    fn insertions_for(&self, piece: &str, role: Role, note: &str) -> Option<Vec<Insertion>> {
        let wording = providers::of(self.api).wording?;
        match piece.as_bytes().first()? {
            b'"' => Some(vec![self.before_text(piece, note)]),
            b'{' => Some(match field(piece, wording.field).filter(|_| role == Role::User) {
                Some(content) => self.in_content(content, wording, note)?,
                None if self.is_bare(piece) => return None,
                None => vec![(self.end(piece), format!(",{}", user_message(wording, note)))],
            }),
            _ => None,
        }
    }

    /// A block comes last, as tools' results have to come first.
    fn in_content(&self, content: &str, wording: Wording, note: &str) -> Option<Vec<Insertion>> {
        let (block, end) = ((wording.block)(note), self.end(content));
        match content.as_bytes() {
            [b'"', ..] => Some(vec![self.before_text(content, note)]),
            [b'[', inside @ .., _] if inside.trim_ascii().is_empty() => {
                Some(vec![(end - 1, block.to_string())])
            }
            [b'[', ..] => Some(vec![(end - 1, format!(",{block}"))]),
            [b'{', ..] => {
                Some(vec![(end - content.len(), "[".to_owned()), (end, format!(",{block}]"))])
            }
            _ => None,
        }
    }

    /// Not after it: some agents keep all their history in one text, which grows at its end.
    fn before_text(&self, string: &str, note: &str) -> Insertion {
        let quoted = Value::from(format!("{note}\n\n")).to_string();
        (self.end(string) - string.len() + 1, quoted[1..quoted.len() - 1].to_owned())
    }

    /// Whether a message stands in no list, which leaves no place for another.
    fn is_bare(&self, piece: &str) -> bool {
        self.body[..self.end(piece) - piece.len()].trim_ascii_end().ends_with(b":")
    }

    /// Of a piece that borrows from the body.
    fn end(&self, piece: &str) -> usize {
        piece.as_ptr().addr() - self.body.as_ptr().addr() + piece.len()
    }
}

impl Anchor {
    fn is_start_of(&self, parts: &[Part]) -> bool {
        match (self.said.as_slice(), parts) {
            ([Part::Text { text: said }], [Part::Text { text }, ..]) => text.starts_with(said),
            (said, parts) => parts.starts_with(said),
        }
    }
}

fn user_message(wording: Wording, text: &str) -> Value {
    let content =
        if wording.takes_bare_text { json!(text) } else { json!([(wording.block)(text)]) };
    json!({ "role": "user", wording.field: content })
}

fn field<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut found = None;
    let scanned = Cursor::new(object).fields(|cursor, key| {
        let value = cursor.value()?;
        found = (key == name).then_some(value).or(found);
        Ok(())
    });
    scanned.ok().and(found)
}
