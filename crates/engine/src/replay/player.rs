//! The layer that stands in for the provider. It lies below the tap, so a replay is recorded as any
//! run is.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use http::{StatusCode, Uri};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use wakeline_decode::{decompress, mend_utf8, render, split_request, with_reply_id};
use wakeline_model::Api;
use wakeline_proxy::{BoxError, Layer, Request, Response, Sending, Upstream};

use super::cues::Cues;
use super::renames::fresh_id;
use super::responses::{json, refuse, served};
use super::stage::Stage;
use super::tape::{Answer, Take, Tape};
use super::{Divergence, Played};
use crate::heal::Call;
use crate::home::random;

/// For the calls that were made while a reply was on its way.
const OVERLAP_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Player {
    tape: Arc<Tape>,
    stage: Arc<Stage>,
    cues: Mutex<Cues>,
    /// See [`Cues::due`].
    due: watch::Sender<usize>,
    /// Until waiting for overlapping calls has been in vain.
    keeps_order: AtomicBool,
    served_calls: AtomicU64,
    live_calls: AtomicU64,
}

/// On a served response: the steps of the tools that it called in the recording.
#[derive(Clone)]
pub(super) struct ToolSteps(pub(super) Vec<usize>);

type Answering = Result<Response, BoxError>;

impl Player {
    pub(super) fn new(tape: Tape, stage: Arc<Stage>, ignores_setup: bool) -> Self {
        let tape = Arc::new(tape);
        let cues = Cues::new(Arc::clone(&tape), Arc::clone(&stage), ignores_setup);
        let (due, (served_calls, live_calls)) =
            (watch::Sender::new(cues.due()), Default::default());
        Self {
            tape,
            stage,
            cues: cues.into(),
            due,
            keeps_order: true.into(),
            served_calls,
            live_calls,
        }
    }

    /// `is_done` says that the agent has ended by itself, so that it should have made every call.
    pub(super) fn played(&self, is_done: bool) -> Played {
        let [served_calls, live_calls] =
            [&self.served_calls, &self.live_calls].map(|it| it.load(Ordering::Relaxed));
        let due = *self.due.borrow();
        let missed = match due != Cues::NONE_DUE && !self.is_past_recording() {
            _ if !is_done => None,
            _ if served_calls + live_calls == 0 => Some(Divergence::unasked()),
            true => Some(Divergence::at(due, "the agent ended before that call")),
            false => None,
        };
        Played {
            served_calls,
            live_calls,
            divergence: self.stage.divergence.get().cloned().or(missed),
        }
    }

    async fn play(&self, call: &Call, request: Request, next: &dyn Upstream) -> Answering {
        if let Some(divergence) = self.stage.divergence.get() {
            return Ok(refuse(call.api, &divergence.sentence));
        }
        let (head, body) = request.into_parts();
        let sent = body.collect().await?.to_bytes();
        let plain = decompress(&head.headers, &sent)?;
        let text = mend_utf8(&plain);
        let split = split_request(call.api, &head.uri, text.as_bytes())?;
        match (self.find(call.api, &split), &self.stage.fork) {
            (Ok(take), Some(fork)) if take.step >= fork.step => {
                self.pass_on(call, fork.request(call, head, &text, sent.clone()), next).await
            }
            (Ok(take), _) => self.serve(take, &head.uri, split.stream).await,
            (Err(parting), Some(fork)) if self.is_live_after(&parting) => {
                self.pass_on(call, fork.request(call, head, &text, sent.clone()), next).await
            }
            (Err(_), _) if call.identity.is_side => {
                Ok(refuse(call.api, "The recording does not have this side call"))
            }
            (Err(parting), _) => Ok(self.stage.stop(call.api, parting).await),
        }
    }

    fn find(&self, api: Api, request: &wakeline_decode::Request<'_>) -> Result<&Take, Divergence> {
        let mut cues = self.cues.lock();
        let found = cues.find(api, request);
        self.due.send_replace(cues.due());
        found.map(|place| &self.tape.takes[place])
    }

    /// Whether a fork has no more calls to serve, or has left them behind.
    pub(super) fn is_past_recording(&self) -> bool {
        self.stage.is_live() || self.stage.is_live_at(*self.due.borrow())
    }

    fn is_live_after(&self, parting: &Divergence) -> bool {
        self.is_past_recording() || parting.step.is_some_and(|step| self.stage.is_live_at(step))
    }

    async fn serve(&self, take: &Take, url: &Uri, is_streamed: bool) -> Answering {
        self.wait_for_overlapping(take).await;
        let mut response = match &take.answer {
            Answer::Reply(body) => {
                served(render(take.api, url, is_streamed, &self.fitted(take.api, body)))
            }
            Answer::Refusal { status, body } => json(StatusCode::from_u16(*status)?, body),
            Answer::Failure(message) => {
                json(StatusCode::BAD_GATEWAY, &json!({ "error": { "message": message } }))
            }
            Answer::Undelivered => {
                let why = "the recorded agent never got a reply to that call";
                let end = Divergence::stopped(Some(take.step), why);
                return Ok(self.stage.stop(take.api, end).await);
            }
        };
        response.extensions_mut().insert(ToolSteps(take.tool_steps.clone()));
        self.served_calls.fetch_add(1, Ordering::Relaxed);
        Ok(response)
    }

    /// A reply that came at once would overtake what happened while the model thought, such as a
    /// sub-agent's work.
    async fn wait_for_overlapping(&self, take: &Take) {
        let mut due = self.due.subscribe();
        let overlapped = due.wait_for(|step| *step > take.overlaps || self.stage.is_live_at(*step));
        if self.keeps_order.load(Ordering::Relaxed)
            && tokio::time::timeout(OVERLAP_PATIENCE, overlapped).await.is_err()
        {
            self.keeps_order.store(false, Ordering::Relaxed);
        }
    }

    fn fitted(&self, api: Api, recorded: &Value) -> Value {
        let mut body = recorded.clone();
        self.stage.renames.lock().there.json(&mut body);
        with_reply_id(api, &mut body, |id| fresh_id(id, random()));
        body
    }

    async fn pass_on(
        &self,
        call: &Call,
        edited: Result<Request>,
        next: &dyn Upstream,
    ) -> Answering {
        let request = match edited {
            Ok(request) => request,
            Err(why) => return Ok(self.stage.stop(call.api, Divergence::stopped(None, why)).await),
        };
        if !call.identity.is_side {
            self.stage.go_live();
        }
        self.live_calls.fetch_add(1, Ordering::Relaxed);
        next.send(request).await
    }
}

impl Layer for Player {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        // A login that expires is renewed whatever the agent is doing.
        let is_login = request.uri().path().ends_with("/oauth/token");
        match Call::of(&request) {
            Some(call) => Box::pin(async move { self.play(&call, request, next).await }),
            None if is_login || self.stage.is_live() || self.stage.is_live_at(1) => {
                next.send(request)
            }
            None => {
                let error = json!({ "error": { "message": "a replay serves only model calls" } });
                Box::pin(async move { Ok(json(StatusCode::NOT_FOUND, &error)) })
            }
        }
    }
}
