//! The way up a session's tree of steps.

use std::iter::successors;

/// A sender decides how deep its spans go, and the way up is taken from each of them.
const FURTHEST: usize = 64;

/// `start` and its nearest ancestors.
pub(crate) fn upwards<T>(
    start: Option<T>,
    parent: impl FnMut(&T) -> Option<T>,
) -> impl Iterator<Item = T> {
    successors(start, parent).take(FURTHEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_way_is_cut_short() {
        assert_eq!(upwards(Some(0), |step| Some(*step)).count(), FURTHEST);
    }
}
