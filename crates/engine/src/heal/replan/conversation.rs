//! Which of a session's conversations a request goes on with, and the steps that it brings.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use wakeline_decode::Request;
use wakeline_heal::Outcome;
use wakeline_heal::replan::Replanner;
use wakeline_model::FileSigns;

use super::replied::Replied;
use super::round::{Round, rounds};
use crate::agents;
use crate::heal::{Answer, Call, Undertaking};

const MOST_CONVERSATIONS: usize = 32;
/// A request that is sent again, or a side call with the same history, gets a reply of its own.
const MOST_REPLIES: usize = 3;

/// The latest to make a call first.
#[derive(Default)]
pub(super) struct Conversations(VecDeque<Arc<Conversation>>);

pub(super) struct Conversation {
    pub(super) replanner: Mutex<Replanner>,
    /// The last replan, which may still turn out to help. Held for the whole of an intervention,
    /// so that a request that is sent again waits for its note.
    pub(super) undertaking: tokio::sync::Mutex<Option<Undertaking>>,
    sub_agent: Option<String>,
    position: Mutex<Position>,
}

#[derive(Default)]
struct Position {
    /// Of its last request.
    fingerprint: u64,
    replies: VecDeque<Replied>,
    has_acted: bool,
    files: Vec<FileSigns>,
}

impl Conversations {
    pub(super) fn follow(
        &mut self,
        call: &Call,
        request: &Request<'_>,
        replanner: impl FnOnce() -> Replanner,
    ) -> Option<Arc<Conversation>> {
        let mut rounds = rounds(call.api, request);
        let round = rounds.next()?;
        let (fingerprint, sub_agent) = (round.fingerprint(request), &call.identity.sub_agent);
        let repeated = self.of(sub_agent).find(|it| it.position.lock().fingerprint == fingerprint);
        let conversation = match (repeated.cloned(), self.continued(sub_agent, request, &round)) {
            (Some(repeated), _) => repeated,
            (None, Some((continued, replied))) => {
                continued.advance(fingerprint, replied, &round, rounds);
                continued
            }
            (None, None) => Conversation::open(replanner(), sub_agent.clone(), fingerprint, &round),
        };
        self.put_first(&conversation);
        Some(conversation)
    }

    fn of(
        &self,
        sub_agent: &Option<String>,
    ) -> impl DoubleEndedIterator<Item = &Arc<Conversation>> {
        self.0.iter().filter(move |conversation| conversation.sub_agent == *sub_agent)
    }

    /// With the place of the reply that `round` follows.
    fn continued(
        &self,
        sub_agent: &Option<String>,
        request: &Request<'_>,
        round: &Round,
    ) -> Option<(Arc<Conversation>, usize)> {
        let calls = round.calls();
        let best_of = |conversation: &Arc<Conversation>| {
            let position = conversation.position.lock();
            let ties = position.replies.iter().map(|it| it.tie_to(request, round, &calls));
            let (tie, place) = ties.zip(0..).max()?;
            Some((tie?, Arc::clone(conversation), place))
        };
        let best = self.of(sub_agent).rev().filter_map(best_of).max_by_key(|(tie, ..)| *tie);
        best.map(|(_, conversation, place)| (conversation, place))
    }

    /// Side calls that nobody has labelled must not push the agent's own conversation out.
    fn put_first(&mut self, conversation: &Arc<Conversation>) {
        self.0.retain(|other| !Arc::ptr_eq(other, conversation));
        if self.0.len() == MOST_CONVERSATIONS {
            let idle = self.0.iter().rposition(|it| !it.position.lock().has_acted);
            self.0.remove(idle.unwrap_or(MOST_CONVERSATIONS - 1));
        }
        self.0.push_front(Arc::clone(conversation));
    }
}

impl Conversation {
    fn open(
        mut replanner: Replanner,
        sub_agent: Option<String>,
        fingerprint: u64,
        round: &Round,
    ) -> Arc<Self> {
        round.user_words().into_iter().for_each(|words| replanner.see_prompt(words));
        let position = Mutex::new(Position { fingerprint, ..Position::default() });
        let (replanner, undertaking) = (Mutex::new(replanner), tokio::sync::Mutex::default());
        Arc::new(Self { replanner, undertaking, sub_agent, position })
    }

    fn advance(
        &self,
        fingerprint: u64,
        reply: usize,
        round: &Round,
        earlier: impl Iterator<Item = Round>,
    ) {
        let (mut position, mut replanner) = (self.position.lock(), self.replanner.lock());
        let Some(replied) = std::mem::take(&mut position.replies).remove(reply) else { return };
        let (steps, time) = (replied.steps(round, earlier), replied.time.end..Timestamp::now());
        position.fingerprint = fingerprint;
        position.has_acted |= !steps.is_empty();
        replanner.see_reply(&replied.parts, replied.time.clone());
        for (call, result) in &steps {
            replanner.see_tool(call, result, agents::delegates_to(call).is_some(), time.clone());
        }
        if let Some(words) = round.user_words().filter(|_| steps.is_empty()) {
            replanner.see_prompt(words);
        }
    }

    /// A reply counts once a request goes on from it. Returns any news of the last replan.
    pub(super) fn hear(&self, answer: &Answer, time: Range<Timestamp>) -> Option<Outcome> {
        let replied = Replied::new(&answer.reply, time);
        let is_end = answer.is_whole && replied.calls.is_empty();
        let mut position = self.position.lock();
        position.replies.truncate(MOST_REPLIES - 1);
        position.replies.push_front(replied);
        is_end.then(|| self.replanner.lock().see_end())?
    }

    pub(super) fn see_files(&self, latest: Vec<FileSigns>) {
        let (mut position, mut replanner) = (self.position.lock(), self.replanner.lock());
        let unseen = latest.iter().filter(|change| !position.files.contains(change));
        unseen.for_each(|change| replanner.see_files(*change));
        position.files = latest;
    }

    pub(super) async fn conclude(&self, outcome: Outcome) {
        if let Some(undertaking) = &mut *self.undertaking.lock().await {
            undertaking.end(outcome).await;
        }
    }
}
