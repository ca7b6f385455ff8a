//! Finds the step that a passage belongs to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use wakeline_model::{Observation, ObservationKey, PartRef, Step, StepId};
use wakeline_store::Mention;

use crate::index::{Passage, TextKind};

pub(super) struct Tree {
    pub(super) steps: Arc<[Step]>,
    /// The fingerprint of each clue with the place of its step, sorted.
    clues: Vec<(u64, usize)>,
}

/// What may tie a passage to a step.
#[derive(Hash)]
enum Clue<'a> {
    Id(&'a StepId),
    Key(&'a ObservationKey),
    Part(PartRef),
    CallId(&'a str),
}

impl Tree {
    pub(super) fn new(steps: Arc<[Step]>) -> Self {
        let mut clues = Vec::new();
        for (place, step) in steps.iter().enumerate() {
            let mut note = |clue: Clue<'_>| clues.push((clue.fingerprint(), place));
            step.aliases.iter().chain([&step.id]).for_each(|id| note(Clue::Id(id)));
            step.observations().iter().for_each(|key| note(Clue::Key(key)));
            if let Some(tool) = step.tool_use() {
                tool.arguments.iter().chain(&tool.result).for_each(|at| note(Clue::Part(*at)));
                tool.call_id.iter().for_each(|id| note(Clue::CallId(id)));
            }
        }
        clues.sort_unstable();
        Self { steps, clues }
    }

    /// A tool's arguments and result belong to its own step, also where a model call carried them.
    pub(super) fn place_of(
        &self,
        by: &Observation,
        mention: &Mention,
        passage: &Passage,
    ) -> Option<usize> {
        let id = by.step_id();
        let part =
            passage.tool.as_ref().map(|it| PartRef { document: mention.document, position: it.0 });
        let call_id = passage.tool.as_ref().and_then(|it| it.1.as_deref());
        let is_own = |step: &Step| {
            step.id == id || step.aliases.contains(&id) || step.observations().contains(&by.key)
        };
        let is_its_tool = |step: &Step| {
            let Some(tool) = step.tool_use().filter(|_| part.is_some()) else { return false };
            let stored =
                if passage.kind == TextKind::Arguments { tool.arguments } else { tool.result };
            is_own(step)
                || stored == part
                || (call_id.is_some() && call_id == tool.call_id.as_deref())
        };
        let rank = |place: &usize| {
            let step = &self.steps[*place];
            let distance = match passage.kind {
                TextKind::Result => {
                    step.ended_at.unwrap_or(step.started_at).duration_since(by.started_at())
                }
                _ => step.started_at.duration_since(by.observed_at),
            };
            (!is_its_tool(step), !is_own(step), distance.abs(), *place)
        };
        let is_tied =
            |place: &usize| is_own(&self.steps[*place]) || is_its_tool(&self.steps[*place]);
        let clues = [Clue::Id(&id), Clue::Key(&by.key)].into_iter();
        let clues = clues.chain(part.map(Clue::Part)).chain(call_id.map(Clue::CallId));
        let tied = clues.flat_map(|clue| self.places(clue.fingerprint())).filter(is_tied);
        tied.min_by_key(rank).or_else(|| (0..self.steps.len()).min_by_key(rank))
    }

    fn places(&self, clue: u64) -> impl Iterator<Item = usize> {
        let first = self.clues.partition_point(|it| it.0 < clue);
        self.clues[first..].iter().take_while(move |it| it.0 == clue).map(|it| it.1)
    }
}

impl Clue<'_> {
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}
