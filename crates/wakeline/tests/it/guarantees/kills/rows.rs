//! What a store holds, read without Wakeline, which would go on with what was cut short.

use std::collections::BTreeSet;

use super::connect;
use crate::support::User;

const STORED: &str = "
    SELECT 'observation ' || key || ' ' || revision FROM observations
    UNION ALL SELECT 'content ' || hex(digest) FROM content";

const DERIVED: &str = "
    SELECT 'steps ' || count(*) FROM steps
    UNION ALL SELECT 'step ' || id || ' ' || hex(body) FROM steps
    UNION ALL SELECT 'session ' || body FROM sessions WHERE body IS NOT NULL";

pub(super) struct Rows {
    stored: BTreeSet<String>,
    derived: BTreeSet<String>,
}

impl Rows {
    pub(super) fn of(me: &User) -> Self {
        let store = connect(me);
        let select = |sql: &str| -> BTreeSet<String> {
            let mut statement = store.prepare(sql).unwrap();
            statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
        };
        Self { stored: select(STORED), derived: select(DERIVED) }
    }

    /// It has all that both have, and nothing that neither has.
    #[track_caller]
    pub(super) fn assert_between(&self, before: &Self, whole: &Self) {
        assert_none("lost", (&before.stored & &whole.stored).difference(&self.stored));
        assert_none("extra", self.stored.difference(&(&before.stored | &whole.stored)));
    }

    #[track_caller]
    pub(super) fn assert_same(&self, whole: &Self) {
        self.assert_between(whole, whole);
        assert_none("different", self.derived.symmetric_difference(&whole.derived));
    }
}

#[track_caller]
fn assert_none<'a>(fault: &str, rows: impl Iterator<Item = &'a String>) {
    let first = Vec::from_iter(rows.take(5));
    assert!(first.is_empty(), "{fault}: {first:#?}");
}
