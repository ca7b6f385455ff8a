//! What one source says of a session, as if it were the only one.

mod exported;
mod nesting;
mod runs;
mod steps;
mod sub_agents;
mod tasks;
mod threads;
mod tools;

use jiff::Timestamp;
use wakeline_model::{
    Activity, Crash, Event, Labels, ModelCall, Note, Observation, ObservationKey, Phase,
    SessionStatus, Source, Step, ThreadKind, Vitals,
};

use self::exported::Exported;
use self::nesting::Nesting;
use self::runs::Runs;
use self::sub_agents::SubAgents;
use self::tasks::Tasks;
use self::threads::Threads;
use self::tools::Tools;
use crate::{Change, fold_order};

/// Observations that normally come in order, and tell of each step once. The most trusted first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane {
    source: Source,
    /// A log's calls are held back until they are whole, and the rest of it is not.
    is_beside_calls: bool,
    channel: String,
}

#[derive(Default)]
pub(crate) struct LaneFold {
    pub(crate) labels: Labels,
    /// The latest word on each point.
    pub(crate) note: Note,
    last: Option<(Timestamp, ObservationKey)>,
    runs: Runs,
    threads: Threads,
    tasks: Tasks,
    sub_agents: SubAgents,
    tools: Tools,
    nesting: Nesting,
    exported: Exported,
}

impl Lane {
    pub(crate) fn of(observation: &Observation) -> Self {
        let source = observation.source;
        Self {
            source: if source.is_in_line() { Source::Proxy } else { source },
            is_beside_calls: source == Source::Log && observation.model_call().is_none(),
            channel: observation.channel.clone(),
        }
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.source == Source::Ebpf
    }
}

impl LaneFold {
    pub(crate) fn is_before(&self, observation: &Observation) -> bool {
        let next = (observation.observed_at, &observation.key);
        self.last.as_ref().is_none_or(|(at, key)| (*at, key) < next)
    }

    pub(crate) fn title(&self) -> Option<&str> {
        self.threads.title().or(self.tasks.first_title())
    }

    pub(crate) fn verdict(&self) -> Option<SessionStatus> {
        self.note.verdict.or(self.runs.verdict())
    }

    pub(crate) fn exit_code(&self) -> Option<i32> {
        self.runs.exit_code()
    }

    pub(crate) fn crashes(&self) -> &[Crash] {
        &self.runs.crashes
    }

    pub(crate) fn stops(&self) -> &[Timestamp] {
        &self.runs.stops
    }

    pub(crate) fn apply(&mut self, observation: &Observation) -> Vec<Change> {
        self.last = Some(fold_order(observation));
        self.labels.update(&observation.labels);
        if let Some(step) = self.exported.step(observation) {
            return vec![step.into()];
        }
        self.tasks.learn(observation);
        let mut changes = Vec::new();
        match &observation.event {
            Event::RunStarted(_) => {
                // What the checks said of the run before does not bind this one.
                self.note.verdict.take_if(|_| observation.source == Source::Run);
                self.runs.start();
            }
            Event::RunEnded(exit) => self.runs.end(observation, *exit),
            Event::ModelCall(call) => self.apply_call(observation, call, &mut changes),
            Event::Activity(activity) => self.apply_activity(observation, activity, &mut changes),
            Event::UnknownRequest(request) => {
                changes.push(steps::of_request(observation, request).into());
            }
            Event::Note(note) => self.apply_note(note),
            Event::Loss { calls } => {
                self.note.dropped_calls = self.note.dropped_calls.saturating_add(*calls);
            }
        }
        for change in &changes {
            if let Change::Removed(step) = change {
                self.tools.forget(step);
            }
        }
        changes
    }

    fn apply_call(
        &mut self,
        observation: &Observation,
        call: &ModelCall,
        changes: &mut Vec<Change>,
    ) {
        let mut step = steps::of_call(observation, call);
        let is_placed = step.task.is_some() || step.parent_id.is_some();
        if is_placed {
            self.tasks.place(&mut step, call);
        }
        if !observation.source.is_wire() && self.nesting.is_wrapper(&step, call, changes) {
            return;
        }
        let mut steps = Vec::new();
        let previous = match is_placed {
            true => None,
            false => self.threads.place(&mut step, call, &mut self.sub_agents, &mut steps),
        };
        for revised in std::mem::take(&mut steps) {
            steps.extend(self.tools.follow(&revised));
            steps.push(revised);
        }
        for answered in self.tools.answer(call, &step, previous.as_ref()) {
            self.sub_agents.tool_answered(&answered);
            steps.push(answered);
        }
        let called = self.tools.call(call, &step);
        for (tool_step, tool) in called.iter().zip(&call.tool_calls) {
            steps.extend(self.sub_agents.tool_called(tool_step, tool, step.started_at));
        }
        steps.extend(self.sub_agents.extend_over(&step));

        if step.thread.as_ref().is_some_and(|thread| thread.kind != ThreadKind::Side) {
            self.runs.progress(&step, called.first().filter(|_| call.uses_tools()));
        }
        let thought = call.thought.as_ref().map(|thought| steps::of_thought(&step, thought));
        let steps = steps.into_iter().chain([step]).chain(thought).chain(called);
        changes.extend(steps.map(Change::from));
    }

    fn apply_activity(
        &mut self,
        observation: &Observation,
        activity: &Activity,
        changes: &mut Vec<Change>,
    ) {
        let mut step = steps::of_activity(observation, activity);
        self.tasks.name(&mut step);
        if activity.summary.phase == Phase::Begin && step.tool_use().is_some() {
            self.tools.expect(&step);
        }
        if activity.summary.phase == Phase::Begin && step.is_agents_process() {
            self.runs.forget_last();
        }
        let roll_up = activity.summary.roll_up.as_deref();
        self.nesting.enclose(&step, roll_up.map(|it| steps::of_roll_up(&step, it)), changes);
        changes.push(step.into());
    }

    fn apply_note(&mut self, later: &Note) {
        let Note { title, verdict, forked_from, dropped_calls, vitals, skipped_thoughts, .. } =
            std::mem::take(&mut self.note);
        self.note = Note {
            title: later.title.clone().or(title),
            verdict: later.verdict.or(verdict),
            forked_from: later.forked_from.clone().or(forked_from),
            dropped_calls: later.dropped_calls.max(dropped_calls),
            vitals: Vitals::latest(vitals.iter().chain(&later.vitals)),
            skipped_thoughts: skipped_thoughts.saturating_add(later.skipped_thoughts),
            ..Note::default()
        };
    }
}

impl From<Step> for Change {
    fn from(step: Step) -> Self {
        Self::Step(Box::new(step))
    }
}
