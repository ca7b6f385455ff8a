//! A list of digests that shares its storage with every list that it resembles.
//!
//! The list is cut into runs wherever a digest's own bits say so, each run is stored as a branch,
//! and the branches are cut in the same way. The cuts follow content and not position, so appending,
//! dropping or replacing a message makes only a few new branches, whatever the length. Nothing
//! refers to an earlier list, so there is no chain to replay.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{Digest, DigestKey};

const SHORTEST_RUN: usize = 2;
/// One digest in this many ends a run.
const CUT_ODDS: u8 = 4;
/// Far more than any history has. Forged branches could stand for a list without end.
const MOST_BRANCHES: usize = 1 << 17;

/// At each height, leaves first, the trailing digests that no cut has sealed into a branch.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequence(Vec<Vec<Digest>>);

impl Sequence {
    /// The most children that a branch has.
    pub const LONGEST_RUN: usize = 16;

    /// Calls `keep` with the digest and bytes of every branch, whether new or not.
    pub fn build(
        leaves: Vec<Digest>,
        key: &DigestKey,
        mut keep: impl FnMut(Digest, &[u8]),
    ) -> Self {
        let mut unsealed = Vec::new();
        let mut level = leaves;
        let mut bytes = Vec::new();
        while !level.is_empty() {
            let mut branches = Vec::new();
            let mut rest = level.as_slice();
            while let Some((run, after)) = first_run(rest) {
                bytes.clear();
                bytes.extend(run.iter().flat_map(|digest| digest.0));
                let branch = key.digest([&bytes]);
                keep(branch, &bytes);
                branches.push(branch);
                rest = after;
            }
            unsealed.push(rest.to_vec());
            level = branches;
        }
        Self(unsealed)
    }

    /// Gives what [`Self::build`] would with one more leaf. Calls `keep` with each new branch.
    pub fn push(&mut self, leaf: Digest, key: &DigestKey, mut keep: impl FnMut(Digest, &[u8])) {
        let mut carried = leaf;
        for unsealed in &mut self.0 {
            unsealed.push(carried);
            if first_run(unsealed).is_none() {
                return;
            }
            let bytes: Vec<u8> = unsealed.drain(..).flat_map(|digest| digest.0).collect();
            carried = key.digest([&bytes]);
            keep(carried, &bytes);
        }
        self.0.push(vec![carried]);
    }

    /// The leaves and branches that all the others hang from.
    pub(crate) fn roots(&mut self) -> impl Iterator<Item = &mut Digest> {
        self.0.iter_mut().flatten()
    }

    /// The whole list. `load` gives the bytes of a branch.
    pub fn leaves<E>(
        &self,
        load: impl FnMut(Digest) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<Digest>, E> {
        self.walk(load).collect()
    }

    /// The list from either end. Only the branches that it comes to are loaded.
    pub fn walk<E>(
        &self,
        load: impl FnMut(Digest) -> Result<Vec<u8>, E>,
    ) -> impl DoubleEndedIterator<Item = Result<Digest, E>> {
        let levels = self.0.iter().enumerate().rev();
        let nodes = levels.flat_map(|(height, level)| level.iter().map(move |it| (height, *it)));
        Walk { pending: nodes.collect(), load, opened: 0 }
    }
}

struct Walk<F> {
    /// Each with its height, which is 0 for a leaf.
    pending: VecDeque<(usize, Digest)>,
    load: F,
    opened: usize,
}

impl<E, F: FnMut(Digest) -> Result<Vec<u8>, E>> Walk<F> {
    fn leaf(&mut self, is_last: bool) -> Result<Option<Digest>, E> {
        loop {
            let node = if is_last { self.pending.pop_back() } else { self.pending.pop_front() };
            let Some((height @ 1.., branch)) = node else { return Ok(node.map(|(_, leaf)| leaf)) };
            if self.opened == MOST_BRANCHES {
                return Ok(None);
            }
            self.opened += 1;
            let bytes = (self.load)(branch)?;
            let children = bytes.as_chunks().0.iter().map(|child| (height - 1, Digest(*child)));
            if is_last {
                self.pending.extend(children);
            } else {
                children.rev().for_each(|child| self.pending.push_front(child));
            }
        }
    }
}

impl<E, F: FnMut(Digest) -> Result<Vec<u8>, E>> Iterator for Walk<F> {
    type Item = Result<Digest, E>;

    fn next(&mut self) -> Option<Self::Item> {
        self.leaf(false).transpose()
    }
}

impl<E, F: FnMut(Digest) -> Result<Vec<u8>, E>> DoubleEndedIterator for Walk<F> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.leaf(true).transpose()
    }
}

fn first_run(digests: &[Digest]) -> Option<(&[Digest], &[Digest])> {
    let ends_run = |&len: &usize| {
        len == Sequence::LONGEST_RUN || digests[len - 1].0[0].is_multiple_of(CUT_ODDS)
    };
    (SHORTEST_RUN..=digests.len()).find(ends_run).map(|len| digests.split_at(len))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Project;

    #[derive(Default)]
    struct Branches(HashMap<Digest, Vec<u8>>);

    impl Branches {
        fn store(&mut self, items: impl Iterator<Item = u32>) -> (Vec<Digest>, Sequence) {
            let key = DigestKey::new(b"secret", &Project::default());
            let leaves: Vec<_> = items.map(|item| key.digest([item.to_le_bytes()])).collect();
            let sequence = Sequence::build(leaves.clone(), &key, |digest, bytes| {
                self.0.insert(digest, bytes.to_vec());
            });
            (leaves, sequence)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn gives_back_its_leaves(items in prop::collection::vec(0..6_u32, 0..300)) {
            let mut branches = Branches::default();
            let (leaves, sequence) = branches.store(items.into_iter());
            let load = |branch| branches.0.get(&branch).cloned().ok_or(());
            prop_assert!(sequence.walk(load).rev().flatten().eq(leaves.iter().rev().copied()));
            prop_assert_eq!(sequence.leaves(load), Ok(leaves));
        }

        #[test]
        fn grows_into_what_it_would_be_built_as(items in prop::collection::vec(any::<u32>(), 0..300)) {
            let (leaves, built) = Branches::default().store(items.into_iter());
            let (key, mut grown) = (DigestKey::new(b"secret", &Project::default()), Sequence::default());
            leaves.into_iter().for_each(|leaf| grown.push(leaf, &key, |_, _| {}));
            prop_assert_eq!(grown, built);
        }
    }

    #[test]
    fn a_branch_that_holds_itself_comes_to_an_end() {
        let branch = Digest([7; Digest::LEN]);
        let mut levels = vec![Vec::new(); 40];
        levels.push(vec![branch]);
        let leaves = Sequence(levels).leaves(|_| Ok::<_, ()>(branch.0.repeat(2))).unwrap();
        assert!(leaves.len() <= 2 * MOST_BRANCHES);
    }

    #[test]
    fn an_edit_anywhere_in_a_long_list_adds_few_branches() {
        let mut branches = Branches::default();
        branches.store(0..10_000);
        let edits: [Vec<u32>; 3] = [
            (0..10_002).collect(),
            (2..10_000).collect(),
            (0..10_000).filter(|&item| item != 5_000).collect(),
        ];
        for edited in edits {
            let before = branches.0.len();
            let (_, sequence) = branches.store(edited.into_iter());
            assert!(branches.0.len() - before < 20);
            assert!(sequence.0.concat().len() < 60);
        }
    }
}
