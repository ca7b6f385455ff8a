//! Decides what a collection keeps.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;

use super::pins::Pin;
use crate::tree::{self, Item};
use crate::{Entry, Error, ObjectId, Result, TreeId};

/// About what a row and its place in the index take, beside its data.
const ROW_BYTES: u64 = 90;

/// Checkpoints that stay or go together: a series, or one that was made by hand.
#[derive(Default)]
pub(super) struct Group {
    pub(super) ids: Vec<String>,
    trees: Vec<TreeId>,
    bytes: u64,
    /// Lower is newer.
    age: usize,
    is_series: bool,
}

pub(super) struct Marks<'a> {
    connection: &'a Connection,
    /// With the bytes that each takes.
    pub(super) unmarked: HashMap<ObjectId, u64>,
    /// Those that may go, dearest first.
    optional: Vec<Group>,
    pub(super) marked_bytes: u64,
    pub(super) total_bytes: u64,
}

impl<'a> Marks<'a> {
    /// Marks what must stay: what is pinned, the newest series and the newest checkpoint.
    pub(super) fn of_essentials(connection: &'a Connection, pins: &[Pin]) -> Result<Self> {
        let (unmarked, groups) = (objects(connection)?, groups(connection)?);
        let total_bytes = unmarked.values().chain(groups.iter().map(|it| &it.bytes)).sum();
        let mut marks =
            Self { connection, unmarked, optional: Vec::new(), marked_bytes: 0, total_bytes };
        let mut pinned = HashSet::new();
        for pin in pins {
            match pin {
                Pin::Checkpoint(id) => drop(pinned.insert(id.as_str())),
                Pin::Tree(tree) => drop(marks.mark_trees(vec![*tree])?),
                Pin::Content(id) => drop(marks.mark(*id)),
            }
        }
        let newest_series = groups.iter().find(|group| group.is_series).map(|group| group.age);
        for group in groups {
            let is_newest = group.age == 0 || Some(group.age) == newest_series;
            if is_newest || group.ids.iter().any(|id| pinned.contains(id.as_str())) {
                marks.mark_group(&group)?;
            } else {
                marks.optional.push(group);
            }
        }
        Ok(marks)
    }

    /// Marks as many more groups as fit in the budget, and returns the rest.
    pub(super) fn fill(&mut self, budget: u64) -> Result<Vec<Group>> {
        let mut groups = std::mem::take(&mut self.optional);
        for (place, group) in groups.iter().enumerate() {
            let marked = self.mark_group(group)?;
            if self.marked_bytes > budget {
                self.unmarked.extend(marked);
                return Ok(groups.split_off(place));
            }
        }
        Ok(Vec::new())
    }

    fn mark_group(&mut self, group: &Group) -> Result<Vec<(ObjectId, u64)>> {
        self.marked_bytes += group.bytes;
        self.mark_trees(group.trees.clone())
    }

    /// Returns what was not marked before.
    fn mark_trees(&mut self, mut waiting: Vec<TreeId>) -> Result<Vec<(ObjectId, u64)>> {
        let mut marked = Vec::new();
        while let Some(node) = waiting.pop() {
            let Some(mark) = self.mark(node.0) else { continue };
            marked.push(mark);
            let records = match tree::load(self.connection, node) {
                // One bad node must not stop the vault from ever making room.
                Err(Error::Damaged(_)) => continue,
                records => records?,
            };
            for (_, item) in records {
                waiting.extend(item.node());
                if let Item::Leaf(Entry::File { content, .. }) = item {
                    marked.extend(self.mark(content));
                }
            }
        }
        Ok(marked)
    }

    fn mark(&mut self, id: ObjectId) -> Option<(ObjectId, u64)> {
        self.unmarked.remove_entry(&id).inspect(|(_, bytes)| self.marked_bytes += bytes)
    }
}

fn objects(connection: &Connection) -> Result<HashMap<ObjectId, u64>> {
    let mut select =
        connection.prepare("SELECT id, ifnull(file_bytes, length(data)) FROM objects")?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, weigh(row.get(1)?))))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Those made by hand and then the series, each newest first.
fn groups(connection: &Connection) -> Result<Vec<Group>> {
    let mut select = connection.prepare(
        "SELECT id, series, tree, base, length(record) + length(dates)
         FROM checkpoints ORDER BY number DESC",
    )?;
    let mut groups = HashMap::new();
    for (age, row) in select.query_map([], |row| row.try_into())?.enumerate() {
        let (id, series, tree, base, bytes): (String, Option<String>, _, Option<_>, _) = row?;
        let is_series = series.is_some();
        let group = groups.entry((is_series, series.unwrap_or_else(|| id.clone())));
        let group = group.or_insert_with(|| Group { age, is_series, ..Group::default() });
        group.ids.push(id);
        group.trees.extend(base.into_iter().chain([tree]).map(TreeId));
        group.bytes += weigh(bytes);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (group.is_series, group.age));
    Ok(groups)
}

fn weigh(data_bytes: i64) -> u64 {
    data_bytes.cast_unsigned() + ROW_BYTES
}
