//! Sorts the changes since a checkpoint into those to undo and those to leave. No I/O.

use std::collections::BTreeMap;

use wakeline_checkpoint::{Change, Entry, RelPath, Skipped};

use crate::checkpoints::{Author, Doubt};

const IGNORED: Option<Entry> = Some(Entry::Skipped(Skipped::Ignored));

#[derive(Debug, Default, PartialEq)]
pub(super) struct Sorted {
    /// What each path held before the session changed it.
    pub(super) wanted: BTreeMap<RelPath, Option<Entry>>,
    /// Other people's.
    pub(super) spared: Vec<RelPath>,
    pub(super) unsure: Vec<(RelPath, Doubt)>,
    /// Changed by the session and by others.
    pub(super) contested: Vec<RelPath>,
}

/// `changes` come in order of time, and the last of each path leaves it as it is now.
pub(super) fn sort(changes: Vec<(Change, Author)>, includes_unsure: bool) -> Sorted {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for (change, author) in changes {
        by_path.entry(change.path.clone()).or_default().push((change, author));
    }
    let mut sorted = Sorted::default();
    by_path.into_iter().for_each(|(path, life)| sorted.add(path, &life, includes_unsure));
    sorted
}

impl Sorted {
    fn add(&mut self, path: RelPath, life: &[(Change, Author)], includes_unsure: bool) {
        let is_agents = |author| match author {
            Author::Session => true,
            Author::Unsure(_) => includes_unsure,
            Author::Rollback | Author::Others => false,
        };
        let (Some((first, _)), Some((last, _))) = (life.first(), life.last()) else { return };
        let whole = Change { path, before: first.before.clone(), after: last.after.clone() };
        let agents_first = life.iter().find(|(_, author)| is_agents(*author));
        let is_undone = agents_first.is_some_and(|(change, _)| change.before == whole.after);
        if whole.before == whole.after {
            return;
        }

        let doubt = life.iter().find_map(|(_, author)| match author {
            Author::Unsure(doubt) => Some(*doubt),
            _ => None,
        });
        if whole.is_visible() {
            self.unsure.extend(doubt.map(|doubt| (whole.path.clone(), doubt)));
        }
        if life.iter().all(|(_, author)| is_agents(*author) || *author == Author::Rollback) {
            // Nobody saw who changed it while it was ignored, and the plan leaves such a file alone.
            let was_ignored =
                whole.after.is_some() && life.iter().any(|(it, _)| it.after == IGNORED);
            self.wanted.insert(whole.path, if was_ignored { IGNORED } else { whole.before });
        } else if !whole.is_visible() {
            // Either it is ignored, or it is a folder that the plan makes if a file needs it.
        } else if agents_first.is_some() && !is_undone {
            self.contested.push(whole.path);
        } else if doubt.is_none() {
            self.spared.push(whole.path);
        }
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
        let changes = befores.zip(life).map(|(before, &(author, after))| {
            (
                Change { path: "a".parse().unwrap(), before: link(before), after: link(after) },
                author,
            )
        });
        let Sorted { wanted, spared, unsure, contested } = sort(changes.collect(), includes_unsure);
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
        let cases: [(&[(Author, u8)], &str, &str); 9] = [
            (&[(Session, 1), (Session, 2)], "undone", "undone"),
            (&[(Session, 1), (Session, 0)], "", ""),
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
