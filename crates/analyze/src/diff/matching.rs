//! Two ways to match the items of two lists. Each item has several keys, the strictest first, and
//! what one key leaves over is tried by the next.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// An index into each list, or into only one.
pub(super) type Match = [Option<usize>; 2];

/// No two matches cross.
pub(super) fn in_order<const N: usize>(keys: [&[[u64; N]]; 2]) -> Vec<Match> {
    let mut matches = Vec::new();
    match_stretch(keys, keys.map(|keys| 0..keys.len()), 0, &mut matches);
    matches
}

/// A's items in their order, and then those that only B has.
pub(super) fn in_any_order<const N: usize>([a, b]: [&[[u64; N]]; 2]) -> Vec<Match> {
    let (mut partners, mut is_free) = (vec![None; a.len()], vec![true; b.len()]);
    for level in 0..N {
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for index in (0..b.len()).filter(|index| is_free[*index]) {
            waiting.entry(b[index][level]).or_default().push_back(index);
        }
        for (partner, keys) in partners.iter_mut().zip(a).filter(|(it, _)| it.is_none()) {
            *partner = waiting.get_mut(&keys[level]).and_then(VecDeque::pop_front);
            partner.iter().for_each(|index| is_free[*index] = false);
        }
    }
    let of_a = partners.into_iter().enumerate().map(|(index, partner)| [Some(index), partner]);
    let only_b = (0..b.len()).filter(|index| is_free[*index]).map(|index| [None, Some(index)]);
    of_a.chain(only_b).collect()
}

fn match_stretch<const N: usize>(
    keys: [&[[u64; N]]; 2],
    [mut a, mut b]: [Range<usize>; 2],
    level: usize,
    matches: &mut Vec<Match>,
) {
    if level == N || a.is_empty() || b.is_empty() {
        matches.extend(a.map(|index| [Some(index), None]));
        matches.extend(b.map(|index| [None, Some(index)]));
        return;
    }
    let keyed = |side: usize, range: &Range<usize>| {
        Vec::from_iter(range.clone().map(|index| (index, keys[side][index][level])))
    };
    for [in_a, in_b] in common([keyed(0, &a), keyed(1, &b)]) {
        match_stretch(keys, [a.start..in_a, b.start..in_b], level + 1, matches);
        matches.push([Some(in_a), Some(in_b)]);
        (a.start, b.start) = (in_a + 1, in_b + 1);
    }
    match_stretch(keys, [a, b], level + 1, matches);
}

/// The indices of a longest common subsequence. The search takes time with the square of the
/// differences, so keys that only one list has are left out of it.
fn common(lists: [Vec<(usize, u64)>; 2]) -> Vec<[usize; 2]> {
    let keys = lists.each_ref().map(|list| HashSet::<u64>::from_iter(list.iter().map(|it| it.1)));
    let is_shared = |(_, key): &(usize, u64)| keys.iter().all(|keys| keys.contains(key));
    let [(in_a, a), (in_b, b)]: [(Vec<usize>, Vec<u64>); 2] =
        lists.map(|list| list.into_iter().filter(is_shared).unzip());
    let stretches = capture_diff_slices(Algorithm::Myers, &a, &b).into_iter();
    let equal = stretches.filter(|stretch| stretch.tag() == DiffTag::Equal);
    let pairs = equal.flat_map(|stretch| stretch.old_range().zip(stretch.new_range()));
    pairs.map(|(a, b)| [in_a[a], in_b[b]]).collect()
}
