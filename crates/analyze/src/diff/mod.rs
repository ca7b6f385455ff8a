//! Aligns the model and tool steps of two sessions, A and B.
//!
//! Each `thread` is given a partner in the other session. Their `rounds` are then matched in
//! order, and the steps of two rounds are compared by their `prints`. All that comes in two is an
//! array, with A's first.

mod lines;
mod matching;
mod prints;
mod rounds;
#[cfg(test)]
mod tests;
mod threads;

use std::collections::HashMap;

use wakeline_model::{Step, ThreadKind};

pub use self::lines::{Line, compare_lines};
use self::matching::Match;
pub use self::prints::{Aspect, Print, Prints};
use self::threads::Thread;

/// One of the two sessions.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// In order of start.
    pub steps: &'a [Step],
    /// One for each step.
    pub prints: &'a [Prints],
}

/// A step and its counterpart, or a step that has none.
#[derive(Debug, PartialEq, Eq)]
pub struct Pair {
    /// Indices into the sessions' steps.
    pub steps: Match,
    pub thread: ThreadKind,
    /// How many threads it is nested in.
    pub depth: usize,
    pub changes: Vec<Aspect>,
    /// What too little was kept of to tell.
    pub unknown: Vec<Aspect>,
}

/// A pair's position among all: that of the pair which its thread follows, and then its own.
type Position = Vec<(usize, usize)>;

/// Each thread comes whole, after the step that started it. Marks are made of the very bytes, so
/// only if the sessions `share_folder` do marks that differ show a change.
pub fn align(sides: [Side<'_>; 2], share_folder: bool) -> Vec<Pair> {
    let comparable = prints::comparable(sides.map(|side| side.prints));
    let sides = [0, 1].map(|at| Side { prints: &comparable[at], ..sides[at] });
    let mut positions: [HashMap<usize, Position>; 2] = Default::default();
    let mut pairs = Vec::new();
    for (rank, threads) in threads::partners(sides).iter().enumerate() {
        let Some((side, leader)) = first_of(threads.each_ref().map(Option::as_ref)) else {
            continue;
        };
        let outer = leader.follows.and_then(|step| positions[side].get(&step));
        let outer = outer.cloned().unwrap_or_default();
        let rounds = threads.each_ref().map(|it| it.as_ref().map_or(&[][..], |it| &it.rounds));
        for (place, steps) in rounds::align(rounds).into_iter().enumerate() {
            let position = [outer.as_slice(), &[(rank, place)]].concat();
            for (positions, step) in positions.iter_mut().zip(steps) {
                positions.extend(step.map(|step| (step, position.clone())));
            }
            let pair = Pair::new(steps, leader, outer.len());
            pairs.push((position, pair.compared(sides, share_folder)));
        }
    }
    pairs.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

/// The index of the pair at which the sessions part. Side calls come and go by chance, so they
/// count only if nothing else differs.
pub fn parting(pairs: &[Pair]) -> Option<usize> {
    let counts = |pair: &Pair| pair.differs() && pair.thread != ThreadKind::Side;
    let Some(mut first) = pairs.iter().position(counts) else {
        return pairs.iter().position(Pair::differs);
    };
    // A tool ends only after the sub-agent that it started.
    while pairs[first].only_ends_differently()
        && let Some(offset) = nested_in(pairs, first).position(counts)
    {
        first += 1 + offset;
    }
    Some(first)
}

/// Where each session stands at this pair: at its own step, or else at its next, or else its last.
pub fn standing(pairs: &[Pair], index: usize) -> Match {
    let (earlier, later) = pairs.split_at(index);
    let is_around = |pair: &&Pair| {
        pair.depth <= later[0].depth && [ThreadKind::Main, later[0].thread].contains(&pair.thread)
    };
    let nearest = || later.iter().chain(earlier.iter().rev()).filter(is_around);
    [0, 1].map(|side| nearest().find_map(|pair| pair.steps[side]))
}

fn nested_in(pairs: &[Pair], index: usize) -> impl Iterator<Item = &Pair> {
    pairs[index + 1..].iter().take_while(move |pair| pair.depth > pairs[index].depth)
}

/// A's, or else B's, with its side.
fn first_of<T>(both: [Option<T>; 2]) -> Option<(usize, T)> {
    both.into_iter().enumerate().find_map(|(side, it)| Some((side, it?)))
}

impl Pair {
    fn new(steps: Match, thread: &Thread, depth: usize) -> Self {
        Self { steps, thread: thread.kind, depth, changes: Vec::new(), unknown: Vec::new() }
    }

    fn compared(self, [a, b]: [Side<'_>; 2], share_folder: bool) -> Self {
        let [Some(in_a), Some(in_b)] = self.steps else { return self };
        let (changes, unknown) = a.prints[in_a].compare(&b.prints[in_b], share_folder);
        Self { changes, unknown, ..self }
    }

    pub fn differs(&self) -> bool {
        self.steps.contains(&None) || !self.changes.is_empty()
    }

    fn only_ends_differently(&self) -> bool {
        matches!(self.changes.first(), Some(Aspect::Result | Aspect::Status))
    }
}
