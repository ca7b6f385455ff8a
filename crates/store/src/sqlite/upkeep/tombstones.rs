use rusqlite::{Connection, Row, params};
use wakeline_model::{Mark, Observation};

use crate::sqlite::codec;
use crate::sqlite::queries::Queries;
use crate::{Remains, Result, Tombstone};

/// Those that no tombstone covers.
pub(in crate::sqlite) fn unburied<'a>(
    connection: &Connection,
    observations: &'a [Observation],
) -> Result<Vec<&'a Observation>> {
    let all = Vec::from_iter(observations);
    if after(connection, None, 1)?.is_empty() {
        return Ok(all);
    }
    Remains::keep_unburied(all, |it| Remains::of(it), |marks| among(connection, marks))
}

pub(super) fn insert(connection: &Connection, tombstones: &[Tombstone]) -> Result<()> {
    // `max` is NULL if either is.
    let sql = "INSERT INTO tombstones VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET until = max(until, ?2)";
    let mut insert = connection.prepare_cached(sql)?;
    for Tombstone { mark, until } in tombstones {
        insert.execute(params![mark.0, until.map(codec::nanos)])?;
    }
    Ok(())
}

pub(super) fn among(connection: &Connection, marks: &[Mark]) -> Result<Vec<Tombstone>> {
    let sql = "SELECT * FROM tombstones WHERE mark IN (SELECT value FROM json_each(?))";
    Queries(connection).rows(sql, [serde_json::to_string(marks)?], tombstone)
}

pub(super) fn after(
    connection: &Connection,
    mark: Option<Mark>,
    most: usize,
) -> Result<Vec<Tombstone>> {
    let Some(first) = mark.map_or(Some(i64::MIN), |mark| mark.0.checked_add(1)) else {
        return Ok(Vec::new());
    };
    let sql = "SELECT * FROM tombstones WHERE mark >= ? ORDER BY mark LIMIT ?";
    Queries(connection).rows(sql, [first, codec::limit(Some(most))], tombstone)
}

fn tombstone(row: &Row<'_>) -> Result<Tombstone> {
    let (mark, until): (_, Option<_>) = row.try_into()?;
    Ok(Tombstone { mark: Mark(mark), until: until.map(codec::time) })
}
