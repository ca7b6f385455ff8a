use std::cmp::Ordering;

use rusqlite::Connection;

use super::node::{self, Item, Record};
use super::shadow;
use crate::{Change, RelPath, Result, TreeId, Vault};

/// One side of the comparison of one folder.
struct Side {
    /// What is yet to compare, last first.
    records: Vec<Record>,
    /// What a name that it lacks counts as.
    otherwise: Option<Item>,
}

struct Comparison {
    folder: Option<RelPath>,
    before: Side,
    after: Side,
}

impl Vault {
    /// In order of path. Reads only the nodes that differ.
    pub fn changes(&self, from: TreeId, to: TreeId) -> Result<Vec<Change>> {
        let connection = self.connection();
        let root = |tree| Side::under(Some(&Item::Part(tree)));
        let mut open = vec![Comparison { folder: None, before: root(from), after: root(to) }];
        let mut changes = Vec::new();
        while let Some(comparison) = open.last_mut() {
            let Some((name, [before, after])) = comparison.next_pair(&connection)? else {
                open.pop();
                continue;
            };
            let path = RelPath::within(comparison.folder.as_ref(), &name)?;
            let [before, after] = [before.as_ref(), after.as_ref()];
            let folder = Some(path.clone());
            open.push(Comparison {
                folder,
                before: Side::under(before),
                after: Side::under(after),
            });
            let (before, after) = (before.and_then(Item::entry), after.and_then(Item::entry));
            if before != after {
                changes.push(Change { path, before, after });
            }
        }
        Ok(changes)
    }
}

type Pair = (Vec<u8>, [Option<Item>; 2]);

impl Comparison {
    /// The next name whose records differ, with what each side has there.
    fn next_pair(&mut self, connection: &Connection) -> Result<Option<Pair>> {
        let Self { before, after, .. } = self;
        loop {
            let order = match (before.records.last(), after.records.last()) {
                (None, None) => return Ok(None),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) if old == new => {
                    before.records.pop();
                    after.records.pop();
                    continue;
                }
                (Some((old, _)), Some((new, _))) => old.cmp(new),
            };
            let opened_before = order.is_le() && before.open_part(connection)?;
            let opened_after = order.is_ge() && after.open_part(connection)?;
            if !opened_before && !opened_after {
                let (old_name, old) = before.take_if(order.is_le());
                let (new_name, new) = after.take_if(order.is_ge());
                return Ok(old_name.or(new_name).map(|name| (name, [old, new])));
            }
        }
    }
}

impl Side {
    fn under(item: Option<&Item>) -> Self {
        let content = item.and_then(Item::node).map(|node| (Vec::new(), Item::Part(node)));
        Self { records: Vec::from_iter(content), otherwise: item.and_then(shadow) }
    }

    /// If the next record is a part, puts its records in its place.
    fn open_part(&mut self, connection: &Connection) -> Result<bool> {
        let Some(&(_, Item::Part(part))) = self.records.last() else { return Ok(false) };
        self.records.pop();
        self.records.extend(node::load(connection, part)?.into_iter().rev());
        Ok(true)
    }

    fn take_if(&mut self, is_next: bool) -> (Option<Vec<u8>>, Option<Item>) {
        let (name, item) = self.records.pop_if(|_| is_next).unzip();
        (name, item.or_else(|| self.otherwise.clone()))
    }
}
