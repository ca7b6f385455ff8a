//! Puts stored content back together.

mod call;
mod recent;

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use serde_json::Value;
use wakeline_decode::{read_message, read_tools};
use wakeline_model::{
    Activity, Api, Context, Details, Digest, Document, Message, ModelCall, Part, PartRef,
    ReportedActivity, Role, ToolCall, ToolDefinition, ToolResult, ToolUse,
};
use wakeline_store::Store;

pub use self::call::{CallContent, RequestView};
use self::recent::Recent;
use super::Reader;
use crate::record::{media, reply_message};

/// The stored pieces that a call was sent.
#[derive(Default)]
pub(super) struct Sent {
    pub(super) system: Vec<Digest>,
    pub(super) tools: Vec<Digest>,
    pub(super) messages: Vec<Digest>,
}

/// Remembers what it has read, as one call's history is nearly all of the next one's. Keep one for
/// a pass over a session and no longer: it does not learn of what is erased or pruned meanwhile.
pub(super) struct Contents<'a> {
    store: &'a dyn Store,
    fetched: RefCell<Recent<Digest, Stored>>,
    parsed: RefCell<Recent<(Digest, Form), Rc<Message>>>,
}

/// A provider writes a reply otherwise than its clients send it back.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    History,
    Reply,
}

type Stored = Option<Rc<[u8]>>;

/// `None` where the payload policy kept nothing, or it was pruned.
pub(super) type Piece = Option<Document>;

impl Reader {
    pub(super) fn contents(&self) -> Contents<'_> {
        Contents {
            store: self.store.as_ref(),
            fetched: RefCell::new(Recent::new()),
            parsed: RefCell::new(Recent::new()),
        }
    }

    pub(crate) fn step_details(&self, digests: &[Digest]) -> Result<Details> {
        self.contents().details(digests)
    }

    /// The provider's own JSON, with its media. `None` unless all of it was kept.
    pub(crate) fn native(&self, digest: Digest) -> Result<Option<Value>> {
        self.contents().native(digest)
    }

    /// `branches` remembers those that were loaded, as one call's are nearly all the next one's.
    pub(crate) fn history(
        &self,
        context: &Context,
        branches: &mut HashMap<Digest, Vec<u8>>,
    ) -> Result<Vec<Digest>> {
        context.messages.leaves(|digest| match branches.entry(digest) {
            Entry::Occupied(branch) => Ok(branch.get().clone()),
            Entry::Vacant(place) => Ok(place.insert(self.contents().branch(digest)?).clone()),
        })
    }

    /// Content by a digest that came from outside, as any text can hold a reference to media.
    /// `None` also for that of another project.
    pub(crate) fn media(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        let Some(bytes) = self.store.content(digest)? else { return Ok(None) };
        let key = self.home.in_project(self.project.clone()).project_key()?.digests;
        // A store that was moved without its secret still shows its media, unless it is shared.
        let is_own = key.has_made(digest, &bytes) || self.projects()? == [self.project.clone()];
        Ok(is_own.then_some(bytes))
    }

    /// With its arguments and result, as far as they were kept.
    pub(crate) fn as_reported(&self, activity: &Activity) -> Result<ReportedActivity> {
        let contents = self.contents();
        let call = activity.arguments.map(|at| contents.tool_call(at)).transpose()?.flatten();
        Ok(ReportedActivity {
            summary: activity.summary.clone(),
            arguments: call.map(|call| call.arguments),
            result: activity.result.map(|at| contents.tool_result(at)).transpose()?.flatten(),
        })
    }
}

impl Contents<'_> {
    /// Null if they were not kept.
    pub(super) fn arguments(&self, tool: &ToolUse) -> Result<Value> {
        let call = tool.arguments.map(|at| self.tool_call(at)).transpose()?.flatten();
        Ok(call.map(|call| call.arguments).unwrap_or_default())
    }

    pub(super) fn result(&self, tool: &ToolUse) -> Result<Option<ToolResult>> {
        tool.result.map_or(Ok(None), |at| self.tool_result(at))
    }

    fn tool_call(&self, at: PartRef) -> Result<Option<ToolCall>> {
        let reply = self.read(at.document, Form::Reply)?;
        Ok(reply.parts.iter().filter_map(Part::as_tool_call).nth(at.position).cloned())
    }

    fn tool_result(&self, at: PartRef) -> Result<Option<ToolResult>> {
        let message = self.message(at.document)?;
        Ok(message.parts.iter().filter_map(Part::as_tool_result).nth(at.position).cloned())
    }

    /// What all sources add up to, the first winning.
    pub(super) fn details(&self, digests: &[Digest]) -> Result<Details> {
        let mut all = Details::default();
        for document in self.documents(digests)?.into_iter().rev() {
            let Some(Document::Details(Details { input, output, attributes })) = document else {
                continue;
            };
            all.input = if input.is_null() { all.input } else { input };
            all.output = if output.is_null() { all.output } else { output };
            all.attributes.extend(attributes);
        }
        Ok(all)
    }

    /// From the first sighting of the call that has one.
    pub(super) fn reply(&self, sightings: &[&ModelCall]) -> Result<Vec<Part>> {
        Ok(self.best_reply(sightings)?.map(|(_, reply)| reply.parts.clone()).unwrap_or_default())
    }

    /// The first that says anything, or else the first.
    pub(super) fn best_reply(&self, calls: &[&ModelCall]) -> Result<Option<(Digest, Rc<Message>)>> {
        let mut silent = None;
        for digest in calls.iter().filter_map(|call| call.reply) {
            let reply = self.read(digest, Form::Reply)?;
            if !reply.parts.is_empty() {
                return Ok(Some((digest, reply)));
            }
            silent = silent.or(Some((digest, reply)));
        }
        Ok(silent)
    }

    /// By the first source that knows, which may tell it in fragments.
    pub(super) fn sent<'a>(&self, calls: &[&'a ModelCall]) -> Result<Option<(&'a Context, Sent)>> {
        let contexts = contexts(calls);
        let Some(&first) = contexts.first() else { return Ok(None) };
        let mut sent = Sent { tools: first.tools.clone(), ..Sent::default() };
        for context in contexts {
            sent.system.extend(&context.system);
            sent.messages.extend(self.messages(context)?);
        }
        Ok(Some((first, sent)))
    }

    pub(super) fn messages(&self, context: &Context) -> Result<Vec<Digest>> {
        context.messages.leaves(|digest| self.branch(digest))
    }

    /// One that was pruned is its own only child, and so reads as one message that was not kept.
    pub(super) fn branch(&self, digest: Digest) -> Result<Vec<u8>> {
        Ok(self.bytes(digest)?.map_or_else(|| digest.0.to_vec(), |bytes| bytes.to_vec()))
    }

    fn native(&self, digest: Digest) -> Result<Option<Value>> {
        let Some(Document::Native { mut json, .. }) = self.document(digest)? else {
            return Ok(None);
        };
        media::restore(&mut json, &mut |digest| self.store.content(digest).ok()?);
        Ok(Some(json))
    }

    pub(super) fn documents(&self, digests: &[Digest]) -> Result<Vec<Piece>> {
        digests.iter().map(|digest| self.document(*digest)).collect()
    }

    pub(super) fn document(&self, digest: Digest) -> Result<Piece> {
        parse(self.bytes(digest)?.as_deref())
    }

    /// One of a call's history.
    pub(super) fn message(&self, digest: Digest) -> Result<Rc<Message>> {
        self.read(digest, Form::History)
    }

    fn read(&self, digest: Digest, form: Form) -> Result<Rc<Message>> {
        self.parsed.borrow_mut().get_or_load((digest, form), || {
            let bytes = self.bytes(digest)?;
            let message = match (parse(bytes.as_deref())?, form) {
                (Some(Document::Neutral(message)), _) => message,
                (piece, Form::History) => neutral(&piece, read_message),
                (piece, Form::Reply) => neutral(&piece, reply_message),
            };
            anyhow::Ok((Rc::new(message), bytes.map_or(0, |it| it.len())))
        })
    }

    fn bytes(&self, digest: Digest) -> Result<Stored> {
        self.fetched.borrow_mut().get_or_load(digest, || {
            let bytes = self.store.content(digest)?;
            let length = bytes.as_ref().map_or(0, Vec::len);
            anyhow::Ok((bytes.map(Rc::<[u8]>::from), length))
        })
    }
}

fn parse(bytes: Option<&[u8]>) -> Result<Piece> {
    bytes.map(serde_json::from_slice::<Document>).transpose().context("a stored message is damaged")
}

/// That of the first sighting to have one, with the rest of it if it came in fragments.
pub(super) fn contexts<'a>(sightings: &[&'a ModelCall]) -> Vec<&'a Context> {
    let mut told = sightings.iter().filter(|call| call.context.is_some()).peekable();
    let most = if told.peek().is_some_and(|call| call.is_fragment) { usize::MAX } else { 1 };
    told.take(most).filter_map(|call| call.context.as_ref()).collect()
}

pub(super) fn neutral(piece: &Piece, read: fn(Api, &Value) -> Message) -> Message {
    match piece {
        Some(Document::Native { api, json }) => read(*api, json),
        Some(Document::Neutral(message)) => message.clone(),
        _ => Message { role: Role::User, parts: vec![Part::withheld()] },
    }
}

/// `None` if any were not kept.
pub(super) fn definitions(tools: &[Piece]) -> Option<Vec<ToolDefinition>> {
    let read = |piece: &Piece| match piece {
        Some(Document::Native { api, json }) => Some(read_tools(*api, json)),
        Some(Document::Tools(tools)) => Some(tools.clone()),
        _ => None,
    };
    tools.iter().map(read).collect::<Option<Vec<_>>>().map(|it| it.concat())
}
