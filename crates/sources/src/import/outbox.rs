//! Gathers what is read into parcels, each of which is stored in one transaction.

use std::mem;
use std::sync::mpsc::SyncSender;

use wakeline_decode::logs::{Decoded, atif};

use super::bookmark::Bookmark;
use super::files::LogFile;
use super::{Kind, Notice};

/// In bytes of text. A session that two parcels share may have to be folded twice.
const PARCEL_SIZE: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Parcel {
    pub(super) decoded: Decoded,
    pub(super) bookmarks: Vec<(String, String)>,
    pub(super) notices: Vec<Notice>,
    pub(super) finished: Vec<(LogFile, Kind)>,
    /// In bytes of all files, with this parcel.
    pub(super) progress: u64,
}

pub(super) struct Outbox {
    /// `None` once nobody takes parcels any more.
    sender: Option<SyncSender<Parcel>>,
    parcel: Parcel,
    weight: usize,
    finished_bytes: u64,
}

impl Outbox {
    pub(super) fn new(sender: SyncSender<Parcel>) -> Self {
        Self { sender: Some(sender), parcel: Parcel::default(), weight: 0, finished_bytes: 0 }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.sender.is_none()
    }

    pub(super) fn is_full(&self) -> bool {
        self.weight >= PARCEL_SIZE
    }

    /// Takes what `decode` makes of `bytes` of the file.
    pub(super) fn add<T>(
        &mut self,
        file: &LogFile,
        bytes: usize,
        decode: impl FnOnce(&mut Decoded) -> T,
    ) -> T {
        let Parcel { decoded, notices, .. } = &mut self.parcel;
        let earlier = decoded.reports.len();
        let result = decode(decoded);
        let missing = atif::missing_media(&decoded.reports[earlier..]);
        if !missing.is_empty() {
            let paths = missing.into_iter().map(str::to_owned).collect();
            notices.push(Notice::MissingMedia(file.path.clone(), paths));
        }
        notices.extend(decoded.bad.drain(..).map(|bad| Notice::BadRecord(file.path.clone(), bad)));
        self.weight += bytes;
        result
    }

    pub(super) fn mark(&mut self, file: &LogFile, bookmark: &Bookmark) {
        self.parcel.bookmarks.extend(bookmark.entry(file));
    }

    pub(super) fn tell(&mut self, notice: Notice) {
        self.parcel.notices.push(notice);
    }

    pub(super) fn finish(&mut self, file: LogFile, kind: Kind) {
        self.finished_bytes += file.stamp.size;
        self.parcel.finished.push((file, kind));
        if self.is_full() {
            self.send();
        }
    }

    pub(super) fn send(&mut self) {
        self.send_within_file(0);
    }

    pub(super) fn send_within_file(&mut self, position: u64) {
        let parcel =
            Parcel { progress: self.finished_bytes + position, ..mem::take(&mut self.parcel) };
        self.weight = 0;
        self.sender = self.sender.take().filter(|sender| sender.send(parcel).is_ok());
    }
}
