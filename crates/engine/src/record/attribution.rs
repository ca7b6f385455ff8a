//! Whose call it is: the names and labels of its session.

use http::HeaderMap;
use wakeline_model::redact::Redaction;
use wakeline_model::{Labels, NameOrigin, SessionId, SessionName, parse_tag};

use super::headers;
use super::names::redact_labels;
use crate::agents::{Agent, Identity, header};
use crate::heal::SESSION_HEADER;

/// The process that records.
#[derive(Debug, Clone)]
pub(crate) struct Owner {
    pub(crate) id: SessionId,
    /// Whether every call is one agent's, as in a run and not in a gateway.
    pub(crate) is_run: bool,
    pub(crate) labels: Labels,
    /// The names of the session that it replays, which an agent may give again.
    pub(crate) shunned: Vec<SessionId>,
}

pub(super) struct Attribution {
    owner: Owner,
    /// The first `x-wakeline-session` of a run names the run. Others are sessions of their own.
    run_header: Option<String>,
}

impl Attribution {
    pub(super) fn new(owner: Owner) -> Self {
        Self { owner, run_header: None }
    }

    pub(super) fn own_name(&self) -> SessionName {
        SessionName { origin: NameOrigin::Run, id: self.owner.id.clone() }
    }

    pub(super) fn is_replay(&self) -> bool {
        self.owner.labels.replay_of.is_some()
    }

    pub(super) fn own_labels(&self, redaction: Redaction<'_>) -> Labels {
        let mut labels = self.owner.labels.clone();
        redact_labels(&mut labels, redaction);
        labels
    }

    pub(super) fn names(
        &mut self,
        headers: &HeaderMap,
        identity: &Identity,
        redaction: Redaction<'_>,
    ) -> Vec<SessionName> {
        let name = |origin, id: &str| SessionName { origin, id: redaction.name(id).into() };
        let explicit = header(headers, "x-wakeline-session");
        let mut names = Vec::from_iter(explicit.as_ref().map(|id| name(NameOrigin::Header, id)));
        names.extend(identity.conversations.iter().map(|id| name(NameOrigin::Agent, id)));
        names.retain(|name| !self.owner.shunned.contains(&name.id));
        let explicit = explicit.filter(|_| names.iter().any(|it| it.origin == NameOrigin::Header));
        if self.owner.is_run && explicit.is_none_or(|id| self.names_the_run(id)) {
            names.push(self.own_name());
        }
        if names.is_empty() {
            names.extend(headers::trace(headers).map(|(trace, _)| name(NameOrigin::Trace, &trace)));
            names.extend(header(headers, SESSION_HEADER).map(|id| name(NameOrigin::Trace, &id)));
        }
        names
    }

    fn names_the_run(&mut self, id: String) -> bool {
        *self.run_header.get_or_insert_with(|| id.clone()) == id
    }

    /// What the request itself says.
    pub(super) fn labels(&self, headers: &HeaderMap, redaction: Redaction<'_>) -> Labels {
        let text = |name| header(headers, name);
        let tags = text("x-wakeline-tags").unwrap_or_default();
        // Whole, as a secret may have a comma in it.
        let tags = redaction.text(&tags);
        let mut labels = Labels {
            agent: text("x-wakeline-agent"),
            guessed_agent: Agent::by_user_agent(headers).map(|agent| agent.name.to_owned()),
            user: text("x-wakeline-user"),
            tags: tags.split(',').filter_map(parse_tag).collect(),
            ..Labels::default()
        };
        redact_labels(&mut labels, redaction);
        labels
    }

    /// Every name that the caller goes by: a label does not lift the policy of the agent under it.
    pub(super) fn agents<'a>(&'a self, labels: &'a Labels) -> Vec<&'a str> {
        let own = &self.owner.labels;
        let names = [&labels.agent, &own.agent, &labels.guessed_agent, &own.guessed_agent];
        names.into_iter().filter_map(Option::as_deref).collect()
    }

    /// Adds the owner's labels, unless the start of its run has given them to the session.
    pub(super) fn complete(
        &self,
        labels: Labels,
        names: &[SessionName],
        redaction: Redaction<'_>,
    ) -> Labels {
        if self.owner.is_run && names.contains(&self.own_name()) {
            return labels;
        }
        let mut all = self.own_labels(redaction);
        all.update(&labels);
        all
    }
}
