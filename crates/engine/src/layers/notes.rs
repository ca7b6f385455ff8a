//! Tells the model what its agent does not, by a note in the conversation. It stands below the tap,
//! so a call is recorded as the agent sent it, and the note as a step of its own.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::request::Parts;
use http_body_util::Full;
use jiff::Timestamp;
use parking_lot::Mutex;
use tracing::debug;
use wakeline_decode::{Anchor, Annotated, Endpoint, decompress, endpoint};
use wakeline_model::{
    ActivitySummary, Api, Details, Report, ReportedActivity, SessionName, Source, StepKind,
    StepStatus,
};
use wakeline_proxy::{Gathered, Layer, Request, Sending, Upstream, boxed, gather};

use super::{describe_plain_body, is_signed};
use crate::agents;
use crate::heal::STORE_PATIENCE;
use crate::record::forces_tool;
use crate::{Intake, new_session_id};

/// How many conversations get a note while none has shown itself to be the agent's main one.
const MOST_GUESSES: usize = 4;
/// In a very long session, the oldest go.
const MOST_NOTES: usize = 64;
const SIGNED: &str = "the request is signed, so it cannot be edited";

pub(crate) struct Notes {
    /// None for a run, whose intake names it.
    session: Option<SessionName>,
    intake: Intake,
    entries: Mutex<Vec<Entry>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Note {
    /// Of the step that shows it, unless an action's step does.
    pub(crate) name: Option<&'static str>,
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

/// What an edit adds to the record.
type Steps = Vec<Report>;

impl Notes {
    pub(crate) fn new(session: Option<SessionName>, intake: Intake) -> Self {
        Self { session, intake, entries: Mutex::default() }
    }

    /// For the next call of the main conversation, and at the same place in all that follow it:
    /// a model has no other memory, and a note that moved would break the prompt cache.
    pub(crate) fn post(&self, note: Note) {
        self.keep(Entry { note, anchors: Vec::new(), is_settled: false, obstacle: None });
    }

    /// For this very call, whichever conversation it is of, and then as [`Self::post`].
    pub(crate) fn pin(&self, note: Note, api: Api, head: &Parts, plain: &[u8]) -> Result<()> {
        let anchor = place_for(&note, api, head, plain);
        let anchors = anchor.iter().cloned().collect();
        let obstacle = anchor.as_ref().err().map(ToString::to_string);
        self.keep(Entry { note, anchors, is_settled: true, obstacle });
        anchor.map(drop)
    }

    /// For an agent that starts afresh. An action's note that is still on its way stays.
    pub(crate) fn clear(&self) {
        self.entries.lock().retain(|entry| entry.anchors.is_empty() && entry.note.name.is_none());
    }

    /// Why, for the first note that no call has carried.
    pub(crate) fn undelivered(&self) -> Option<String> {
        let entries = self.entries.lock();
        let entry = entries.iter().find(|entry| entry.anchors.is_empty())?;
        Some(entry.obstacle.as_deref().unwrap_or("no call of its conversation was seen").to_owned())
    }

    fn keep(&self, entry: Entry) {
        let mut entries = self.entries.lock();
        if entries.len() == MOST_NOTES {
            entries.remove(0);
        }
        entries.push(entry);
    }

    fn edit(&self, api: Api, head: &mut Parts, body: Bytes, steps: &mut Steps) -> Bytes {
        let mut entries = self.entries.lock();
        match annotate(&mut entries, api, head, &body, steps) {
            Ok(Some(edited)) => {
                describe_plain_body(head, &edited);
                return edited.into();
            }
            Ok(None) => {}
            Err(error) => steps.extend(entries.iter_mut().filter_map(|it| it.hinder(&error))),
        }
        body
    }

    async fn record(&self, mut steps: Steps) {
        if steps.is_empty() {
            return;
        }
        steps.iter_mut().for_each(|step| step.names.extend(self.session.clone()));
        let intake = self.intake.clone();
        let stored = tokio::task::spawn_blocking(move || intake.take(steps));
        if let Ok(Ok(Err(error))) = tokio::time::timeout(STORE_PATIENCE, stored).await {
            debug!(%error, "a note is not recorded");
        }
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
            let ((mut head, body), mut steps) = (request.into_parts(), Steps::new());
            let body = match gather(body).await? {
                Gathered::Whole(body) => body,
                Gathered::TooLarge(body) => {
                    return next.send(Request::from_parts(head, body)).await;
                }
            };
            let body = boxed(Full::new(self.edit(api, &mut head, body, &mut steps)));
            tokio::join!(self.record(steps), next.send(Request::from_parts(head, body))).1
        })
    }
}

fn place_for(note: &Note, api: Api, head: &Parts, plain: &[u8]) -> Result<Anchor> {
    ensure!(!is_signed(head), SIGNED);
    let mut call = Annotated::new(api, &head.uri, plain)?;
    let anchor = call.latest().filter(|anchor| call.add(anchor, &note.text));
    anchor.context("the request has no message that can take a note")
}

fn annotate(
    entries: &mut [Entry],
    api: Api,
    head: &Parts,
    body: &[u8],
    steps: &mut Steps,
) -> Result<Option<Vec<u8>>> {
    ensure!(!is_signed(head), SIGNED);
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
            steps.extend(entry.note.name.map(|_| entry.note.step(None)));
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
        self.is_settled = self.is_settled || call.goes_on_after(anchor);
        true
    }

    fn introduce(&mut self, call: &mut Annotated<'_>) -> bool {
        let latest = (!self.is_settled).then(|| call.latest()).flatten();
        let anchor = latest.filter(|it| call.add(it, &self.note.text));
        anchor.map(|anchor| self.anchors.push(anchor)).is_some()
    }

    /// Only the first obstacle is a step.
    fn hinder(&mut self, obstacle: &anyhow::Error) -> Option<Report> {
        let is_first = self.obstacle.replace(obstacle.to_string()).is_none();
        is_first.then(|| self.note.step(Some(format!("not added: {obstacle}"))))
    }
}

impl Note {
    /// One that the `heal` step of its action shows.
    pub(crate) fn of_action(text: impl Into<String>) -> Self {
        Self { name: None, text: text.into(), needs_tools: false }
    }

    fn step(&self, error: Option<String>) -> Report {
        let (name, now) = (Some(self.name.unwrap_or("note").to_owned()), Timestamp::now());
        let summary = ActivitySummary {
            status: if error.is_some() { StepStatus::Error } else { StepStatus::Ok },
            error,
            ..ActivitySummary::new(StepKind::Other, name, now, now)
        };
        let activity = ReportedActivity { summary, arguments: None, result: None };
        Report {
            details: Details { output: self.text.as_str().into(), ..Details::default() },
            ..Report::new(Source::Run, format!("note-{}", new_session_id()), activity)
        }
    }
}
