//! Sorts a session's steps into threads, and finds each one's partner in the other session.

use std::collections::{HashMap, HashSet};

use hashlink::LinkedHashMap;
use wakeline_model::{Step, StepId, StepKind, ThreadKind};

use super::rounds::{self, Round};
use super::{Aspect, Side, matching};
use crate::ancestry::upwards;
use crate::fingerprint::fingerprint;

pub(super) struct Thread {
    pub(super) kind: ThreadKind,
    /// The tool that started it, or else the last step of the conversation before it.
    pub(super) follows: Option<usize>,
    pub(super) rounds: Vec<Round>,
}

/// In order of start in A, and then those that only B has.
pub(super) fn partners(sides: [Side<'_>; 2]) -> Vec<[Option<Thread>; 2]> {
    // A resume, a compaction or another source may cut one conversation into more threads.
    let [in_a, in_b] = sides.map(|side| HashSet::<_>::from_iter(main_threads(side.steps)).len());
    let threads = sides.map(|side| threads(side, in_a != in_b));
    let keys =
        [0, 1].map(|at| Vec::from_iter(threads[at].iter().map(|thread| thread.keys(sides[at]))));
    let mut threads = threads.map(|threads| Vec::from_iter(threads.into_iter().map(Some)));
    let matches = matching::in_any_order([&keys[0], &keys[1]]).into_iter();
    matches.map(|at| [0, 1].map(|side| threads[side][at[side]?].take())).collect()
}

impl Thread {
    fn keys(&self, side: Side<'_>) -> [u64; 5] {
        let opening = self.rounds.first().and_then(|round| round.call);
        let [prompt, system] = [Aspect::Prompt, Aspect::SystemPrompt]
            .map(|aspect| opening.and_then(|call| side.prints[call].key(aspect)));
        let course = fingerprint(&Vec::from_iter(self.rounds.iter().map(|round| round.keys[0])));
        let evidence = [
            [prompt, system, Some(course)],
            [prompt, system, None],
            [prompt, None, None],
            [None, system, None],
            [None; 3],
        ];
        evidence.map(|evidence| fingerprint(&(self.kind as u8, evidence)))
    }
}

fn threads(side: Side<'_>, joins_main: bool) -> Vec<Thread> {
    let places: HashMap<&StepId, usize> = side.steps.iter().map(|it| &it.id).zip(0..).collect();
    let mut members = LinkedHashMap::<_, (Option<usize>, Vec<usize>)>::new();
    let (mut conversation, mut last_main) = (main_threads(side.steps).next(), None);
    for (index, step) in side.steps.iter().enumerate().filter(|(_, step)| is_compared(step)) {
        let (id, follows) = if kind(step) == ThreadKind::Main {
            // A step of no thread is in the conversation that is going on.
            conversation = thread_id(step).filter(|_| !joins_main).or(conversation);
            last_main = Some(index);
            (conversation, None)
        } else {
            (thread_id(step), tool_above(side.steps, &places, index).or(last_main))
        };
        match members.get_mut(&id) {
            Some((_, steps)) => steps.push(index),
            None => drop(members.insert(id, (follows, vec![index]))),
        }
    }
    let thread = |(follows, steps): &(Option<usize>, Vec<usize>)| Thread {
        kind: kind(&side.steps[steps[0]]),
        follows: *follows,
        rounds: rounds::of_thread(side, steps),
    };
    members.values().map(thread).collect()
}

fn tool_above(steps: &[Step], places: &HashMap<&StepId, usize>, index: usize) -> Option<usize> {
    let parent = |index: &usize| places.get(steps[*index].parent_id.as_ref()?).copied();
    upwards(parent(&index), parent).find(|it| *it < index && steps[*it].tool_use().is_some())
}

/// That of each step which is in one.
fn main_threads(steps: &[Step]) -> impl Iterator<Item = &StepId> {
    let main = steps.iter().filter(|step| is_compared(step) && kind(step) == ThreadKind::Main);
    main.filter_map(thread_id)
}

fn is_compared(step: &Step) -> bool {
    matches!(step.kind(), StepKind::Model | StepKind::Tool)
}

fn thread_id(step: &Step) -> Option<&StepId> {
    step.thread.as_ref().map(|thread| &thread.id)
}

fn kind(step: &Step) -> ThreadKind {
    step.thread.as_ref().map_or(ThreadKind::Main, |thread| thread.kind)
}
