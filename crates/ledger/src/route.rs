//! Which session an observation belongs to.

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{
    Api, Mark, ModelCall, NameOrigin, Observation, Outcome, Project, SessionId, Source,
};

/// Providers that give shorter ids to their replies soon give them again.
const UNIQUE_ID_LEN: usize = 16;
const SHORT_ID_LIFE: SignedDuration = SignedDuration::from_mins(1);
const USAGE_LIFE: SignedDuration = SignedDuration::from_secs(3);
/// The proxy and the tracer see a request begin at nearly the same time.
const REQUEST_LIFE: SignedDuration = SignedDuration::from_secs(1);

/// A session within one store. Unlike its names, this is never shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionKey(pub i64);

/// The two ends of a link in a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// A recorded reply.
    Reply,
    /// A call whose history ends in a reply that has not been recorded yet.
    Follower,
}

/// A session in which a source has seen a call of some id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Holder {
    pub session: SessionKey,
    pub source: Source,
    pub at: Timestamp,
}

/// What routing remembers. Every key that it returns is of a session as merged so far.
pub trait Directory {
    type Error;

    fn create(&mut self, project: &Project) -> Result<SessionKey, Self::Error>;

    fn find(
        &mut self,
        project: &Project,
        name: &SessionId,
    ) -> Result<Option<SessionKey>, Self::Error>;

    /// `is_firm` says that the name alone decides what belongs to the session.
    fn name(
        &mut self,
        project: &Project,
        name: &SessionId,
        session: SessionKey,
        is_firm: bool,
    ) -> Result<(), Self::Error>;

    fn has_firm_name(&mut self, session: SessionKey) -> Result<bool, Self::Error>;

    /// Gives `into` the observations, names and links of `from`.
    fn merge(&mut self, from: SessionKey, into: SessionKey) -> Result<(), Self::Error>;

    fn hold(&mut self, call_id: Mark, holder: Holder) -> Result<(), Self::Error>;

    /// The latest few.
    fn holders(&mut self, call_id: Mark) -> Result<Vec<Holder>, Self::Error>;

    fn leave(
        &mut self,
        side: Side,
        mark: Mark,
        at: Timestamp,
        session: SessionKey,
    ) -> Result<(), Self::Error>;

    /// The latest reply with this mark up to `at`. It prefers one in `own`, then one in a session
    /// with no firm name, then one that nobody has claimed.
    fn reply(
        &mut self,
        mark: Mark,
        at: Timestamp,
        own: Option<SessionKey>,
        claim: bool,
    ) -> Result<Option<SessionKey>, Self::Error>;

    /// Removes and returns the followers of this mark after `at`.
    fn take_followers(&mut self, mark: Mark, at: Timestamp)
    -> Result<Vec<SessionKey>, Self::Error>;
}

/// Finds or makes the observation's session, and merges those that it shows to be one.
///
/// Names decide first, and then a call that another source has seen. Shared history joins a call
/// with no firm name to the reply that it continues, and each reply is claimed once before any is
/// claimed twice, so two customers who were greeted alike stay apart.
pub fn route<D: Directory>(
    directory: &mut D,
    observation: &Observation,
) -> Result<SessionKey, D::Error> {
    let mut router = Router { directory, observation, session: None };
    let new_names = router.join_by_names()?;
    let has_name_from = |origin| observation.names.iter().any(|name| name.origin == origin);
    let call_marks = router.join_by_call()?;
    // A run or a source that names one call of a conversation names them all.
    let names_every_call = has_name_from(NameOrigin::Run)
        || (!observation.source.is_wire() && has_firm_name(observation));
    let linked = observation.model_call().filter(|_| !names_every_call);
    let unnamed = linked.filter(|_| !has_firm_name(observation));
    let waiting = match unnamed {
        Some(call) if !router.join_by_history(call)? => call.lineage.follows.as_slice(),
        _ => &[],
    };

    let session = router.settle(new_names)?;
    for (call_id, at) in call_marks {
        router.directory.hold(call_id, Holder { session, source: observation.source, at })?;
    }
    for mark in router.scoped(waiting) {
        router.directory.leave(Side::Follower, mark, observation.started_at(), session)?;
    }
    match linked {
        Some(call) => router.offer_reply(call, session),
        None => Ok(session),
    }
}

/// What a call is known by, and for how long that is taken to be its alone.
fn call_ids(call: &ModelCall, source: Source) -> impl Iterator<Item = (String, SignedDuration)> {
    let given = call.ids.response.clone().or_else(|| call.ids.request.clone());
    // Gemini CLI names its session only in its log, and its calls only on the wire.
    let may_share_nothing = match source {
        Source::Log => given.is_none(),
        _ => source.is_wire() && call.summary.api == Some(Api::Gemini),
    };
    let usage = call.summary.usage().filter(|_| may_share_nothing);
    let counts = usage.and_then(|usage| usage.input_tokens.zip(usage.output_tokens));
    let stand_in = counts.map(|(input, output)| (format!("{input} in, {output} out"), USAGE_LIFE));
    let life =
        |id: &str| if id.len() < UNIQUE_ID_LEN { SHORT_ID_LIFE } else { SignedDuration::MAX };
    given.map(|id| (id.clone(), life(&id))).into_iter().chain(stand_in)
}

/// What the proxy and the tracer both know of a call that got no id. Only a whole reply is sure to
/// be the same for both.
fn exchange_id(call: &ModelCall, source: Source) -> Option<String> {
    let has_id = call.ids.response.is_some() || call.ids.request.is_some();
    let history = call.lineage.history.filter(|_| source.is_tap() && !has_id)?;
    let reply = call.lineage.offers.first().filter(|_| call.summary.outcome == Outcome::Complete);
    Some(format!("{} asked, {} answered", history.0, reply.map_or(0, |mark| mark.0)))
}

fn has_firm_name(observation: &Observation) -> bool {
    observation.names.iter().any(|name| is_firm(name.origin))
}

fn is_firm(origin: NameOrigin) -> bool {
    origin != NameOrigin::Trace
}

struct Router<'a, D> {
    directory: &'a mut D,
    observation: &'a Observation,
    session: Option<SessionKey>,
}

impl<D: Directory> Router<'_, D> {
    /// Returns the names that no session has yet, and whether each is firm.
    fn join_by_names(&mut self) -> Result<Vec<(SessionId, bool)>, D::Error> {
        let mut new_names = Vec::new();
        let (firm, loose): (Vec<_>, Vec<_>) =
            self.observation.names.iter().partition(|name| is_firm(name.origin));
        for name in firm.into_iter().chain(loose) {
            match self.directory.find(&self.observation.project, &name.id)? {
                Some(session) if is_firm(name.origin) => self.join(session)?,
                Some(session) => self.join_unless_both_named(session)?,
                None => new_names.push((name.id.clone(), is_firm(name.origin))),
            }
        }
        Ok(new_names)
    }

    /// Returns the marks by which another source may find the call, each with its time.
    fn join_by_call(&mut self) -> Result<Vec<(Mark, Timestamp)>, D::Error> {
        let Observation { project, source, placement, observed_at, .. } = self.observation;
        // An export names its session, and the original of a call must not be taken for its twin.
        let call = self.observation.model_call().filter(|_| !placement.is_exported());
        let Some(call) = call else { return Ok(Vec::new()) };
        let ids = call_ids(call, *source).map(|(id, life)| (id, *observed_at, life));
        let stand_in = exchange_id(call, *source);
        let mut marks = Vec::new();
        for (id, at, life) in
            ids.chain(stand_in.map(|id| (id, call.summary.started_at, REQUEST_LIFE)))
        {
            let mark = Mark::of_call_id(project, &id);
            self.join_by_call_id(mark, at, life)?;
            marks.push((mark, at));
        }
        Ok(marks)
    }

    fn join_by_call_id(
        &mut self,
        mark: Mark,
        at: Timestamp,
        life: SignedDuration,
    ) -> Result<(), D::Error> {
        let source = &self.observation.source;
        let holders = self.directory.holders(mark)?;
        let distance = |holder: &&Holder| holder.at.duration_since(at).abs();
        // A source that sees an id twice has seen two calls.
        let is_taken =
            |session| holders.iter().any(|it| it.session == session && it.source == *source);
        let candidates = (holders.iter().filter(|holder| !is_taken(holder.session)))
            .filter(|holder| distance(holder) < life);
        let is_found_here =
            holders.iter().any(|it| Some(it.session) == self.session && it.source != *source);
        if let Some(holder) = candidates.min_by_key(distance).filter(|_| !is_found_here) {
            self.join(holder.session)?;
        }
        Ok(())
    }

    fn join_by_history(&mut self, call: &ModelCall) -> Result<bool, D::Error> {
        // A failed call leaves the reply for its retry.
        let claim = call.summary.outcome == Outcome::Complete;
        for mark in self.scoped(&call.lineage.follows) {
            if let Some(session) =
                self.directory.reply(mark, call.summary.started_at, self.session, claim)?
            {
                self.join_unless_both_named(session)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn settle(&mut self, mut new_names: Vec<(SessionId, bool)>) -> Result<SessionKey, D::Error> {
        let project = &self.observation.project;
        let session = match self.session {
            Some(session) => session,
            None => {
                if new_names.is_empty() {
                    new_names.push((SessionId::generated(&self.observation.key), false));
                }
                self.directory.create(project)?
            }
        };
        for (name, is_firm) in new_names {
            self.directory.name(project, &name, session, is_firm)?;
        }
        Ok(*self.session.insert(session))
    }

    fn offer_reply(
        &mut self,
        call: &ModelCall,
        session: SessionKey,
    ) -> Result<SessionKey, D::Error> {
        for mark in self.scoped(&call.lineage.offers) {
            self.directory.leave(Side::Reply, mark, call.summary.started_at, session)?;
            for follower in self.directory.take_followers(mark, call.summary.started_at)? {
                self.join_unless_both_named(follower)?;
            }
        }
        Ok(self.session.unwrap_or(session))
    }

    /// The directory knows links by their marks alone, and a sender may push any to any project.
    fn scoped(&self, marks: &[Mark]) -> Vec<Mark> {
        marks.iter().map(|mark| mark.within(&self.observation.project)).collect()
    }

    /// Two named sessions may share a trace, or history that one copied from the other.
    fn join_unless_both_named(&mut self, other: SessionKey) -> Result<(), D::Error> {
        let is_named = match self.session {
            _ if has_firm_name(self.observation) => true,
            Some(own) => self.directory.has_firm_name(own)?,
            None => false,
        };
        if is_named && self.directory.has_firm_name(other)? { Ok(()) } else { self.join(other) }
    }

    fn join(&mut self, other: SessionKey) -> Result<(), D::Error> {
        let own = self.session.unwrap_or(other);
        let (older, newer) = (own.min(other), own.max(other));
        if older != newer {
            self.directory.merge(newer, older)?;
        }
        self.session = Some(older);
        Ok(())
    }
}
