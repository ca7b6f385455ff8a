//! Works out what became of each piece between two contexts.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::rc::Rc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{ChangeKind, Piece};

/// A change, by the piece's index in the earlier context and in the later one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Edit {
    pub(super) kind: ChangeKind,
    pub(super) from: Option<usize>,
    pub(super) to: Option<usize>,
    /// Orders the edits as a reader meets them.
    hunk: usize,
}

/// A piece that is not accounted for yet.
#[derive(Clone, Copy)]
struct Loose<'a> {
    index: usize,
    /// Counts the stretches that differ.
    hunk: usize,
    piece: &'a Piece,
}

#[derive(Default)]
struct Alignment<'a> {
    gone: Vec<Loose<'a>>,
    come: Vec<Loose<'a>>,
    edits: Vec<Edit>,
}

/// `shared` is how many pieces both begin with.
pub(super) fn align(old: &[Rc<Piece>], new: &[Rc<Piece>], shared: usize) -> Vec<Edit> {
    let mut alignment = Alignment::of(old, new, shared);
    alignment.pair(ChangeKind::Reordered, |it| Some(it.piece.identity));
    alignment.pair(ChangeKind::Reassigned, |it| it.piece.wording);
    alignment.pair(ChangeKind::Rewritten, |it| Some((it.hunk, it.piece.slot())));
    let mut edits = alignment.finish();
    edits.extend(partners_in_swaps(&edits, old, new));
    edits.sort_by_key(|edit| (edit.hunk, edit.kind == ChangeKind::Added, edit.from, edit.to));
    edits
}

impl<'a> Alignment<'a> {
    fn of(old: &'a [Rc<Piece>], new: &'a [Rc<Piece>], shared: usize) -> Self {
        let identities =
            |pieces: &[Rc<Piece>]| Vec::from_iter(pieces[shared..].iter().map(|it| it.identity));
        let (mut alignment, mut hunk) = (Self::default(), 0);
        for operation in capture_diff_slices(Algorithm::Myers, &identities(old), &identities(new)) {
            let (tag, gone, come) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                hunk += 1;
                continue;
            }
            let loose = |pieces: &'a [Rc<Piece>], offset: usize| Loose {
                index: shared + offset,
                hunk,
                piece: &pieces[shared + offset],
            };
            alignment.gone.extend(gone.map(|offset| loose(old, offset)));
            alignment.come.extend(come.map(|offset| loose(new, offset)));
        }
        alignment
    }

    /// Pairs, in order, those that have gone with those that have come and have the same key.
    fn pair<K: Hash + Eq>(&mut self, kind: ChangeKind, key: impl Fn(&Loose<'a>) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (place, key) in self.gone.iter().enumerate().filter_map(|(at, it)| Some((at, key(it)?)))
        {
            waiting.entry(key).or_default().push_back(place);
        }
        let mut gone: Vec<_> = self.gone.drain(..).map(Some).collect();
        self.come.retain(|new| {
            let old = key(new).and_then(|key| gone[waiting.get_mut(&key)?.pop_front()?].take());
            let edit = |old: Loose<'_>| {
                let (from, to) = (Some(old.index), Some(new.index));
                Edit { kind, from, to, hunk: old.hunk.min(new.hunk) }
            };
            self.edits.extend(old.map(edit));
            old.is_none()
        });
        self.gone.extend(gone.into_iter().flatten());
    }

    fn finish(mut self) -> Vec<Edit> {
        let edit = |kind, from, to, hunk| Edit { kind, from, to, hunk };
        let dropped = |it: &Loose<'_>| edit(ChangeKind::Dropped, Some(it.index), None, it.hunk);
        let added = |it: &Loose<'_>| edit(ChangeKind::Added, None, Some(it.index), it.hunk);
        self.edits.extend(self.gone.iter().map(dropped).chain(self.come.iter().map(added)));
        self.edits
    }
}

/// When two neighbours change places, the shortest account has only one of them move.
fn partners_in_swaps(edits: &[Edit], old: &[Rc<Piece>], new: &[Rc<Piece>]) -> Vec<Edit> {
    let told: HashSet<usize> = edits.iter().filter_map(|edit| edit.from).collect();
    let partner = |edit: &Edit| {
        let (from, to) = (edit.to?, edit.from?);
        let is_swap = from.abs_diff(to) == 1 && old.get(from)?.identity == new.get(to)?.identity;
        (is_swap && !told.contains(&from)).then_some(Edit {
            from: Some(from),
            to: Some(to),
            ..*edit
        })
    };
    edits.iter().filter(|edit| edit.kind == ChangeKind::Reordered).filter_map(partner).collect()
}
