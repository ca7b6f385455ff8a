//! What routing remembers. All that a round will ask is fetched before it begins.

use std::cmp::Reverse;

use jiff::Timestamp;
use wakeline_ledger::{Directory, Holder, SessionKey, Side};
use wakeline_model::{Mark, Observation, Project, SessionId};

use super::questions::Questions;
use super::round::Round;
use crate::clickhouse::novelty::grouped;
use crate::clickhouse::rows::{LinkRow, NameRow, SessionRow};
use crate::clickhouse::sql::{live, sql};
use crate::codec::{self, nanos};
use crate::fold::Books;
use crate::{Result, StoreError};

/// A greeting may have been given a million times, so only the latest are candidates.
const LINKS_PER_MARK: i64 = 4096;
const LATEST_FEW: usize = 16;

/// The numbers are part of the format.
#[derive(Clone, Copy)]
enum Kind {
    CallId = 0,
    Reply = 1,
    Follower = 2,
}

impl Round<'_> {
    pub(super) fn fetch_directory<'a>(
        &mut self,
        observations: impl Iterator<Item = &'a Observation>,
    ) -> Result<()> {
        let (database, questions) = (self.database, Questions::about(observations));
        let mut names: Vec<NameRow> = Vec::new();
        for (project, wanted) in grouped(questions.names) {
            names.extend(database.among(wanted.iter().map(SessionId::as_str), |wanted| {
                live::<NameRow>().and(sql!("project = ? AND name IN ?", project.as_str(), wanted))
            })?);
        }
        let mut links: Vec<LinkRow> = database.among(questions.marks, |marks| {
            let latest = sql!("ORDER BY is_claimed, at DESC LIMIT ? BY mark, kind", LINKS_PER_MARK);
            live::<LinkRow>().and(sql!("mark IN ?", marks)).then(latest)
        })?;
        let sessions = names.iter().map(|it| it.session).chain(links.iter().map(|it| it.session));
        self.sessions.load(database, sessions.chain(self.keys.values().map(|it| it.session)))?;

        let is_there = |session| self.sessions.heir(session).is_some();
        names.retain(|row| is_there(row.session));
        links.retain(|row| is_there(row.session));
        self.keys.retain(|_, row| is_there(row.session));
        let named = |row: NameRow| ((row.project.as_str().into(), row.name.as_str().into()), row);
        self.names.extend(names.into_iter().map(named));
        self.links.extend(grouped(links.into_iter().map(|row| (row.mark, row))));
        Ok(())
    }

    fn links(&self, kind: Kind, mark: Mark) -> impl Iterator<Item = &LinkRow> {
        let links = self.links.get(&mark.0).into_iter().flatten();
        links.filter(move |link| link.kind == kind as u8 && !link.is_gone)
    }

    /// In the place of any with its key.
    fn put_link(&mut self, link: LinkRow) {
        let links = self.links.entry(link.mark).or_default();
        let key = |it: &LinkRow| (it.kind, it.at, it.session);
        links.retain(|other| key(other) != key(&link) || other.source != link.source);
        links.push(LinkRow { version: self.state.version, ..link });
    }
}

fn link(kind: Kind, Mark(mark): Mark, at: Timestamp, SessionKey(session): SessionKey) -> LinkRow {
    LinkRow { mark, kind: kind as u8, at: nanos(at), session, ..LinkRow::default() }
}

impl Directory for Round<'_> {
    type Error = StoreError;

    fn create(&mut self, project: &Project) -> Result<SessionKey> {
        self.state.last_session += 1;
        let (key, project) = (self.state.last_session, project.to_string());
        let row = SessionRow { key, heir: key, members: vec![key], project, ..Default::default() };
        self.sessions.0.insert(key, row);
        Ok(SessionKey(key))
    }

    fn find(&mut self, project: &Project, name: &SessionId) -> Result<Option<SessionKey>> {
        let row = self.names.get(&(project.clone(), name.clone()));
        row.map(|row| self.current(row.session)).transpose()
    }

    fn name(
        &mut self,
        project: &Project,
        name: &SessionId,
        session: SessionKey,
        is_firm: bool,
    ) -> Result<()> {
        self.change(session)?.has_firm_name |= is_firm;
        self.names.entry((project.clone(), name.clone())).or_insert_with(|| NameRow {
            project: project.to_string(),
            name: name.to_string(),
            session: session.0,
            version: self.state.version,
        });
        Ok(())
    }

    fn has_firm_name(&mut self, session: SessionKey) -> Result<bool> {
        Ok(self.heir(session.0)?.has_firm_name)
    }

    fn merge(&mut self, from: SessionKey, into: SessionKey) -> Result<()> {
        let merged = std::mem::take(self.change(from)?);
        for &key in &merged.members {
            self.sessions.0.insert(key, SessionRow { key, heir: into.0, ..SessionRow::default() });
            self.touched.insert(key);
        }
        let heir = self.change(into)?;
        heir.members.extend(merged.members);
        heir.has_firm_name |= merged.has_firm_name;
        heir.weight += merged.weight;
        self.stale.insert(into.0);
        self.keep_steps(from, &[])?;
        self.clear_findings(from)
    }

    fn hold(&mut self, call_id: Mark, Holder { session, source, at }: Holder) -> Result<()> {
        let source = <&str>::from(source).to_owned();
        self.put_link(LinkRow { source, ..link(Kind::CallId, call_id, at, session) });
        Ok(())
    }

    fn holders(&mut self, call_id: Mark) -> Result<Vec<Holder>> {
        let mut links = Vec::from_iter(self.links(Kind::CallId, call_id));
        links.sort_by_key(|link| (Reverse(link.at), &link.source, link.session));
        let holder = |link: &LinkRow| {
            let (session, source) = (self.current(link.session)?, codec::word(&link.source)?);
            Ok(Holder { session, source, at: codec::time(link.at) })
        };
        links.into_iter().take(LATEST_FEW).map(holder).collect()
    }

    fn leave(&mut self, side: Side, mark: Mark, at: Timestamp, session: SessionKey) -> Result<()> {
        let kind = match side {
            Side::Reply => Kind::Reply,
            Side::Follower => Kind::Follower,
        };
        self.put_link(link(kind, mark, at, session));
        Ok(())
    }

    fn reply(
        &mut self,
        mark: Mark,
        at: Timestamp,
        own: Option<SessionKey>,
        claim: bool,
    ) -> Result<Option<SessionKey>> {
        let mut replies =
            Vec::from_iter(self.links(Kind::Reply, mark).filter(|it| it.at <= nanos(at)));
        replies.sort_by_key(|link| (link.is_claimed, Reverse(link.at), link.session));
        replies.truncate(if own.is_some() { usize::MAX } else { LATEST_FEW });
        let heirs =
            replies.into_iter().filter_map(|it| Some((it, self.sessions.heir(it.session)?)));
        let best =
            heirs.min_by_key(|(_, heir)| (Some(SessionKey(heir.key)) != own, heir.has_firm_name));
        let Some((reply, heir)) = best.map(|(reply, heir)| (reply.clone(), heir.key)) else {
            return Ok(None);
        };
        if claim && !reply.is_claimed {
            self.put_link(LinkRow { is_claimed: true, ..reply });
        }
        Ok(Some(SessionKey(heir)))
    }

    fn take_followers(&mut self, mark: Mark, at: Timestamp) -> Result<Vec<SessionKey>> {
        let followers = self.links(Kind::Follower, mark).filter(|link| link.at > nanos(at));
        let mut sessions = Vec::new();
        for follower in Vec::from_iter(followers.cloned()) {
            sessions.push(self.current(follower.session)?);
            self.put_link(LinkRow { is_gone: true, ..follower });
        }
        sessions.sort();
        sessions.dedup();
        Ok(sessions)
    }
}
