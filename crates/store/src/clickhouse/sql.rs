//! Statements, put together from pieces. Every value is bound, so no recorded or typed text is
//! ever SQL.

use std::collections::BTreeSet;

use serde::ser::{Serialize, SerializeTuple, Serializer};

use super::rows::Table;

/// How many values one `IN` takes. On a cluster a deletion goes through ZooKeeper, which takes up
/// to a megabyte.
pub(super) const LARGEST_SET: usize = 16_384;
/// In bytes, but for its last value. A sender chooses how long a name is.
const LONGEST_SET: usize = 512 << 10;

/// A piece of SQL, and a value for each `?` in it.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::clickhouse::sql::Sql::new($text, vec![$($value.into()),*])
    };
}
pub(super) use sql;

#[derive(Clone)]
pub(super) struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Value>,
}

#[derive(Clone)]
pub(super) enum Value {
    Integer(i64),
    Text(String),
    /// For `IN`. It must not be empty.
    Set(Vec<Value>),
}

/// The current rows of a table.
pub(super) fn live<T: Table>() -> Sql {
    live_columns::<T>("?fields")
}

pub(super) fn live_columns<T: Table>(columns: &str) -> Sql {
    sql!(format!("SELECT {columns} FROM {} FINAL WHERE is_gone = 0", T::TABLE))
}

/// In a form that the table's key can serve.
pub(super) fn starts_with(column: &str, prefix: &str) -> Sql {
    sql!(format!("{column} >= ? AND {column} < ?"), prefix, format!("{prefix}{}", char::MAX))
}

impl Sql {
    pub(super) fn new(text: impl Into<String>, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    pub(super) fn then(mut self, more: impl Into<Self>) -> Self {
        let more = more.into();
        self.text.extend([" ", &more.text]);
        self.values.extend(more.values);
        self
    }

    pub(super) fn and(self, condition: impl Into<Self>) -> Self {
        self.then("AND (").then(condition).then(")")
    }

    pub(super) fn and_all(self, conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(self, Self::and)
    }

    /// Holds where `column` is among the results of this query, on whichever shard they are.
    pub(super) fn holding(self, column: &str) -> Self {
        sql!(format!("{column} GLOBAL IN (")).then(self).then(")")
    }

    pub(super) fn limit(self, most: Option<usize>) -> Self {
        match most.and_then(|most| i64::try_from(most).ok()) {
            Some(most) => self.then(sql!("LIMIT ?", most)),
            None => self,
        }
    }
}

impl From<&str> for Sql {
    fn from(text: &str) -> Self {
        sql!(text)
    }
}

impl Value {
    pub(super) fn set(members: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::Set(members.into_iter().map(Into::into).collect())
    }

    /// Each distinct member, in sets that a statement can take.
    pub(super) fn sets(
        members: impl IntoIterator<Item: Into<Self> + Ord>,
    ) -> impl Iterator<Item = Self> {
        let mut members = BTreeSet::from_iter(members).into_iter().map(Into::into);
        std::iter::from_fn(move || {
            let (mut set, mut bytes) = (Vec::new(), 0);
            while set.len() < LARGEST_SET
                && bytes < LONGEST_SET
                && let Some(member) = members.next()
            {
                bytes += Self::bytes(&member);
                set.push(member);
            }
            (!set.is_empty()).then_some(Self::Set(set))
        })
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Integer(integer) => size_of_val(integer),
            Self::Text(text) => text.len(),
            Self::Set(members) => members.iter().map(Self::bytes).sum(),
        }
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(integer) => serializer.serialize_i64(*integer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Set(members) => {
                let mut tuple = serializer.serialize_tuple(members.len())?;
                members.iter().try_for_each(|member| tuple.serialize_element(member))?;
                tuple.end()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(sets: impl Iterator<Item = Value>) -> Vec<usize> {
        sets.map(|set| if let Value::Set(members) = set { members.len() } else { 0 }).collect()
    }

    #[test]
    fn sets_are_bounded_in_members_and_in_bytes() {
        assert_eq!(sizes(Value::sets(0..0)), [0; 0]);
        assert_eq!(sizes(Value::sets([7, 7, 8])), [2]);
        assert_eq!(sizes(Value::sets(0..=LARGEST_SET as i64)), [LARGEST_SET, 1]);
        assert_eq!(
            sizes(Value::sets(["a", "b", "c"].map(|it| it.repeat(LONGEST_SET / 2)))),
            [2, 1]
        );
    }
}
