//! Folds what detectors find into interruptions, one for each cause.

use std::hash::Hash;

use hashlink::LruCache;
use wakeline_model::{Interruption, InterruptionId, InterruptionKind, StepId};

use crate::fingerprint::fingerprint;
use crate::moves::{Move, Spend};

/// A cause that returns after so many others is a new interruption.
const OPEN_CAUSES: usize = 64;
const MOST_EVIDENCE: usize = 20;

/// What the move in hand shows.
pub(crate) struct Finding {
    pub(crate) kind: InterruptionKind,
    pub(crate) cause: Cause,
    pub(crate) subject: Option<String>,
    pub(crate) summary: String,
    /// What this move wasted.
    pub(crate) waste: Spend,
    /// What led up to it. It counts only where the cause is new.
    pub(crate) earlier: Evidence,
}

/// The same for findings that are repeats of one another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cause(u64);

#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    steps: Vec<StepId>,
    pub(crate) count: u64,
    pub(crate) waste: Spend,
}

#[derive(Clone)]
pub(crate) struct Findings(LruCache<(InterruptionKind, Cause), Interruption>);

impl Cause {
    pub(crate) fn of(particulars: impl Hash) -> Self {
        Self(fingerprint(&particulars))
    }
}

impl Finding {
    /// One about the model or tool of `current`, that nothing led up to.
    pub(crate) fn new(
        kind: InterruptionKind,
        cause: Cause,
        current: &Move,
        summary: String,
    ) -> Self {
        let subject = Some(current.name.clone());
        Self {
            kind,
            cause,
            subject,
            summary,
            waste: Spend::default(),
            earlier: Evidence::default(),
        }
    }

    pub(crate) fn wasting(self, waste: Spend) -> Self {
        Self { waste, ..self }
    }

    pub(crate) fn after(self, earlier: Evidence) -> Self {
        Self { earlier, ..self }
    }
}

impl Evidence {
    /// Steps that explain a finding, and are no instances of it.
    pub(crate) fn background<'a>(steps: impl IntoIterator<Item = &'a StepId>) -> Self {
        let mut steps = Vec::from_iter(steps.into_iter().cloned());
        steps.dedup();
        Self { steps, ..Self::default() }
    }

    pub(crate) fn add(&mut self, step: &StepId, waste: Spend) {
        cite(&mut self.steps, step);
        self.count += 1;
        self.waste = self.waste + waste;
    }
}

impl<'a> FromIterator<(&'a StepId, Spend)> for Evidence {
    fn from_iter<I: IntoIterator<Item = (&'a StepId, Spend)>>(instances: I) -> Self {
        let mut evidence = Self::default();
        instances.into_iter().for_each(|(step, waste)| evidence.add(step, waste));
        evidence
    }
}

impl Default for Findings {
    fn default() -> Self {
        Self(LruCache::new(OPEN_CAUSES))
    }
}

impl Findings {
    /// The interruption as it now stands, unless its type is switched off.
    pub(crate) fn add(&mut self, finding: Finding, current: &Move) -> Option<Interruption> {
        let Finding { kind, cause, subject, summary, waste, earlier } = finding;
        let severity = current.tuning.severity_of(kind)?;
        let mut interruption = self.0.remove(&(kind, cause)).unwrap_or_else(|| Interruption {
            id: InterruptionId::derived(kind, earlier.steps.first().unwrap_or(&current.id)),
            kind,
            severity,
            at: current.at,
            last_at: current.at,
            step: Some(current.id.clone()),
            steps: earlier.steps,
            count: earlier.count,
            wasted_tokens: earlier.waste.tokens,
            subject,
            summary,
        });
        cite(&mut interruption.steps, &current.id);
        interruption.last_at = current.at;
        interruption.count += 1;
        let wasted = Spend { tokens: interruption.wasted_tokens, cost_usd: None };
        interruption.wasted_tokens = (wasted + waste).tokens;
        self.0.insert((kind, cause), interruption.clone());
        Some(interruption)
    }

    pub(crate) fn get(&self, id: &InterruptionId) -> Option<&Interruption> {
        self.0.iter().map(|(_, interruption)| interruption).find(|it| it.id == *id)
    }
}

/// Of very many steps, the first and the latest are kept.
fn cite(steps: &mut Vec<StepId>, step: &StepId) {
    if steps.last() != Some(step) {
        steps.truncate(MOST_EVIDENCE - 1);
        steps.push(step.clone());
    }
}
