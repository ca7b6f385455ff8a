//! What people did, as entries of the audit.

use std::cmp::Reverse;

use anyhow::Result;
use wakeline_model::{Labels, Session, StepStatus, Totals};

use super::{AuditEntry, AuditKind};
use crate::deeds::Deed;
use crate::read::{Period, Reader, SessionFilter, Whereabouts};

impl Reader {
    /// The latest first. The filter's user is whoever did it, and not the session's.
    pub(super) fn audited_deeds(&self, filter: &SessionFilter) -> Result<Vec<AuditEntry>> {
        let mut deeds = self.store.entries::<Deed>()?;
        deeds.retain(|deed| {
            deed.project == self.project
                && filter.period.contains(deed.at)
                && (filter.user.is_none() || filter.user == deed.by)
                && (filter.model.is_none() && filter.pid.is_none())
        });
        deeds.sort_by_key(|deed| Reverse(deed.at));
        let entries = deeds.into_iter().filter_map(|it| self.deed_entry(it, filter).transpose());
        entries.take(filter.limit.unwrap_or(usize::MAX)).collect()
    }

    /// `None` if the filter does not take its session.
    fn deed_entry(&self, deed: Deed, filter: &SessionFilter) -> Result<Option<AuditEntry>> {
        let session = deed.session.as_ref().map(|name| self.session_named(name));
        let session = session.transpose()?.flatten();
        let is_wanted = match &session {
            Some(session) => self.takes(filter, session)?,
            None => !asks_about_sessions(filter),
        };
        Ok(is_wanted.then(|| AuditEntry::of_deed(deed, session)))
    }

    fn takes(&self, filter: &SessionFilter, session: &Session) -> Result<bool> {
        let at_any_time = SessionFilter {
            session: Some(filter.session.clone().unwrap_or_else(|| session.id.clone())),
            period: Period::default(),
            user: None,
            step_kinds: Vec::new(),
            ..filter.clone()
        };
        Ok(self.matching(at_any_time)?.iter().any(|it| it.id == session.id))
    }
}

fn asks_about_sessions(filter: &SessionFilter) -> bool {
    let SessionFilter { session, agent, folder, tags, statuses, pinned, checks, .. } = filter;
    (session.is_some() || agent.is_some() || folder.is_some() || checks.is_some())
        || (!tags.is_empty() || !statuses.is_empty())
        || [*pinned, filter.scripted].contains(&Some(true))
}

impl AuditEntry {
    fn of_deed(deed: Deed, session: Option<Session>) -> Self {
        let (id, labels) = session.map(|session| (session.id, session.labels)).unzip();
        let (labels, totals) = (labels.unwrap_or_default(), Totals::default());
        Self {
            at: deed.at,
            user: deed.by,
            host: None,
            agent: labels.agent_name().map(str::to_owned),
            agent_id: labels.agent_id,
            pid: None,
            folder: labels.folder,
            place: Whereabouts::of(&Labels::default()),
            session_id: id.or(deed.session),
            step_id: None,
            step_number: None,
            kind: AuditKind::Deed,
            name: deed.kind.to_string(),
            status: StepStatus::Ok,
            duration_ms: None,
            input: deed.subject.into(),
            process: None,
            usage: totals.usage,
            cost_usd: None,
            sources: Vec::new(),
            totals,
        }
    }
}
