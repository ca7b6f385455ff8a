//! Which live session a call belongs to. The ledger works that out too, but later.

mod replies;
mod unnamed;

use std::sync::Arc;

use hashlink::LruCache;
use http::HeaderMap;
use parking_lot::Mutex;
use wakeline_decode::Request;
use wakeline_model::{Api, Labels, NameOrigin, SessionId, SessionName};

pub(super) use self::unnamed::Link;
use self::unnamed::Unnamed;
use super::Subject;
use crate::Intake;
use crate::agents::{Agent, Identity, header};

/// Tells the recorder the name that healing has given to a session that nobody named.
pub(crate) const SESSION_HEADER: &str = "x-wakeline-healed-session";
const MOST_SESSIONS: usize = 4096;

pub(crate) struct Subjects {
    run: Option<Arc<Subject>>,
    labels: Labels,
    intake: Intake,
    named: Mutex<LruCache<SessionId, Arc<Subject>>>,
    unnamed: Arc<Unnamed>,
}

impl Subjects {
    pub(super) fn of_run(labels: Labels, intake: &Intake) -> Self {
        Self {
            run: Some(Subject::new(None, labels.clone(), intake)),
            ..Self::of_gateway(labels, intake)
        }
    }

    pub(super) fn of_gateway(labels: Labels, intake: &Intake) -> Self {
        let named = Mutex::new(LruCache::new(MOST_SESSIONS));
        Self { run: None, labels, intake: intake.clone(), named, unnamed: Arc::default() }
    }

    /// The only one, under `run`.
    pub(crate) fn run(&self) -> Option<&Arc<Subject>> {
        self.run.as_ref()
    }

    /// The one that has any of these names. `holder` is a run's.
    pub(super) fn find(&self, names: &[SessionId], holder: &SessionId) -> Option<Arc<Subject>> {
        match &self.run {
            Some(run) => names.contains(holder).then(|| Arc::clone(run)),
            None => names.iter().find_map(|name| self.named.lock().peek(name).cloned()),
        }
    }

    /// With a link where nobody has named the session.
    pub(super) fn of_call(
        &self,
        api: Api,
        headers: &HeaderMap,
        identity: &Identity,
        body: Option<&Request<'_>>,
    ) -> (Arc<Subject>, Option<Link>) {
        if let Some(run) = &self.run {
            return (Arc::clone(run), None);
        }
        if let Some(name) = given_name(headers, identity) {
            return (self.by_name(name, headers), None);
        }
        let link = self.unnamed.link(api, headers, body);
        let name = SessionName { origin: NameOrigin::Trace, id: link.session.clone() };
        (self.by_name(name, headers), Some(link))
    }

    /// At a gateway, a call's own word on who makes it comes before its session's.
    pub(super) fn labels_of_call(&self, subject: &Subject, headers: &HeaderMap) -> Labels {
        match self.run {
            Some(_) => subject.labels.clone(),
            None => updated(&subject.labels, headers),
        }
    }

    fn by_name(&self, name: SessionName, headers: &HeaderMap) -> Arc<Subject> {
        let mut named = self.named.lock();
        if let Some(known) = named.get(&name.id) {
            return Arc::clone(known);
        }
        let labels = updated(&self.labels, headers);
        let subject = Subject::new(Some(name.clone()), labels, &self.intake);
        named.insert(name.id, Arc::clone(&subject));
        subject
    }
}

fn given_name(headers: &HeaderMap, identity: &Identity) -> Option<SessionName> {
    let own = || identity.conversations.first().cloned();
    let explicit = header(headers, "x-wakeline-session").map(|id| (NameOrigin::Header, id));
    let (origin, id) = explicit.or_else(|| Some((NameOrigin::Agent, own()?)))?;
    Some(SessionName { origin, id: id.into() })
}

fn updated(labels: &Labels, headers: &HeaderMap) -> Labels {
    let mut labels = labels.clone();
    labels.update(&labels_in(headers));
    labels
}

fn labels_in(headers: &HeaderMap) -> Labels {
    Labels {
        agent: header(headers, "x-wakeline-agent"),
        guessed_agent: Agent::by_user_agent(headers).map(|agent| agent.name.to_owned()),
        user: header(headers, "x-wakeline-user"),
        ..Labels::default()
    }
}
