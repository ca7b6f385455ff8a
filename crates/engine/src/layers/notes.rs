//! Tells the model what its agent does not, by a note in the conversation. It stands below the tap,
//! so a call is recorded as the agent sent it, and the note as a step of its own.

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH, TRANSFER_ENCODING};
use http::request::Parts;
use http_body_util::{BodyExt, Full};
use jiff::Timestamp;
use parking_lot::Mutex;
use wakeline_decode::{Anchor, Annotated, Endpoint, decompress, endpoint};
use wakeline_model::{ActivitySummary, Api, Details, StepKind, StepStatus};
use wakeline_proxy::{Layer, Request, Sending, Upstream, boxed};

use crate::agents::{self, header};
use crate::new_session_id;
use crate::pipeline::Handle;
use crate::record::{OwnStep, forces_tool};

/// How many conversations get a note while none has shown itself to be the agent's main one.
const MOST_GUESSES: usize = 4;
const SIGNED: &str = "the request is signed, so it cannot be edited";

pub(crate) struct Notes {
    pipeline: Handle,
    entries: Mutex<Vec<Entry>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Note {
    /// Of the step that shows it.
    pub(crate) name: &'static str,
    pub(crate) text: String,
    /// Whether the conversation that it is meant for is known to offer tools.
    pub(crate) needs_tools: bool,
}

struct Entry {
    note: Note,
    anchors: Vec<Anchor>,
    /// Whether it has reached the main conversation, and so goes into no other.
    is_settled: bool,
    obstacle: Option<String>,
}

impl Notes {
    pub(crate) fn new(pipeline: Handle) -> Self {
        Self { pipeline, entries: Mutex::default() }
    }

    /// For the next call of the main conversation, and at the same place in all that follow it:
    /// a model has no other memory, and a note that moved would break the prompt cache.
    pub(crate) fn post(&self, note: Note) {
        let entry = Entry { note, anchors: Vec::new(), is_settled: false, obstacle: None };
        self.entries.lock().push(entry);
    }

    /// Why, for the first note that no call has carried.
    pub(crate) fn undelivered(&self) -> Option<String> {
        let entries = self.entries.lock();
        let entry = entries.iter().find(|entry| entry.anchors.is_empty())?;
        Some(entry.obstacle.as_deref().unwrap_or("no call of its conversation was seen").to_owned())
    }

    fn edit(&self, api: Api, head: &mut Parts, body: Bytes) -> Bytes {
        let record = |step| self.pipeline.record_step(step);
        let mut entries = self.entries.lock();
        match annotate(&mut entries, api, head, &body, record) {
            Ok(Some(edited)) => {
                head.headers.remove(CONTENT_ENCODING);
                head.headers.remove(TRANSFER_ENCODING);
                head.headers.insert(CONTENT_LENGTH, edited.len().into());
                return edited.into();
            }
            Ok(None) => {}
            Err(error) => entries.iter_mut().filter_map(|it| it.hinder(&error)).for_each(record),
        }
        body
    }
}

impl Layer for Notes {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let api = match endpoint(request.method(), request.uri()) {
            Endpoint::Model(api) if api != Api::Embeddings && !self.entries.lock().is_empty() => {
                api
            }
            _ => return next.send(request),
        };
        Box::pin(async move {
            let (mut head, body) = request.into_parts();
            let body = self.edit(api, &mut head, body.collect().await?.to_bytes());
            next.send(Request::from_parts(head, boxed(Full::new(body)))).await
        })
    }
}

fn annotate(
    entries: &mut [Entry],
    api: Api,
    head: &Parts,
    body: &[u8],
    record: impl Fn(OwnStep),
) -> anyhow::Result<Option<Vec<u8>>> {
    anyhow::ensure!(!is_signed(head), SIGNED);
    let plain = decompress(&head.headers, body)?;
    let mut call = Annotated::new(api, &head.uri, &plain)?;
    let settings = &call.request().settings;
    let identity = agents::identify(&head.headers, settings);
    let may_be_main = !identity.is_side && identity.sub_agent.is_none();
    let offers_tools = !call.request().tools.is_empty() && !forces_tool(settings);
    for entry in entries {
        let is_open = may_be_main && (offers_tools || !entry.note.needs_tools);
        if entry.repeat(&mut call) {
            entry.is_settled |= is_open && offers_tools;
        } else if is_open && entry.introduce(&mut call) {
            entry.is_settled = offers_tools || entry.anchors.len() == MOST_GUESSES;
            record(entry.note.step(None));
        }
    }
    Ok(call.into_body())
}

impl Entry {
    /// Returns whether this is a conversation that has the note already.
    fn repeat(&mut self, call: &mut Annotated<'_>) -> bool {
        let Some(anchor) = self.anchors.iter().find(|it| call.add(it, &self.note.text)) else {
            // A provider that keeps the history keeps the note with it.
            let is_kept = !self.anchors.is_empty() && call.request().previous_response_id.is_some();
            self.is_settled |= is_kept;
            return is_kept;
        };
        self.is_settled |= call.goes_on_after(anchor);
        true
    }

    fn introduce(&mut self, call: &mut Annotated<'_>) -> bool {
        let anchor = call.latest().filter(|it| !self.is_settled && call.add(it, &self.note.text));
        anchor.map(|anchor| self.anchors.push(anchor)).is_some()
    }

    /// Only the first obstacle is a step.
    fn hinder(&mut self, obstacle: &anyhow::Error) -> Option<OwnStep> {
        let is_first = self.obstacle.replace(obstacle.to_string()).is_none();
        is_first.then(|| self.note.step(Some(format!("not added: {obstacle}"))))
    }
}

impl Note {
    fn step(&self, error: Option<String>) -> OwnStep {
        let (name, now) = (Some(self.name.to_owned()), Timestamp::now());
        let summary = ActivitySummary {
            status: if error.is_some() { StepStatus::Error } else { StepStatus::Ok },
            error,
            ..ActivitySummary::new(StepKind::Other, name, now, now)
        };
        let details = Details { output: self.text.as_str().into(), ..Details::default() };
        let key = format!("note-{}", new_session_id()).into();
        OwnStep { key, summary, details, changes: Vec::new() }
    }
}

/// By AWS Signature Version 4, which covers the body.
fn is_signed(head: &Parts) -> bool {
    header(&head.headers, AUTHORIZATION.as_str()).is_some_and(|it| it.starts_with("AWS4-"))
        || head.uri.query().is_some_and(|query| query.contains("X-Amz-Signature="))
}
