//! Sorts the changes since a checkpoint into those to undo and those to leave. No I/O.

use std::collections::BTreeMap;

use wakeline_checkpoint::{Change, Entry, RelPath, Skipped};

use crate::checkpoints::{Author, Doubt};

const IGNORED: Option<Entry> = Some(Entry::Skipped(Skipped::Ignored));

/// A change, with the place of the link that found it.
pub(super) struct Found {
    pub(super) place: usize,
    pub(super) change: Change,
    pub(super) author: Author,
}

#[derive(Debug, Default)]
pub(super) struct Sorted {
    /// What each path held before the session changed it.
    pub(super) wanted: BTreeMap<RelPath, Option<Entry>>,
    /// Other people's.
    pub(super) spared: Vec<RelPath>,
    pub(super) unsure: Vec<(RelPath, Doubt)>,
    /// Changed by the session and by others.
    pub(super) contested: Vec<RelPath>,
    /// Moved by the session from where nothing can be put back.
    pub(super) only_copies: Vec<RelPath>,
}

/// The changes of one path.
struct Life<'a> {
    changes: Vec<&'a Found>,
    /// From before the first of them until now.
    whole: Change,
}

/// `found` is in order of time, and the last change of each path leaves it as it is now.
pub(super) fn sort(found: &[Found], includes_unsure: bool) -> Sorted {
    let mut lives = BTreeMap::new();
    for next in found {
        let begin = || Life { changes: Vec::new(), whole: next.change.clone() };
        let life = lives.entry(&next.change.path).or_insert_with(begin);
        life.whole.after.clone_from(&next.change.after);
        life.changes.push(next);
    }
    let mut sorted = Sorted::default();
    lives.into_values().for_each(|life| sorted.add(&life, includes_unsure));
    sorted
}

impl Sorted {
    fn add(&mut self, life: &Life<'_>, includes_unsure: bool) {
        let is_agents = |it: &Found| match it.author {
            Author::Session => true,
            Author::Unsure(_) => includes_unsure,
            Author::Rollback | Author::Others => false,
        };
        let (changes, whole) = (life.changes.iter().copied(), &life.whole);
        let is_shown = whole.before != whole.after && whole.is_visible();
        let doubt = life.doubt().filter(|_| is_shown);
        self.unsure.extend(doubt.map(|doubt| (whole.path.clone(), doubt)));

        let is_all_ours = changes.clone().all(|it| is_agents(it) || it.author == Author::Rollback);
        let agents_first = changes.clone().find(|it| is_agents(it) && it.change.is_visible());
        if is_all_ours {
            self.wanted.insert(whole.path.clone(), life.wanted());
        } else if agents_first.is_some_and(|first| first.change.before != whole.after) {
            self.contested.push(whole.path.clone());
        } else if is_shown && doubt.is_none() {
            self.spared.push(whole.path.clone());
        }
    }
}

impl Life<'_> {
    fn doubt(&self) -> Option<Doubt> {
        self.changes.iter().find_map(|it| match it.author {
            Author::Unsure(doubt) => Some(doubt),
            _ => None,
        })
    }

    /// Nobody saw who changed a file while it was ignored, and a plan leaves such a one alone.
    fn wanted(&self) -> Option<Entry> {
        let Change { before, after, .. } = &self.whole;
        let is_back = after.is_some() && *after != IGNORED && after != before;
        let was_ignored = self.changes.iter().any(|it| it.change.after == IGNORED);
        if is_back && was_ignored { IGNORED } else { before.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNSURE: Author = Author::Unsure(Doubt::Approval);

    /// What becomes of a link that starts at `0`, and that each author in turn points elsewhere.
    fn fate(life: &[(Author, u8)], includes_unsure: bool) -> String {
        let link = |target| Some(Entry::Symlink { target: vec![target] });
        let befores = [0].into_iter().chain(life.iter().map(|(_, after)| *after));
        let found = befores.zip(life).map(|(before, &(author, after))| {
            let change =
                Change { path: "a".parse().unwrap(), before: link(before), after: link(after) };
            Found { place: 0, change, author }
        });
        let Sorted { wanted, spared, unsure, contested, .. } =
            sort(&Vec::from_iter(found), includes_unsure);
        assert!(wanted.values().all(|entry| *entry == link(0)));
        let lists = [
            ("undone", wanted.len()),
            ("spared", spared.len()),
            ("unsure", unsure.len()),
            ("contested", contested.len()),
        ];
        Vec::from_iter(lists.iter().filter(|(_, count)| *count > 0).map(|(it, _)| *it)).join(" ")
    }

    #[test]
    fn a_path_is_undone_only_if_nobody_else_has_a_share_in_it() {
        use Author::{Others, Rollback, Session};
        let cases = [
            (&[(Session, 1), (Session, 2)][..], "undone", "undone"),
            (&[(Session, 1), (Others, 0)], "", ""),
            (&[(Others, 1), (Session, 0)], "contested", "contested"),
            (&[(Others, 1)], "spared", "spared"),
            (&[(Session, 1), (Others, 2)], "contested", "contested"),
            (&[(Others, 1), (Session, 2)], "contested", "contested"),
            (&[(Others, 1), (Session, 2), (Rollback, 1)], "spared", "spared"),
            (&[(Session, 1), (Session, 2), (Rollback, 1)], "undone", "undone"),
            (&[(UNSURE, 1)], "unsure", "undone unsure"),
            (&[(Session, 1), (UNSURE, 2)], "unsure contested", "undone unsure"),
        ];
        for (life, by_default, if_asked) in cases {
            assert_eq!([fate(life, false), fate(life, true)], [by_default, if_asked], "{life:?}");
        }
    }
}
