//! One agent's last tool calls in one task, and whether each got it anywhere.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{Act, ComplaintKind, Threshold};

use crate::findings::Evidence;
use crate::moves::{Call, Move, Spend, Tool};

/// Calls with so much of their words in common are attempts at the same thing.
const ALIKE: f64 = 1.0 / 3.0;
/// Logs give a pause before a reply to the model. No more than this is taken for its work.
const LONGEST_THOUGHT: SignedDuration = SignedDuration::from_secs(120);
/// A failure may take long by itself, as a time-out does, without anyone meaning to wait.
const PATIENCE_WITH_FAILURE: f64 = 10.0;

#[derive(Clone, Default)]
pub(crate) struct Trail {
    attempts: VecDeque<Attempt>,
    /// By the model, since the last tool call. The next one is charged with it.
    uncharged: Spend,
    /// How long the model and the tools have been at work.
    busy: SignedDuration,
    /// When the model was last asked.
    asked_at: Option<Timestamp>,
}

#[derive(Clone)]
pub(crate) struct Attempt {
    pub(crate) step: Arc<Move>,
    pub(crate) tool: Tool,
    pub(crate) spend: Spend,
    pub(crate) gain: Gain,
    /// A clock that runs only while nothing works, as it stood at its end.
    idle_clock: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gain {
    /// It changed something, so any call may now give another result.
    Edit,
    /// A new result, or a success on a new target.
    Progress,
    /// A new error, or a new note to itself: neither progress nor a lack of it.
    Aside,
    Poll {
        is_slow: bool,
    },
    /// The same call with the same result.
    Repeat,
    /// The same result from a call that is much the same.
    Variation,
    /// A known error from another call.
    KnownError,
}

impl Gain {
    pub(crate) fn is_progress(self) -> bool {
        matches!(self, Self::Edit | Self::Progress)
    }

    pub(crate) fn is_futile(self) -> bool {
        matches!(self, Self::Repeat | Self::Variation | Self::KnownError)
    }
}

impl Attempt {
    pub(crate) fn is_same_call(&self, other: &Self) -> bool {
        let arguments = self.tool.arguments;
        arguments.is_some() && arguments == other.tool.arguments && self.is_same_tool(other)
    }

    pub(crate) fn is_same_tool(&self, other: &Self) -> bool {
        self.step.name == other.step.name
    }

    pub(crate) fn has_same_result(&self, other: &Self) -> bool {
        self.tool.gist().is_some() && self.tool.gist() == other.tool.gist()
    }

    pub(crate) fn repeats(&self, other: &Self) -> bool {
        self.has_same_result(other) && self.is_same_call(other)
    }

    /// Whether it is much like one of these, which had its result, and has no target of its own.
    fn varies<'a>(&self, others: impl Iterator<Item = &'a Self> + Clone) -> bool {
        let intent = &self.tool.intent;
        let others = others.filter(|it| self.has_same_result(it) && self.is_same_tool(it));
        let known_targets = others.clone().map(|it| &it.tool.intent.targets);
        others.clone().any(|it| it.tool.intent.words.likeness(&intent.words) >= ALIKE)
            && (self.tool.went_wrong() || intent.targets.is_within(known_targets))
    }
}

impl Trail {
    pub(crate) fn add_call(&mut self, step: &Move, call: &Call) {
        self.uncharged = self.uncharged + call.spend;
        self.asked_at = Some(step.started_at);
        self.busy = self.busy.saturating_add(step.duration().min(LONGEST_THOUGHT));
    }

    pub(crate) fn uncharged(&self) -> Spend {
        self.uncharged
    }

    /// It is judged against the trail, and joins it with [`Self::push`].
    pub(crate) fn attempt(
        &mut self,
        step: &Arc<Move>,
        tool: &Tool,
        files_advanced_at: Option<Timestamp>,
    ) -> Attempt {
        let may_write = !matches!(tool.act(), Act::Read | Act::Fetch | Act::Note);
        let unseen_since = self.asked_at.max(self.attempts.back().map(|last| last.step.at));
        let has_written = may_write && files_advanced_at > unseen_since;
        let spend = self.uncharged;
        self.uncharged = spend.zero();
        // Tools that run together share their time.
        let last_end = self.attempts.back().map_or(step.started_at, |last| last.step.at);
        let own_time = step.at.duration_since(step.started_at.max(last_end));
        self.busy = self.busy.saturating_add(own_time);
        let idle_clock = step.at.saturating_sub(self.busy).unwrap_or(step.at);
        let (step, tool) = (Arc::clone(step), tool.clone());
        let attempt = Attempt { step, tool, spend, gain: Gain::Progress, idle_clock };
        Attempt { gain: if has_written { Gain::Edit } else { self.gain_of(&attempt) }, ..attempt }
    }

    pub(crate) fn push(&mut self, attempt: Attempt) {
        self.attempts.drain(..(self.attempts.len() + 1).saturating_sub(Threshold::MOST_STEPS));
        self.attempts.push_back(attempt);
    }

    /// The latest first, as are the others.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Attempt> + Clone {
        self.attempts.iter().rev()
    }

    pub(crate) fn since_progress(&self) -> impl Iterator<Item = &Attempt> + Clone {
        self.all().take_while(|it| !it.gain.is_progress())
    }

    /// Those that saw things as they are now. An edit that is refused is so whatever else changed.
    pub(crate) fn comparable_to(&self, new: &Attempt) -> impl Iterator<Item = &Attempt> + Clone {
        let is_refused_edit = matches!(new.tool.act(), Act::Edit(_)) && new.tool.went_wrong();
        let last_edit = self.all().position(|it| it.gain == Gain::Edit && !is_refused_edit);
        self.all().take(last_edit.map_or(usize::MAX, |place| place + 1))
    }

    fn gain_of(&self, new: &Attempt) -> Gain {
        if self.is_new_edit(new) {
            return Gain::Edit;
        }
        let comparable = self.comparable_to(new);
        if let Some(earlier) = comparable.clone().find(|it| new.repeats(it)) {
            return self.poll_or_repeat(earlier, new);
        }
        let is_known = comparable.clone().any(|it| new.has_same_result(it));
        match (is_known, new.tool.went_wrong()) {
            _ if new.tool.act() == Act::Note => Gain::Aside,
            (true, _) if new.tool.act() == Act::Wait => {
                Gain::Poll { is_slow: is_long(new, new.step.duration()) }
            }
            (true, _) if new.varies(comparable) => Gain::Variation,
            (true, true) => Gain::KnownError,
            (false, true) => Gain::Aside,
            (_, false) => Gain::Progress,
        }
    }

    fn is_new_edit(&self, new: &Attempt) -> bool {
        let was_made = || self.all().any(|it| new.is_same_call(it) && !it.tool.went_wrong());
        match new.tool.act() {
            // The complaint of a command that also runs tests is theirs.
            Act::Edit(_) => (!new.tool.went_wrong() || new.tool.runs_tests()) && !was_made(),
            Act::Change => !new.tool.went_wrong() && !was_made() && !new.varies(self.all()),
            _ => false,
        }
    }

    fn poll_or_repeat(&self, earlier: &Attempt, new: &Attempt) -> Gain {
        if let Some(ComplaintKind::Page(Some(401 | 403))) = new.tool.complaint().map(|it| it.kind) {
            return Gain::Repeat;
        }
        let between = self.all().take_while(|it| it.step.id != earlier.step.id);
        let sleeps = between.chain([new]).filter(|it| it.tool.act() == Act::Wait);
        let slept = sleeps.map(|it| it.step.duration()).reduce(SignedDuration::saturating_add);
        let paused = new.idle_clock.duration_since(earlier.idle_clock);
        let own_time = match new.tool.went_wrong() || new.tool.tests().is_some() {
            true => new.step.duration().div_f64(PATIENCE_WITH_FAILURE),
            false => new.step.duration(),
        };
        let is_slow = is_long(new, paused.saturating_add(own_time.max(slept.unwrap_or_default())));
        let is_pending = new.tool.result.as_ref().is_some_and(|result| result.is_pending);
        if is_slow || slept.is_some() || is_pending { Gain::Poll { is_slow } } else { Gain::Repeat }
    }
}

fn is_long(attempt: &Attempt, wait: SignedDuration) -> bool {
    wait.as_secs_f64() >= attempt.step.tuning.amount(Threshold::PollSeconds)
}

/// Of attempts that are given the latest first. Only those that got nowhere were wasted.
pub(crate) fn evidence<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Evidence {
    let waste = |it: &Attempt| if it.gain.is_progress() { it.spend.zero() } else { it.spend };
    Vec::from_iter(attempts).into_iter().rev().map(|it| (&it.step.id, waste(it))).collect()
}
