//! Reads opencode's SQLite database, each session in the form of `opencode export`.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};
use wakeline_decode::logs::{AnyLog, Record};
use wakeline_decode::mend_utf8;

use super::bookmark::Bookmark;
use super::files::LogFile;
use super::outbox::Outbox;
use super::{Kind, Notice};

const MAGIC: &[u8; 16] = b"SQLite format 3\0";

/// Originals come before their forks, and parents before their sub-agents.
const CHANGED_SESSIONS: &str = "
    SELECT id, changed_at, json_object(
        'id', id, 'parentID', parent_id, 'directory', directory, 'title', title,
        'time', json_object('created', time_created))
    FROM session JOIN (
        SELECT session_id, max(time_updated) AS changed_at FROM (
            SELECT id AS session_id, time_updated FROM session
            UNION ALL SELECT session_id, time_updated FROM message
            UNION ALL SELECT session_id, time_updated FROM part)
        WHERE time_updated >= ? GROUP BY session_id) ON id = session_id
    ORDER BY time_created, id";
const MESSAGES: &str =
    "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id";
const PARTS: &str = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id";

/// A row is given its time before it is committed, and several processes write.
const OVERLAP_MS: i64 = 10_000;

pub(super) fn is_one(file: &LogFile) -> bool {
    let mut start = [0; MAGIC.len()];
    !file.is_pipe()
        && file.open().and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *MAGIC
}

pub(super) fn read(file: &LogFile, bookmark: &Bookmark, outbox: &mut Outbox) -> Result<Kind> {
    let database = Connection::open_with_flags(&file.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    if !database.table_exists(None, "part")? || !database.table_exists(None, "session")? {
        if file.is_named {
            bail!("it is a database, but not opencode's");
        }
        return Ok(Kind::Other);
    }
    let mut sessions = database.prepare(CHANGED_SESSIONS)?;
    let mut sessions = sessions.query([bookmark.changed_at.saturating_sub(OVERLAP_MS)])?;
    let (mut log, mut changed_at) = (AnyLog::new(file.origin()), bookmark.changed_at);
    while let Some(row) = sessions.next()? {
        let (id, info): (String, String) = (row.get(0)?, row.get(2)?);
        let messages = messages(&Rows { database: &database, file }, &id, outbox)?;
        let text = format!(r#"{{"info":{info},"messages":[{messages}]}}"#);
        outbox.add(file, text.len(), |out| log.read(Record { line: 1, text: &text }, out));
        changed_at = changed_at.max(row.get(1)?);
        if outbox.is_full() {
            outbox.send();
            ensure!(!outbox.is_closed(), "the import was stopped");
        }
    }
    outbox.mark(file, &Bookmark { stamp: Some(file.stamp), changed_at, ..Bookmark::default() });
    Ok(Kind::Log("opencode"))
}

fn messages(rows: &Rows<'_>, session: &str, outbox: &mut Outbox) -> Result<String> {
    let mut messages = Vec::new();
    for (id, info) in rows.of(MESSAGES, session, outbox)? {
        let parts: Vec<_> = rows.of(PARTS, &id, outbox)?.into_iter().map(|(_, it)| it).collect();
        messages.push(format!(r#"{{"info":{info},"parts":[{}]}}"#, parts.join(",")));
    }
    Ok(messages.join(","))
}

struct Rows<'a> {
    database: &'a Connection,
    file: &'a LogFile,
}

impl Rows<'_> {
    /// The id and the JSON of each. One that holds none is reported and left out.
    fn of(&self, query: &str, owner: &str, outbox: &mut Outbox) -> Result<Vec<(String, String)>> {
        let mut query = self.database.prepare_cached(query)?;
        let mut found = Vec::new();
        for row in query.query_map([owner], |row| <(String, Vec<u8>)>::try_from(row))? {
            let (id, data) = row?;
            let json = mend_utf8(&data).into_owned();
            let parsed = Record { line: 1, text: &json }.parse::<serde::de::IgnoredAny>();
            match parsed.map_err(|bad| anyhow::anyhow!(bad.cause)).context(format!("row {id}")) {
                Ok(_) => found.push((id, json)),
                Err(error) => outbox.tell(Notice::Failed(self.file.path.clone(), error)),
            }
        }
        Ok(found)
    }
}
