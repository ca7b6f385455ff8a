//! Reads one file. What is hashed is what is stored, whatever happens to the file meanwhile.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::fd::BorrowedFd;

use rustix::fs::{FileType, Mode, OFlags, fstat, openat};

use crate::scan::{Miss, Stamp, describe};
use crate::vault::Intake;
use crate::{Entry, ObjectId, Result, Skipped};

/// A file that changes under each of these readings is kept as the last one saw it.
const READINGS: usize = 3;
const LARGEST_IN_MEMORY: u64 = 1 << 20;
const BUFFER_BYTES: usize = 128 << 10;

pub(crate) struct FileReader<'a> {
    pub(crate) file_bytes: u64,
    /// Without one, files are only hashed.
    pub(crate) intake: Option<&'a Intake<'a>>,
}

pub(crate) struct Reading {
    pub(crate) entry: Entry,
    pub(super) stamp: Stamp,
    /// Set if a regular file bore that stamp from start to end.
    pub(super) steady: Option<ObjectId>,
}

impl FileReader<'_> {
    pub(crate) fn read(&self, folder: BorrowedFd<'_>, name: &[u8]) -> Result<Reading, Miss> {
        let mut readings = 0;
        loop {
            let stamp = Stamp::at(folder, name)?;
            if stamp.kind() != FileType::RegularFile {
                return Ok(Reading { entry: describe(folder, name, &stamp)?, stamp, steady: None });
            }
            let reading = self.read_regular(folder, name)?;
            readings += 1;
            if reading.steady.is_some() || readings == READINGS || stamp.size > self.file_bytes {
                return Ok(reading);
            }
        }
    }

    pub(super) fn entry(&self, stamp: &Stamp, content: ObjectId, size: u64) -> Entry {
        if stamp.size > self.file_bytes {
            Entry::Skipped(Skipped::Oversized { hash: content, size })
        } else {
            Entry::File { content, size, mode: stamp.permissions() }
        }
    }

    fn read_regular(&self, folder: BorrowedFd<'_>, name: &[u8]) -> Result<Reading, Miss> {
        // Something else may have taken its place this instant.
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file = File::from(openat(folder, name, flags, Mode::empty())?);
        let stamp = Stamp::from(fstat(&file)?);
        if stamp.kind() != FileType::RegularFile {
            return Err(Miss::Unreadable);
        }
        let intake = self.intake.filter(|_| stamp.size <= self.file_bytes);
        let source = (&file).take(stamp.size);
        let (content, size) = match intake {
            Some(intake) if stamp.size <= LARGEST_IN_MEMORY => swallow(source, stamp.size, intake)?,
            _ => stream(source, intake)?,
        };
        let is_steady = size == stamp.size && Stamp::from(fstat(&file)?) == stamp;
        let entry = self.entry(&stamp, content, size);
        Ok(Reading { entry, stamp, steady: is_steady.then_some(content) })
    }
}

fn swallow(mut source: impl Read, size: u64, intake: &Intake) -> Result<(ObjectId, u64), Miss> {
    let mut bytes = Vec::with_capacity(size as usize);
    source.read_to_end(&mut bytes)?;
    let content = ObjectId::of(&bytes);
    intake.add(content, &bytes)?;
    Ok((content, bytes.len() as u64))
}

fn stream(source: impl Read, intake: Option<&Intake>) -> Result<(ObjectId, u64), Miss> {
    let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
    let mut spool = intake.map(Intake::spool).transpose()?;
    let mut hasher = blake3::Hasher::new();
    while let piece @ [_, ..] = source.fill_buf()? {
        hasher.update(piece);
        spool.iter_mut().try_for_each(|spool| spool.write(piece))?;
        let length = piece.len();
        source.consume(length);
    }
    let content = hasher.finalize().into();
    spool.map(|spool| spool.finish(content)).transpose()?;
    Ok((content, hasher.count()))
}
