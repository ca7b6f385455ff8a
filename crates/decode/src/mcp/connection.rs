//! Pairs the requests of one client and one server with their outcomes.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::StepId;

use super::Side;
use super::message::{Answer, Id, Message};
use super::reporter::Reporter;
use super::request::{Awaits, Outcome, Request, Stream, is_question};

/// Beyond this, the oldest is taken to be unanswered.
const MOST_OPEN: usize = 1024;
const GRAVE_LOG_LEVELS: &[&str] = &["error", "critical", "alert", "emergency"];

pub(super) struct Connection {
    pub(super) reporter: Reporter,
    /// The oldest first.
    open: VecDeque<Request>,
}

/// Where and when a message was seen.
#[derive(Clone, Copy)]
pub(super) struct Envelope {
    pub(super) from: Side,
    pub(super) stream: Stream,
    pub(super) at: Timestamp,
    /// Whether a recording stood in for the server.
    pub(super) is_replayed: bool,
}

impl Connection {
    pub(super) fn new(reporter: Reporter) -> Self {
        Self { reporter, open: VecDeque::new() }
    }

    pub(super) fn see(&mut self, message: Message, envelope: Envelope) {
        match message {
            Message::Request { method, .. } if method == "ping" => {}
            Message::Request { id, method, params } => self.request(id, method, params, envelope),
            Message::Notification { method, params } => self.notice(&method, params, envelope),
            Message::Response { id: Some(id), answer } => self.response(&id, answer, envelope),
            Message::Response { id: None, answer: Err(error) } => self.refusal(error, envelope),
            Message::Response { id: None, answer: Ok(_) } => {}
        }
    }

    /// Ends the client's requests that were sent on `stream`, and says whether there were any.
    pub(super) fn end_stream(&mut self, stream: u64, outcome: &Outcome, at: Timestamp) -> bool {
        let before = self.open.len();
        while let Some(request) = self.take(|it| it.is_sent_on(stream)) {
            self.reporter.end(request, outcome.clone(), at);
        }
        self.open.len() < before
    }

    pub(super) fn end_all(&mut self, outcome: impl Fn(Side) -> Outcome, at: Timestamp) {
        for request in self.open.drain(..) {
            let outcome = outcome(request.from);
            self.reporter.end(request, outcome, at);
        }
    }

    fn request(&mut self, id: Id, method: String, params: Value, envelope: Envelope) {
        let Envelope { from, stream, at, .. } = envelope;
        if let Some(mut first) = self.take(|it| it.is_retried_by(&method, &params)) {
            self.reporter.questions(&first, &params["inputResponses"], at);
            (first.id, first.stream, first.awaits) = (id, stream, Awaits::Response);
            first.params = params;
            return self.open.push_back(first);
        }
        let request = Request {
            step: self.reporter.new_step(),
            parent: self.cause(&method, envelope),
            from,
            id,
            stream,
            method,
            params,
            sent_at: at,
            awaits: Awaits::Response,
            progress_updates: 0,
            is_replayed: false,
        };
        self.reporter.begin(&request);
        self.open.push_back(request);
        if self.open.len() > MOST_OPEN
            && let Some(oldest) = self.open.pop_front()
        {
            self.reporter.end(oldest, Outcome::Unanswered, at);
        }
    }

    /// The tool call that a server's request serves: the one on whose stream it came, or else,
    /// for a question, the only one that is open.
    fn cause(&self, method: &str, envelope: Envelope) -> Option<StepId> {
        let calls = || self.open.iter().filter(|it| it.is_tool_call() && it.from != envelope.from);
        let on_stream = envelope.stream.and_then(|stream| calls().find(|it| it.is_sent_on(stream)));
        let only = || calls().next().filter(|_| is_question(method) && calls().count() == 1);
        on_stream.or_else(only).map(|call| call.step.clone())
    }

    fn response(&mut self, id: &Id, answer: Answer, envelope: Envelope) {
        let Envelope { from, stream, at, is_replayed } = envelope;
        let is_it =
            |it: &Request| it.from == from.other() && it.id == *id && it.is_awaiting_response();
        // Clients with no session share ids. A stream that broke is resumed on another.
        let on_stream = self.take(|it| is_it(it) && it.stream == stream);
        let Some(mut request) = on_stream.or_else(|| self.take(is_it)) else { return };
        request.is_replayed = is_replayed;
        let is_poll = request.method.starts_with("tasks/")
            && self.open.iter().any(|it| it.is_awaiting_task(&request.params));
        if is_poll {
            return self.poll(&request, answer, at);
        }
        match answer.as_ref().ok().and_then(|result| Awaits::after(result, &request, at)) {
            Some(awaits) => {
                request.awaits = awaits;
                self.open.push_back(request);
            }
            None => self.reporter.end(request, Outcome::Answered(answer), at),
        }
    }

    /// Asking after a task is no step, and may end the step that began the task.
    fn poll(&mut self, poll: &Request, answer: Answer, at: Timestamp) {
        let outcome = match (poll.method.as_str(), answer) {
            ("tasks/result", answer) => Some(Outcome::Answered(answer)),
            ("tasks/cancel", Ok(_)) => Some(Outcome::Cancelled(None)),
            (_, answer) => answer.ok().as_ref().and_then(Outcome::of_task),
        };
        self.end(|it| it.is_awaiting_task(&poll.params), outcome, at);
    }

    fn notice(&mut self, method: &str, params: Value, Envelope { from, at, .. }: Envelope) {
        match method {
            "notifications/cancelled" => {
                let id = Id::read(&params["requestId"]);
                let outcome = Outcome::Cancelled(params["reason"].as_str().map(str::to_owned));
                self.end(|it| it.from == from && Some(&it.id) == id.as_ref(), Some(outcome), at);
            }
            "notifications/progress" => {
                let token = params.get("progressToken").filter(|token| !token.is_null());
                let has_token = |it: &Request| Some(&it.params["_meta"]["progressToken"]) == token;
                let request = self.open.iter_mut().find(|it| it.from != from && has_token(it));
                request.into_iter().for_each(|it| it.progress_updates += 1);
            }
            "notifications/tasks" | "notifications/tasks/status" => {
                self.end(|it| it.is_awaiting_task(&params), Outcome::of_task(&params), at);
            }
            "notifications/message" if GRAVE_LOG_LEVELS.iter().any(|it| params["level"] == *it) => {
                self.reporter.logged_error(params, at);
            }
            _ => {}
        }
    }

    /// An error that names no request is about those of its stream.
    fn refusal(&mut self, error: Value, Envelope { stream, at, .. }: Envelope) {
        let outcome = Outcome::Answered(Err(error.clone()));
        if !stream.is_some_and(|stream| self.end_stream(stream, &outcome, at)) {
            self.reporter.stray_error(error, at);
        }
    }

    fn end(&mut self, is_it: impl Fn(&Request) -> bool, outcome: Option<Outcome>, at: Timestamp) {
        if let Some(outcome) = outcome
            && let Some(request) = self.take(is_it)
        {
            self.reporter.end(request, outcome, at);
        }
    }

    fn take(&mut self, is_it: impl Fn(&Request) -> bool) -> Option<Request> {
        let place = self.open.iter().position(is_it)?;
        self.open.remove(place)
    }
}
