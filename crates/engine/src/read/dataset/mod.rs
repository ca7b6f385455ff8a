//! Sessions as a data set: whole conversations, redacted, each once, and one session at a time.

mod cast;
mod exchange;
mod polish;
mod repeats;
mod strand;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde_json::Value;
pub use wakeline_decode::dataset::atif::Attachments;
use wakeline_decode::dataset::{Reply, atif, openai};
use wakeline_model::redact::Redactor;
use wakeline_model::{CallSummary, Session, SessionId, Totals};

use self::cast::Cast;
use self::polish::Polish;
use self::repeats::Repeats;
use super::Reader;
use crate::Home;
use crate::config::Settings;
use crate::record::redactor;

pub struct DataSet<'a> {
    reader: &'a Reader,
    redactor: Redactor,
    repeats: Repeats,
    /// The replays whose served calls another session in the set has.
    echoes: HashSet<SessionId>,
    pub left_out: BTreeMap<LeftOut, u64>,
}

/// Why a session or a conversation is not in a data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum LeftOut {
    #[error("from the demo; name a session to have it")]
    Demo,
    #[error("whose content was not kept, or was pruned; record with `content = \"full\"`")]
    Withheld,
    #[error("with no model call that has both its prompt and its reply")]
    NoConversation,
    #[error("that only replayed what is in the data set")]
    Replay,
    #[error("that repeated another, or the start of another")]
    DuplicateSession,
    #[error("that repeated another, or the start of another")]
    DuplicateConversation,
}

impl<'a> DataSet<'a> {
    /// Goes through `sessions` once, as a later one may carry an earlier one's conversation on.
    pub fn survey(
        reader: &'a Reader,
        home: &Home,
        settings: &Settings,
        sessions: &[Session],
    ) -> Result<Self> {
        let (redactor, echoes) = (redactor(home, settings)?, echoes(reader, sessions)?);
        let (repeats, left_out) = Default::default();
        let mut set = Self { reader, redactor, repeats, echoes, left_out };
        for session in sessions {
            if let Ok(cast) = set.cast(session)? {
                cast.conversations().for_each(|conversation| set.repeats.foresee(conversation));
            }
        }
        Ok(set)
    }

    /// For OpenAI's fine-tuning: one for each conversation.
    pub fn examples(&mut self, session: &Session) -> Result<Vec<Value>> {
        let Some(mut cast) = self.admit(session)? else { return Ok(Vec::new()) };
        let (mut examples, mut duplicates) = (Vec::new(), 0);
        for conversation in cast.conversations_mut().filter(|it| it.replies().any(Reply::is_own)) {
            if self.repeats.is_new(conversation) {
                self.polish().conversation(conversation)?;
                examples.extend(openai::example(conversation));
            } else {
                duplicates += 1;
            }
        }
        match (examples.len(), duplicates) {
            (0, 0) => self.leave_out(LeftOut::NoConversation, 1),
            (0, _) => self.leave_out(LeftOut::DuplicateSession, 1),
            _ => self.leave_out(LeftOut::DuplicateConversation, duplicates),
        }
        Ok(examples)
    }

    /// In ATIF: the whole session, if any of its conversations is new.
    pub fn trajectory(
        &mut self,
        session: &Session,
        attachments: &mut Attachments,
    ) -> Result<Option<Value>> {
        let Some(mut cast) = self.admit(session)? else { return Ok(None) };
        if cast.conversations().filter(|it| self.repeats.is_new(it)).count() == 0 {
            self.leave_out(LeftOut::DuplicateSession, 1);
            return Ok(None);
        }
        let (polish, Reader { prices, now, .. }) = (self.polish(), self.reader);
        cast.actors_mut().try_for_each(|actor| polish.actor(actor))?;
        let totals = &|call: &CallSummary| Totals::of(call, prices.cost(call));
        let session = &polish.session(session.clone());
        let mut writer = atif::Writer { session, now: *now, totals, attachments };
        Ok(Some(writer.document(&cast.main, &cast.sub_agents)))
    }

    pub fn leave_out(&mut self, why: LeftOut, count: u64) {
        if count > 0 {
            *self.left_out.entry(why).or_default() += count;
        }
    }

    fn admit(&mut self, session: &Session) -> Result<Option<Cast>> {
        Ok(self.cast(session)?.inspect_err(|why| self.leave_out(*why, 1)).ok())
    }

    fn cast(&self, session: &Session) -> Result<Result<Cast, LeftOut>> {
        match Cast::read(self.reader, &session.id, self.echoes.contains(&session.id)) {
            Ok(cast) => Ok(Ok(cast)),
            Err(error) => {
                error.downcast().map(Err).with_context(|| format!("session {}", session.id))
            }
        }
    }

    fn polish(&self) -> Polish<'_> {
        Polish { reader: self.reader, redaction: self.redactor.with(&[]) }
    }
}

/// With its origin left out, the replay that was served most of a session stands in for it.
fn echoes(reader: &Reader, sessions: &[Session]) -> Result<HashSet<SessionId>> {
    let mut told = HashSet::<_>::from_iter(sessions.iter().map(|session| session.id.clone()));
    let mut replays = Vec::new();
    for session in sessions {
        let Some(name) = &session.labels.replay_of else { continue };
        let origin = reader.session_named(name)?.map_or_else(|| name.clone(), |origin| origin.id);
        let served = reader.steps(&session.id)?.iter().filter(|step| step.is_replayed()).count();
        replays.push((&session.id, origin, served));
    }
    replays.sort_by_key(|(.., served)| Reverse(*served));
    let echoes = replays.into_iter().filter(|(_, origin, _)| !told.insert(origin.clone()));
    Ok(echoes.map(|(id, ..)| id.clone()).collect())
}
