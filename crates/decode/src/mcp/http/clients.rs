//! Which connection an exchange belongs to.

use hashlink::LruCache;
use http::header::USER_AGENT;
use http::{HeaderMap, Uri};
use jiff::Timestamp;
use wakeline_model::{Labels, Note, Report, Session, SessionId, SessionStatus, Subject, parse_tag};

use super::SESSION_HEADER;
use crate::mcp::Server;
use crate::mcp::connection::Connection;
use crate::mcp::reporter::{Reporter, Transport};
use crate::mcp::request::Outcome;
use crate::{Membership, Setup, mend_utf8};

/// Many clients never end their sessions. Beyond this, the quietest is taken to have left.
const MOST_CLIENTS: usize = 1024;
/// A longer part of a path may be a key, as some hosted servers have it.
const LONGEST_SEGMENT: usize = 19;

pub(super) struct Clients {
    setup: Setup,
    known: LruCache<Identity, Client>,
    sessions_begun: u64,
    reports: Vec<Report>,
}

struct Client {
    connection: Connection,
    last_seen_at: Timestamp,
}

/// What a request's URL and headers say of its sender.
pub(super) struct Caller {
    identity: Identity,
    labels: Labels,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    host: String,
    path: String,
    /// Whoever has it can speak for the client, so it is never reported.
    session: Option<String>,
    named_session: Option<String>,
    /// All that tells clients apart where the server keeps no sessions.
    traits: [Option<String>; 3],
}

impl Caller {
    pub(super) fn new(url: &Uri, headers: &HeaderMap) -> Self {
        let tags = header(headers, "x-wakeline-tags").unwrap_or_default();
        let labels = Labels {
            agent: header(headers, "x-wakeline-agent"),
            user: header(headers, "x-wakeline-user"),
            tags: tags.split(',').filter_map(parse_tag).collect(),
            ..Labels::default()
        };
        let identity = Identity {
            host: host(url).to_owned(),
            path: url.path().to_owned(),
            session: None,
            named_session: header(headers, "x-wakeline-session"),
            traits: [
                header(headers, USER_AGENT.as_str()),
                labels.agent.clone(),
                labels.user.clone(),
            ],
        };
        let mut caller = Self { identity, labels };
        caller.join_session(headers);
        caller
    }

    pub(super) fn join_session(&mut self, headers: &HeaderMap) {
        if let Some(session) = header(headers, SESSION_HEADER) {
            (self.identity.session, self.identity.traits) = (Some(session), Default::default());
        }
    }

    pub(super) fn has_session(&self) -> bool {
        self.identity.session.is_some()
    }
}

impl Clients {
    pub(super) fn new(setup: Setup) -> Self {
        Self { setup, known: LruCache::new_unbounded(), sessions_begun: 0, reports: Vec::new() }
    }

    pub(super) fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    pub(super) fn with(
        &mut self,
        caller: &Caller,
        at: Timestamp,
        act: impl FnOnce(&mut Connection),
    ) {
        let mut client =
            self.known.remove(&caller.identity).unwrap_or_else(|| self.admit(caller, at));
        // Nothing else says when a client with no session begins anew.
        if !caller.has_session() && client.has_gone_quiet(at) {
            client.connection.end_all(|_| Outcome::Unanswered, client.last_seen_at);
            client.connection.reporter.move_to(self.new_setup(caller), at);
        }
        client.last_seen_at = at;
        self.known.insert(caller.identity.clone(), client);
        self.with_known(caller, act);
    }

    pub(super) fn with_known(&mut self, caller: &Caller, act: impl FnOnce(&mut Connection)) {
        if let Some(Client { connection, .. }) = self.known.get_mut(&caller.identity) {
            act(connection);
            self.reports.extend(connection.reporter.take());
        }
    }

    pub(super) fn with_recent(&mut self, at: Timestamp, act: impl Fn(&mut Connection)) {
        for (_, client) in self.known.iter_mut().filter(|(_, it)| !it.has_gone_quiet(at)) {
            act(&mut client.connection);
            self.reports.extend(client.connection.reporter.take());
        }
    }

    pub(super) fn remove(&mut self, caller: &Caller, at: Timestamp) {
        self.reports
            .extend(self.known.remove(&caller.identity).into_iter().flat_map(|it| it.end(at)));
    }

    pub(super) fn remove_all(&mut self, at: Timestamp) {
        self.reports.extend(self.known.drain().flat_map(|(_, client)| client.end(at)));
    }

    fn admit(&mut self, caller: &Caller, at: Timestamp) -> Client {
        if self.known.len() >= MOST_CLIENTS {
            self.reports.extend(self.known.remove_lru().into_iter().flat_map(|(_, it)| it.end(at)));
        }
        let Identity { host, path, .. } = &caller.identity;
        let server = Server { name: None, address: host.clone(), locator: locator(host, path) };
        let transport = Transport { name: "tcp", server, pid: None };
        let reporter = Reporter::new(self.new_setup(caller), transport);
        Client { connection: Connection::new(reporter), last_seen_at: at }
    }

    fn new_setup(&mut self, caller: &Caller) -> Setup {
        self.sessions_begun += 1;
        let mut setup = self.setup.clone();
        setup.id = SessionId::generated(&format!("{}/{}", setup.id, self.sessions_begun).into());
        setup.labels.update(&caller.labels);
        if let Some(name) = &caller.identity.named_session {
            setup.membership = Membership::Named(name.into());
        }
        setup
    }
}

impl Client {
    fn has_gone_quiet(&self, now: Timestamp) -> bool {
        now.duration_since(self.last_seen_at) >= Session::ENDED_AFTER
    }

    fn end(mut self, now: Timestamp) -> Vec<Report> {
        let at = if self.has_gone_quiet(now) { self.last_seen_at } else { now };
        self.connection.end_all(|_| Outcome::Unanswered, at);
        let ended = Note { verdict: Some(SessionStatus::Ended), ..Note::default() };
        self.connection.reporter.tell_of_session(Subject::Note(at, ended));
        self.connection.reporter.take()
    }
}

/// The [`Server::locator`] of the server at this address.
pub fn locator_at(url: &Uri) -> String {
    locator(host(url), url.path())
}

fn locator(host: &str, path: &str) -> String {
    let segments = path.split('/').map(|it| if it.len() > LONGEST_SEGMENT { "…" } else { it });
    format!("{host}{}", Vec::from_iter(segments).join("/"))
}

fn host(url: &Uri) -> &str {
    url.authority().map_or("", |authority| authority.as_str())
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(mend_utf8(headers.get(name)?.as_bytes()).trim().to_owned()).filter(|it| !it.is_empty())
}
