//! Finds sessions: by a filter, by a name, or by what a person has typed.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use wakeline_model::{Project, Session, SessionId};
use wakeline_store::Listing;

use super::catalogue::Missing;
use super::sums::Sums;
use super::{Reader, SessionFilter, SessionView};

impl Reader {
    /// Every filter passes through this on its way to the store.
    pub(crate) fn scoped(&self, filter: &SessionFilter) -> SessionFilter {
        SessionFilter { project: self.project.clone(), ..filter.clone() }
    }

    pub fn sessions(&self, filter: SessionFilter) -> Result<Vec<SessionView>> {
        let view = |(session, sums): (_, Sums)| sums.view(session, self.now);
        Ok(self.summed_sessions(&filter)?.into_iter().map(view).collect())
    }

    /// As it is now, by any of its names.
    pub fn session(&self, name: &SessionId) -> Result<SessionView> {
        Ok(self.sessions(named(name))?.pop().ok_or_else(|| missing(name))?)
    }

    /// The latest to start first.
    pub fn matching(&self, filter: SessionFilter) -> Result<Vec<Session>> {
        Ok(self.listings(&filter)?.into_iter().map(|listing| listing.session).collect())
    }

    /// The latest to start first.
    pub(super) fn listings(&self, filter: &SessionFilter) -> Result<Vec<Listing>> {
        Ok(self.store.listings(&SessionFilter { now: self.now, ..self.scoped(filter) })?)
    }

    /// By any of its names.
    pub(super) fn listing(&self, name: &SessionId) -> Result<Listing> {
        Ok(self.listings(&named(name))?.pop().ok_or_else(|| missing(name))?)
    }

    /// An id, a unique prefix of one, or `last`: the latest to start, in `folder` if it has any.
    pub fn resolve(&self, reference: &str, folder: &Path) -> Result<Session> {
        if reference == "last" {
            return self.last_but(None, folder);
        }
        let mut found = self.store.find_sessions(&self.project, reference)?;
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().map(|session| session.id.as_str()).collect();
            bail!("several sessions start with `{reference}`: {}", ids.join(", "));
        }
        found.pop().ok_or_else(|| match self.project_with(reference) {
            Some(other) => anyhow!("`{reference}` is in another project; add `--project {other}`"),
            None => anyhow!("no session starts with `{reference}`; `wakeline sessions` lists them"),
        })
    }

    fn project_with(&self, reference: &str) -> Option<Project> {
        let has_it = |project: &Project| {
            self.store.find_sessions(project, reference).is_ok_and(|found| !found.is_empty())
        };
        self.projects().ok()?.into_iter().find(has_it)
    }

    /// What `last` would be without the session of whoever asks.
    pub fn last_but(&self, own: Option<&SessionId>, folder: &Path) -> Result<Session> {
        let latest = SessionFilter { limit: Some(2), ..SessionFilter::default() };
        let here =
            SessionFilter { folder: Some(folder.to_string_lossy().into()), ..latest.clone() };
        for filter in [here, latest] {
            let mut sessions = self.matching(filter)?.into_iter();
            if let Some(session) = sessions.find(|session| Some(&session.id) != own) {
                return Ok(session);
            }
        }
        let nothing = if own.is_some() { "no other session" } else { "nothing" };
        bail!("{nothing} is recorded yet; try `wakeline demo`, or `wakeline run -- AGENT`")
    }

    /// By any of its names, given whole.
    pub(crate) fn session_named(&self, name: &SessionId) -> Result<Option<Session>> {
        Ok(self.matching(named(name))?.pop())
    }

    pub(crate) fn names(&self, session: &SessionId) -> Result<Vec<SessionId>> {
        Ok(self.store.names(&self.project, session)?)
    }
}

fn named(name: &SessionId) -> SessionFilter {
    SessionFilter { session: Some(name.clone()), ..SessionFilter::default() }
}

fn missing(name: &SessionId) -> Missing {
    Missing(format!("there is no session `{name}`"))
}
