//! The detectors of one session. Each remembers a bounded number of moves.

mod budget;
pub(crate) mod call;
mod checks;
pub(crate) mod crash;
mod echoes;
mod errors;
mod loops;
mod polling;
mod stale;
mod storm;
mod success;
pub(crate) mod tool;
mod workspace;

use std::sync::Arc;

use hashlink::LruCache;
use wakeline_model::{InterruptionKind, StepId, ThreadKind};

use crate::News;
use crate::findings::{Cause, Finding, Findings};
use crate::moves::{Call, Kind, Move, Spend, Tool};
use crate::spikes::Spells;
use crate::trail::{Gain, Trail};

/// How many tasks and sub-agents can be followed at once.
const STRANDS: usize = 32;
const LONGEST_QUOTE: usize = 200;

/// What one step shows by itself. It gets its most specific type, and only one.
#[derive(Debug, PartialEq)]
pub(crate) struct Diagnosis {
    kind: InterruptionKind,
    cause: Cause,
    summary: String,
}

#[derive(Clone)]
pub(crate) struct Detectors {
    /// By task and sub-agent, so that a user's new turn starts afresh.
    strands: LruCache<Cause, Strand>,
    storm: storm::Storm,
    echoes: echoes::Echoes,
    checks: checks::Checks,
    stale: stale::Stale,
    budget: budget::Budget,
    workspace: workspace::Workspace,
    spells: Spells,
    findings: Findings,
}

/// One agent's work on one task.
#[derive(Clone, Default)]
struct Strand {
    trail: Trail,
    loops: loops::Loops,
    polling: polling::Polling,
}

impl Default for Detectors {
    fn default() -> Self {
        Self {
            strands: LruCache::new(STRANDS),
            storm: Default::default(),
            echoes: Default::default(),
            checks: Default::default(),
            stale: Default::default(),
            budget: Default::default(),
            workspace: Default::default(),
            spells: Default::default(),
            findings: Default::default(),
        }
    }
}

impl Detectors {
    pub(crate) fn see(&mut self, step: &Arc<Move>, news: &mut News) {
        let found = match &step.kind {
            Kind::Call(call) if call.is_replayed => self.see_call(step, call),
            Kind::Call(call) => {
                let spell = self.spells.add(step, call);
                news.spells.insert(spell.first.clone(), Some(spell));
                self.see_call(step, call)
            }
            Kind::Tool(tool) => self.see_tool(step, tool),
            Kind::Files(change) => return self.workspace.see(*change),
        };
        let raised = found.into_iter().filter_map(|finding| self.findings.add(finding, step));
        news.interruptions.extend(raised.map(|it| (it.id.clone(), Some(it))));
    }

    /// Says how each thing that `shown` tells of stands with these detectors.
    pub(crate) fn restate(&self, shown: News, news: &mut News) {
        for (id, _) in shown.interruptions {
            let interruption = self.findings.get(&id).cloned();
            news.interruptions.insert(id, interruption);
        }
        for (first, _) in shown.spells {
            let spell = self.spells.current().filter(|spell| spell.first == first).cloned();
            news.spells.insert(first, spell);
        }
    }

    fn see_call(&mut self, step: &Arc<Move>, call: &Call) -> Vec<Finding> {
        let is_slow =
            step.diagnosis.as_ref().is_some_and(|it| it.kind == InterruptionKind::SlowResponse);
        let mut found =
            Vec::from_iter(own(step, if is_slow { call.spend.zero() } else { call.spend }));
        found.extend(self.storm.see(step, call));
        found.extend(self.budget.see(step, call));
        if step.thread_of(ThreadKind::Side).is_none() {
            let strand = strand(&mut self.strands, step);
            strand.trail.add_call(step, call);
            found.extend(self.echoes.see_call(step, call).filter(|_| !strand.loops.is_on()));
            found.extend(self.checks.see_call(step, call));
        }
        found
    }

    fn see_tool(&mut self, step: &Arc<Move>, tool: &Tool) -> Vec<Finding> {
        let Strand { trail, loops, polling } = strand(&mut self.strands, step);
        let spend = trail.uncharged();
        let mut found = Vec::from_iter(own(step, spend));
        found.extend(self.stale.see(step, tool, spend));
        if !tool.is_answered() {
            return found;
        }
        let attempt = trail.attempt(step, tool, self.workspace.advanced_at);
        found.extend(polling.see(&attempt));
        if !matches!(attempt.gain, Gain::Poll { .. }) {
            let error = errors::detect(trail, &attempt);
            found.extend(loops.see(trail, &attempt, error));
            found.extend(success::detect(trail, &attempt));
        }
        found.extend(self.checks.see_tool(step, tool, spend));
        self.echoes.see_tool(&attempt);
        trail.push(attempt);
        found
    }
}

fn strand<'a>(strands: &'a mut LruCache<Cause, Strand>, step: &Move) -> &'a mut Strand {
    let key = strand_of(step);
    if strands.get(&key).is_none() {
        strands.insert(key, Strand::default());
    }
    strands.entry(key).or_insert_with(Strand::default)
}

fn strand_of(step: &Move) -> Cause {
    Cause::of((&step.task, sub_agent(step)))
}

fn sub_agent(step: &Move) -> Option<&StepId> {
    step.thread_of(ThreadKind::SubAgent)
}

fn own(step: &Move, waste: Spend) -> Option<Finding> {
    let Diagnosis { kind, cause, summary } = step.diagnosis.as_deref()?;
    Some(Finding::new(*kind, *cause, step, summary.clone()).wasting(waste))
}

/// A sentence, and on the same line what was said, if that was kept.
fn quoting(sentence: String, said: &str) -> String {
    match Vec::from_iter(said.split_whitespace()).join(" ") {
        words if words.is_empty() => sentence,
        words => format!("{sentence}: {words:.LONGEST_QUOTE$}"),
    }
}
