//! Reads a file of JSON from its bookmark on.
//!
//! A decoder needs all that came before, which is kept only in memory. So a new process replays
//! the records up to the bookmark, and stores nothing of them.

use std::io::{self, BufRead, Read, Seek};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use hashlink::LruCache;
use highway::{HighwayHash, HighwayHasher};
use serde::de::IgnoredAny;
use wakeline_decode::logs::{AnyLog, Format, Splitter};
use wakeline_decode::mend_utf8;

use super::bookmark::{Bookmark, Prefix};
use super::files::{LogFile, text_of, unpack};
use super::outbox::Outbox;
use super::{Kind, Notice, media};

/// A data set may be one array, and so one record.
const LONGEST_RECORD: u64 = 512 << 20;
/// A compressed file of a few kilobytes can hold a record of any length.
const LONGEST_UNPACKED_RECORD: u64 = 64 << 20;
/// How many files can grow at once without being replayed.
const FOLLOWED: usize = 32;

/// Of the files that were read last.
pub(super) struct Cursors(LruCache<PathBuf, Cursor>);

/// A place in a file, between two records.
struct Cursor {
    log: AnyLog,
    hasher: HighwayHasher,
    bytes: u64,
    lines: u64,
}

impl Default for Cursors {
    fn default() -> Self {
        Self(LruCache::new(FOLLOWED))
    }
}

pub(super) fn read(
    file: &LogFile,
    bookmark: &Bookmark,
    cursors: &mut Cursors,
    outbox: &mut Outbox,
) -> Result<Kind> {
    let stored =
        if still_begins_with(file, bookmark.read)? { bookmark.read } else { Prefix::default() };
    let kept = cursors.0.remove(&file.path).filter(|cursor| cursor.prefix() == stored);
    let mut cursor = kept.unwrap_or_else(|| Cursor::new(file));
    let has_ended_well = cursor.read_on(file, stored.bytes, outbox);
    if let Ok(false) = has_ended_well
        && (file.is_named || cursor.log.format().is_some())
    {
        outbox.tell(Notice::Unfinished(file.path.clone(), cursor.lines + 1));
    }
    let Some(format) = cursor.log.format() else {
        return if file.is_named {
            has_ended_well.and_then(|_| cursor.why_no_log())
        } else if media::is_attachment(&file.path) {
            Ok(Kind::Undecided)
        } else {
            cursor.shrug(has_ended_well)
        };
    };
    outbox.add(file, 0, |decoded| cursor.log.flush(decoded));
    let stamp = has_ended_well.is_ok().then_some(file.stamp);
    outbox.mark(file, &Bookmark { stamp, ..cursor.bookmark() });
    if has_ended_well? {
        cursors.0.insert(file.path.clone(), cursor);
    }
    Ok(Kind::Log(format.name))
}

fn still_begins_with(file: &LogFile, prefix: Prefix) -> io::Result<bool> {
    let mut hasher = HighwayHasher::default();
    if prefix.bytes > 0 {
        io::copy(&mut text_of(&file.open()?)?.take(prefix.bytes), &mut hasher)?;
    }
    Ok(hasher.finalize64() == prefix.hash)
}

impl Cursor {
    fn new(file: &LogFile) -> Self {
        Self {
            log: AnyLog::new(file.origin()),
            hasher: HighwayHasher::default(),
            bytes: 0,
            lines: 0,
        }
    }

    /// Replays up to the byte `stored`. Returns whether the file ends between two records.
    fn read_on(&mut self, file: &LogFile, stored: u64, outbox: &mut Outbox) -> Result<bool> {
        let raw = file.open()?;
        let (mut text, is_compressed) = unpack(&raw)?;
        io::copy(&mut (&mut text).take(self.bytes), &mut io::sink())?;
        let (longest, remedy) = match is_compressed {
            true => (LONGEST_UNPACKED_RECORD, "; decompress the file first"),
            false => (LONGEST_RECORD, ""),
        };
        let (mut splitter, mut buffer) = (Splitter::after(self.lines), Vec::new());
        // These run ahead of the cursor while a record has more lines to come.
        let (mut hasher, mut bytes) = (self.hasher.clone(), self.bytes);
        while !self.log.has_given_up() {
            let furthest = self.bytes + longest;
            buffer.clear();
            let length = (&mut text).take(furthest - bytes).read_until(b'\n', &mut buffer)?;
            bytes += length as u64;
            ensure!(
                bytes < furthest,
                "the record on line {} is longer than {} MiB{remedy}",
                self.lines + 1,
                longest >> 20
            );
            if length == 0 {
                break;
            }
            hasher.append(&buffer);
            let (line, log) = (mend_utf8(&buffer), &mut self.log);
            let is_between_records = if bytes <= stored {
                splitter.push(&line, &mut |record| log.replay(record))
            } else {
                outbox.add(file, length, |out| splitter.push(&line, &mut |it| log.read(it, out)))
            };
            if is_between_records {
                (self.hasher, self.bytes, self.lines) = (hasher.clone(), bytes, splitter.lines());
            }
            // The rest of a line that is being written must not be taken for a line of its own.
            if !buffer.ends_with(b"\n") {
                break;
            }
            if outbox.is_full() && self.log.format().is_some() {
                outbox.mark(file, &self.bookmark());
                outbox.send_within_file((&raw).stream_position().unwrap_or(0));
                ensure!(!outbox.is_closed(), "the import was stopped");
            }
        }
        Ok(bytes == self.bytes)
    }

    fn why_no_log(&self) -> Result<Kind> {
        let Some(first) = self.log.first_unknown() else { return Ok(Kind::Undecided) };
        first.parse::<IgnoredAny>()?;
        bail!("it is in none of the known formats: {}", Vec::from_iter(Format::names()).join(", "))
    }

    /// Any file can be in a folder, but one that cannot even be opened may be a log.
    fn shrug(&self, ending: Result<bool>) -> Result<Kind> {
        if self.log.first_unknown().is_some() {
            Ok(Kind::Other)
        } else {
            ending.map(|_| Kind::Undecided)
        }
    }

    fn prefix(&self) -> Prefix {
        Prefix { bytes: self.bytes, lines: self.lines, hash: self.hasher.clone().finalize64() }
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark { read: self.prefix(), ..Bookmark::default() }
    }
}
