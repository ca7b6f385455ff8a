//! The streamable HTTP transport: many clients, whose messages travel in many exchanges.

mod clients;

use std::collections::HashMap;

use http::{HeaderMap, Method, StatusCode, Uri};
use jiff::Timestamp;
use wakeline_model::Report;

pub use self::clients::locator_at;
use self::clients::{Caller, Clients};
use super::Side;
use super::body::Body;
use super::connection::Envelope;
use super::message::Message;
use super::request::Outcome;
use crate::{REPLAYED_HEADER, Setup};

pub const SESSION_HEADER: &str = "mcp-session-id";

/// The caller numbers the exchanges. Methods give the reports that their news completes.
pub struct Http {
    clients: Clients,
    exchanges: HashMap<u64, Exchange>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Complete,
    ClientLeft,
    /// The server could not be reached, or broke off.
    Failed(String),
}

struct Exchange {
    method: Method,
    caller: Caller,
    request: Body,
    response: Option<(StatusCode, Body)>,
    /// `initialize` waits here, as only its response says which session it begins.
    opening: Option<(Message, Envelope)>,
    is_replayed: bool,
}

impl Http {
    pub fn new(setup: Setup) -> Self {
        Self { clients: Clients::new(setup), exchanges: HashMap::new() }
    }

    /// `url` is the server's.
    pub fn request(&mut self, exchange: u64, method: Method, url: &Uri, headers: &HeaderMap) {
        let (caller, request) = (Caller::new(url, headers), Body::new(headers));
        let begun =
            Exchange { method, caller, request, response: None, opening: None, is_replayed: false };
        self.exchanges.insert(exchange, begun);
    }

    pub fn response(&mut self, exchange: u64, status: StatusCode, headers: &HeaderMap) {
        let Some(exchange) = self.exchanges.get_mut(&exchange) else { return };
        exchange.response = Some((status, Body::new(headers)));
        exchange.is_replayed = headers.contains_key(REPLAYED_HEADER);
        if exchange.opening.is_some() {
            exchange.caller.join_session(headers);
        }
    }

    pub fn push(&mut self, stream: u64, from: Side, bytes: &[u8], at: Timestamp) -> Vec<Report> {
        let Some(exchange) = self.exchanges.get_mut(&stream) else { return Vec::new() };
        let messages = match (from, &mut exchange.response) {
            (Side::Client, _) => exchange.request.push(bytes),
            (Side::Server, Some((_, body))) => body.push(bytes),
            (Side::Server, None) => Vec::new(),
        };
        exchange.deliver(messages, exchange.envelope(from, stream, at), &mut self.clients);
        self.clients.take_reports()
    }

    pub fn end(&mut self, stream: u64, ending: &Ending, at: Timestamp) -> Vec<Report> {
        let Some(mut exchange) = self.exchanges.remove(&stream) else { return Vec::new() };
        let last = exchange.response.as_mut().map(|(_, body)| body.finish()).unwrap_or_default();
        let envelope = exchange.envelope(Side::Server, stream, at);
        exchange.deliver(last, envelope, &mut self.clients);
        exchange.conclude(stream, ending, at, &mut self.clients);
        self.clients.take_reports()
    }

    /// Puts a step of the relay's own into the session of an exchange that is under way.
    pub fn adopt(&mut self, exchange: u64, report: Report) -> Vec<Report> {
        let Some(exchange) = self.exchanges.get(&exchange) else { return Vec::new() };
        self.clients.with_known(&exchange.caller, |it| it.reporter.adopt(report));
        self.clients.take_reports()
    }

    /// Some news of the exchanges under way will never come.
    pub fn skip(&mut self, cause: &str, at: Timestamp) -> Vec<Report> {
        self.exchanges.clear();
        self.clients.with_recent(at, |connection| connection.reporter.loss(cause, at));
        self.clients.take_reports()
    }

    /// The relay has stopped.
    pub fn close(&mut self, at: Timestamp) -> Vec<Report> {
        self.clients.remove_all(at);
        self.clients.take_reports()
    }
}

impl Exchange {
    fn envelope(&self, from: Side, stream: u64, at: Timestamp) -> Envelope {
        Envelope { from, stream: Some(stream), at, is_replayed: self.is_replayed }
    }

    fn deliver(&mut self, messages: Vec<Message>, envelope: Envelope, clients: &mut Clients) {
        if let Some((opening, sent)) = self.opening.take_if(|_| envelope.from == Side::Server) {
            clients.with(&self.caller, sent.at, |it| it.see(opening, sent));
        }
        for message in messages {
            let is_opening = self.response.is_none()
                && matches!(&message, Message::Request { method, .. } if method == "initialize");
            match message {
                _ if is_opening => self.opening = Some((message, envelope)),
                // Servers refuse a GET or a DELETE that they do not offer, and nothing is amiss.
                Message::Response { id: None, .. } if self.method != Method::POST => {}
                _ => clients.with(&self.caller, envelope.at, |it| it.see(message, envelope)),
            }
        }
    }

    fn conclude(self, stream: u64, ending: &Ending, at: Timestamp, clients: &mut Clients) {
        let status = self.response.as_ref().map(|(status, _)| *status);
        if self.method == Method::DELETE && status.is_some_and(|it| it.is_success()) {
            return clients.remove(&self.caller, at);
        }
        if let Some(outcome) = self.outcome(ending) {
            clients.with_known(&self.caller, |it| _ = it.end_stream(stream, &outcome, at));
        }
        let bodies = [self.request].into_iter().chain(self.response.map(|(_, body)| body));
        for problem in bodies.filter_map(Body::into_problem) {
            clients.with(&self.caller, at, |it| it.reporter.loss(&problem.to_string(), at));
        }
    }

    /// Of the requests that have had no response. `None` if one may yet come on another stream.
    fn outcome(&self, ending: &Ending) -> Option<Outcome> {
        match (&self.response, ending) {
            (Some((status, body)), _) if !status.is_success() => {
                let reason = format!("HTTP {}: {}", status.as_u16(), body.opening());
                Some(Outcome::Failed(reason.trim_end_matches([':', ' ']).to_owned()))
            }
            (Some(_), _) if self.caller.has_session() => None,
            (_, Ending::Failed(reason)) => Some(Outcome::Failed(reason.clone())),
            (_, Ending::ClientLeft) => Some(Outcome::Cancelled(Some("the client left".into()))),
            (_, Ending::Complete) => Some(Outcome::Unanswered),
        }
    }
}
