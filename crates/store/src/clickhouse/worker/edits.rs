//! Changes to the rows that belong to a session. They are held against what is stored only when
//! the round closes, and so in one query.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::Result;
use crate::clickhouse::database::Database;
use crate::clickhouse::rows::{InterruptionRow, SpellRow, StepRow, Table};
use crate::clickhouse::sql::{LARGEST_SET, Value, live, sql};

/// A row whose key is a session and an id.
pub(super) trait Part: Table {
    fn place(&self) -> (i64, String);

    fn tombstone(session: i64, id: String, version: i64) -> Self;

    fn adds_nothing_to(&self, stored: &Self) -> bool;
}

#[derive(Default)]
pub(super) struct Edits<P> {
    /// Sessions that keep only what is put from now on.
    cleared: BTreeSet<i64>,
    /// `None` removes the row.
    changes: HashMap<i64, BTreeMap<String, Option<P>>>,
}

impl<P: Part> Edits<P> {
    pub(super) fn put(&mut self, session: i64, id: &str, row: Option<P>) {
        self.changes.entry(session).or_default().insert(id.to_owned(), row);
    }

    pub(super) fn clear(&mut self, session: i64) {
        self.cleared.insert(session);
        self.changes.remove(&session);
    }

    pub(super) fn rows_mut(&mut self, session: i64) -> impl Iterator<Item = &mut P> {
        self.changes.get_mut(&session).into_iter().flat_map(|rows| rows.values_mut().flatten())
    }

    /// The rows to write. No session from `first_new` on has any stored.
    pub(super) fn settle(
        self,
        database: &Database,
        first_new: i64,
        version: i64,
    ) -> Result<Vec<P>> {
        let mut stored = self.stored(database, first_new)?;
        let tombstone = |(session, id)| P::tombstone(session, id, version);
        let mut rows = Vec::new();
        for (session, changes) in self.changes {
            for (id, row) in changes {
                match (row, stored.remove_entry(&(session, id))) {
                    (Some(row), Some((_, old))) if row.adds_nothing_to(&old) => {}
                    (Some(row), _) => rows.push(row),
                    (None, old) => rows.extend(old.map(|(place, _)| tombstone(place))),
                }
            }
        }
        let left_over = stored.into_keys().filter(|(session, _)| self.cleared.contains(session));
        rows.extend(left_over.map(tombstone));
        Ok(rows)
    }

    /// At least those that are changed or cleared.
    fn stored(&self, database: &Database, first_new: i64) -> Result<HashMap<(i64, String), P>> {
        let mut rows: Vec<P> =
            database.rows_with("session", self.cleared.range(..first_new).copied())?;
        let changed =
            self.changes.iter().filter(|(key, _)| **key < first_new && !self.cleared.contains(key));
        let changed =
            changed.flat_map(|(session, rows)| rows.keys().map(|id| (*session, id.as_str())));
        for places in Vec::from_iter(changed).chunks(LARGEST_SET) {
            let sessions =
                Value::set(BTreeSet::from_iter(places.iter().map(|(session, _)| *session)));
            let ids = Value::set(places.iter().map(|(_, id)| *id));
            rows.extend(database.select::<P>(live::<P>().and(sql!(
                "session IN ? AND id IN ?",
                sessions,
                ids
            )))?);
        }
        Ok(rows.into_iter().map(|row| (row.place(), row)).collect())
    }
}

macro_rules! part {
    ($row:ty, $adds_nothing:expr) => {
        impl Part for $row {
            fn place(&self) -> (i64, String) {
                (self.session, self.id.clone())
            }

            fn tombstone(session: i64, id: String, version: i64) -> Self {
                Self { session, id, version, is_gone: true, ..Self::default() }
            }

            fn adds_nothing_to(&self, stored: &Self) -> bool {
                $adds_nothing(&self.body, &stored.body)
            }
        }
    };
}

part!(StepRow, PartialEq::eq);
part!(InterruptionRow, PartialEq::eq);
// A spell that is put again must be weighed again, which its new version brings about.
part!(SpellRow, |_, _| false);
