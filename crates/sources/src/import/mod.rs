//! Imports log files, once or as they grow.
//!
//! One thread reads and decodes, a second redacts, and the caller's stores. How far each file has
//! been read is a bookmark, stored last: what a kill leaves half done is read again.

mod bookmark;
mod database;
mod exports;
mod files;
mod follower;
mod forks;
mod media;
mod outbox;
mod places;
mod row_ids;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::Result;
use serde::Serialize;
use wakeline_decode::logs::BadRecord;
use wakeline_engine::{Intake, Recorded};

use self::bookmark::{Bookmark, Stamp};
use self::exports::Originals;
use self::files::LogFile;
pub use self::follower::Follower;
use self::forks::Openings;
use self::outbox::{Outbox, Parcel};
pub use self::places::Place;
use self::row_ids::RowIds;
use self::text::Cursors;

/// How many parcels may wait to be stored, so that the work goes on while the disk is written.
const RECORDED_AHEAD: usize = 6;

pub struct Importer {
    intake: Intake,
    places: Vec<Place>,
    /// Each file as it was when this importer last dealt with it.
    seen: HashMap<PathBuf, Stamp>,
    cursors: Cursors,
    is_stopping: Arc<AtomicBool>,
}

/// What the user may want to hear of, as it happens.
#[derive(Debug)]
pub enum Notice {
    /// In bytes of the files that have changed.
    Progress {
        done: u64,
        total: u64,
    },
    BadRecord(PathBuf, BadRecord),
    /// The images and sounds that a record of the file names, and that could not be read.
    MissingMedia(PathBuf, Vec<String>),
    /// The file ends within the record that begins on this line.
    Unfinished(PathBuf, u64),
    /// A file or folder that could not be read, or a named file that is no log.
    Failed(PathBuf, anyhow::Error),
    /// How one of a [`Follower`]'s imports went. One that failed is tried again.
    Round(Result<Tally>),
}

/// What came of an import.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    /// That were new.
    pub model_calls: u64,
    /// That were new: calls, other steps and notes.
    pub records: u64,
    /// How many were read, by format.
    pub files: BTreeMap<&'static str, u64>,
    pub unchanged_files: u64,
    /// Those in a folder that are no logs.
    pub skipped_files: u64,
    /// Exports in ATIF of sessions that the store has from another source.
    pub skipped_sessions: u64,
    pub failed_files: u64,
    pub bad_lines: u64,
}

impl Importer {
    pub fn new(intake: Intake, places: Vec<Place>) -> Self {
        let (seen, cursors, is_stopping) = Default::default();
        Self { intake, places, seen, cursors, is_stopping }
    }

    /// Imports all that is new. It fails only if the store does.
    pub fn import(&mut self, listener: &mut dyn FnMut(Notice)) -> Result<Tally> {
        let mut tally = Tally::default();
        let changed = self.changed_files(&mut tally, listener)?;
        if changed.is_empty() {
            return Ok(tally);
        }
        let total = changed.iter().map(|(file, _)| file.stamp.size).sum();
        listener(Notice::Progress { done: 0, total });
        let Self { intake, seen, cursors, is_stopping, .. } = self;
        let (intake, (sender, parcels)) = (&*intake, mpsc::sync_channel(1));
        let (recorder, recordings) = mpsc::sync_channel(RECORDED_AHEAD);
        thread::scope(|scope| {
            scope.spawn(|| read_all(changed, cursors, Outbox::new(sender)));
            scope.spawn(move || {
                let (mut row_ids, mut originals) = (RowIds::default(), Originals::default());
                parcels.into_iter().try_for_each(|mut parcel: Parcel| {
                    intake.make_room();
                    let mut reports = std::mem::take(&mut parcel.decoded.reports);
                    let copies = originals.drop_copies(&mut reports, intake);
                    let openings = Openings::of(&reports);
                    let recorded = copies.and_then(|copies| {
                        row_ids.settle(&mut reports, intake)?;
                        Ok((intake.record(Recorded::default(), reports)?, copies))
                    });
                    recorder.send((openings, recorded, parcel)).ok()
                })
            });
            let goes_on = |_: &_| !is_stopping.load(Ordering::Relaxed);
            for (openings, recorded, parcel) in recordings.into_iter().take_while(goes_on) {
                let Parcel { bookmarks, notices, finished, progress, .. } = parcel;
                let (recorded, copies) = recorded?;
                let stored = intake.store(recorded, Vec::new())?;
                openings.link_forks(intake)?;
                intake.store(Recorded::default(), bookmarks)?;
                tally.model_calls += stored.model_calls;
                tally.records += stored.observations;
                tally.skipped_sessions += copies;
                for (file, format) in finished {
                    tally.count(format);
                    seen.insert(file.path, file.stamp);
                }
                notices.into_iter().for_each(|notice| tally.tell(notice, listener));
                listener(Notice::Progress { done: progress, total });
            }
            Ok(tally)
        })
    }

    /// In the order in which to read them.
    fn changed_files(
        &mut self,
        tally: &mut Tally,
        listener: &mut dyn FnMut(Notice),
    ) -> Result<Vec<(LogFile, Bookmark)>> {
        let mut changed = Vec::new();
        for found in files::find(&self.places) {
            let file = match found {
                Ok(file) => file,
                Err((path, error)) => {
                    if self.seen.insert(path.clone(), Stamp::default()).is_none() {
                        tally.tell(Notice::Failed(path, error), listener);
                    }
                    continue;
                }
            };
            if self.seen.get(&file.path) == Some(&file.stamp) {
                continue;
            }
            let bookmark = Bookmark::load(&self.intake, &file)?;
            if bookmark.stamp == Some(file.stamp) {
                tally.unchanged_files += 1;
                self.seen.insert(file.path, file.stamp);
            } else {
                changed.push((file, bookmark));
            }
        }
        if changed.len() > 1 {
            changed.sort_by_cached_key(|(file, _)| file.age());
        }
        Ok(changed)
    }
}

/// What reading a file showed it to be.
enum Kind {
    Log(&'static str),
    Other,
    /// It is empty so far, could not be read, or is a trajectory's media.
    Undecided,
}

fn read_all(files: Vec<(LogFile, Bookmark)>, cursors: &mut Cursors, mut outbox: Outbox) {
    for (file, bookmark) in files {
        let read = if database::is_one(&file) {
            database::read(&file, &bookmark, &mut outbox)
        } else {
            text::read(&file, &bookmark, cursors, &mut outbox)
        };
        let kind = read.unwrap_or_else(|error| {
            outbox.tell(Notice::Failed(file.path.clone(), error));
            Kind::Undecided
        });
        outbox.finish(file, kind);
        if outbox.is_closed() {
            return;
        }
    }
    outbox.send();
}

impl Tally {
    fn count(&mut self, file: Kind) {
        match file {
            Kind::Log(format) => *self.files.entry(format).or_default() += 1,
            Kind::Other => self.skipped_files += 1,
            Kind::Undecided => {}
        }
    }

    fn tell(&mut self, notice: Notice, listener: &mut dyn FnMut(Notice)) {
        self.bad_lines += u64::from(matches!(notice, Notice::BadRecord(..)));
        self.failed_files += u64::from(matches!(notice, Notice::Failed(..)));
        listener(notice);
    }
}
