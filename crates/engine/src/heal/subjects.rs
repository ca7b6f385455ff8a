//! Which live session a call belongs to. The ledger works that out too, but later.

use std::sync::Arc;

use hashlink::LruCache;
use http::HeaderMap;
use parking_lot::Mutex;
use wakeline_decode::{Request, parse_json, read_message};
use wakeline_model::{Api, Labels, Message, NameOrigin, Part, Role, SessionId, SessionName};

use super::{Call, Subject};
use crate::agents::{Agent, Identity, header};
use crate::{Intake, new_session_id};

/// Tells the recorder the name that healing has given to a session that nobody named.
pub(crate) const SESSION_HEADER: &str = "x-wakeline-healed-session";
const MOST_SESSIONS: usize = 4096;

pub(crate) struct Subjects {
    run: Option<Arc<Subject>>,
    labels: Labels,
    intake: Intake,
    named: Mutex<LruCache<SessionId, Arc<Subject>>>,
    /// Those of a gateway that only their history tells apart, by their replies.
    replied: Mutex<LruCache<blake3::Hash, SessionId>>,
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
        let replied = Mutex::new(LruCache::new(4 * MOST_SESSIONS));
        Self { run: None, labels, intake: intake.clone(), named, replied }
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

    pub(super) fn of_call(
        &self,
        api: Api,
        headers: &HeaderMap,
        identity: &Identity,
        body: Option<&Request<'_>>,
    ) -> Arc<Subject> {
        if let Some(run) = &self.run {
            return Arc::clone(run);
        }
        let name = given_name(headers, identity).unwrap_or_else(|| {
            let continued = body.and_then(|body| continued_reply(api, body));
            let known = continued.and_then(|reply| self.replied.lock().get(&reply).cloned());
            SessionName { origin: NameOrigin::Trace, id: known.unwrap_or_else(new_session_id) }
        });
        let mut named = self.named.lock();
        if let Some(known) = named.get(&name.id) {
            return Arc::clone(known);
        }
        let subject = Subject::new(Some(name.clone()), self.labels_of(headers), &self.intake);
        named.insert(name.id, Arc::clone(&subject));
        subject
    }

    /// Lets the call that continues this one's reply find the same session.
    pub(super) fn follow(self: &Arc<Self>, call: &Call, body: Option<&Request<'_>>, id: SessionId) {
        let asked = body.and_then(|body| messages(call.api, body).next());
        let subjects = Arc::clone(self);
        call.on_answer(move |answer| {
            let by_id = answer.reply.id.as_ref().map(|id| blake3::hash(id.as_bytes()));
            let marks = by_id.into_iter().chain([mark(asked.as_ref(), &answer.reply.parts)]);
            marks.for_each(|mark| drop(subjects.replied.lock().insert(mark, id.clone())));
        });
    }

    fn labels_of(&self, headers: &HeaderMap) -> Labels {
        let mut labels = self.labels.clone();
        labels.update(&Labels {
            agent: header(headers, "x-wakeline-agent"),
            guessed_agent: Agent::by_user_agent(headers).map(|agent| agent.name.to_owned()),
            user: header(headers, "x-wakeline-user"),
            ..Labels::default()
        });
        labels
    }
}

fn given_name(headers: &HeaderMap, identity: &Identity) -> Option<SessionName> {
    let own = || identity.conversations.first().cloned();
    let explicit = header(headers, "x-wakeline-session").map(|id| (NameOrigin::Header, id));
    let (origin, id) = explicit.or_else(|| Some((NameOrigin::Agent, own()?)))?;
    Some(SessionName { origin, id: id.into() })
}

fn continued_reply(api: Api, body: &Request<'_>) -> Option<blake3::Hash> {
    if let Some(id) = &body.previous_response_id {
        return Some(blake3::hash(id.as_bytes()));
    }
    let is_reply = |message: &Message| message.role == Role::Assistant;
    let mut earlier = messages(api, body).skip_while(|message| !is_reply(message));
    let last = earlier.next()?;
    Some(mark(earlier.find(|message| !is_reply(message)).as_ref(), &last.parts))
}

/// The latest first.
fn messages(api: Api, body: &Request<'_>) -> impl Iterator<Item = Message> {
    let parsed = body.messages.iter().rev().filter_map(|piece| parse_json(piece).ok());
    parsed.map(move |message| read_message(api, &message))
}

/// Of a reply and what it answered, as far as clients send them back unchanged.
fn mark(asked: Option<&Message>, reply: &[Part]) -> blake3::Hash {
    let said = match reply.iter().rev().find_map(Part::as_tool_call) {
        Some(call) => format!("{} {}", call.name, call.id.as_deref().unwrap_or_default()),
        None => String::from_iter(reply.iter().filter_map(Part::as_text)).trim().to_owned(),
    };
    blake3::hash(serde_json::json!([asked, said]).to_string().as_bytes())
}
