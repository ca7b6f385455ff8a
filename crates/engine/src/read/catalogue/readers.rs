//! Open readers, kept for the next question.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::Home;
use crate::config::Settings;
use crate::home::FileIdentity;
use crate::read::Reader;

const MOST_IDLE: usize = 4;

pub(super) struct Readers {
    pub(super) home: Home,
    pub(super) settings: Settings,
    idle: Mutex<Vec<(Reader, Option<FileIdentity>)>>,
}

/// Goes back when it is dropped.
pub(super) struct Loan<'a> {
    reader: Option<Reader>,
    /// Of the store's file, which a user may delete or replace.
    pub(super) file: Option<FileIdentity>,
    lender: &'a Readers,
}

impl Readers {
    pub(super) fn new(home: Home, settings: Settings) -> Self {
        Self { home, settings, idle: Mutex::default() }
    }

    pub(super) fn lend(&self) -> Result<Loan<'_>> {
        let idle = self.idle.lock().pop();
        let (mut reader, file) = match idle {
            Some((reader, file)) if file == self.home.store_identity() => (reader, file),
            _ => {
                let reader = Reader::as_stored(&self.home, &self.settings)?;
                (reader, self.home.store_identity())
            }
        };
        reader.now = Timestamp::now();
        Ok(Loan { reader: Some(reader), file, lender: self })
    }

    /// Finishes first what writers have left undone.
    pub(super) fn lend_settled(&self) -> Result<Loan<'_>> {
        let mut reader = self.lend()?;
        reader.settle(&self.home).map(|()| reader)
    }
}

impl Deref for Loan<'_> {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        self.reader.as_ref().expect("it is only taken on drop")
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Reader {
        self.reader.as_mut().expect("it is only taken on drop")
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut idle = self.lender.idle.lock();
        if idle.len() < MOST_IDLE {
            idle.extend(self.reader.take().map(|reader| (reader, self.file)));
        }
    }
}
