//! What was left out of a request. A bad record can have two bytes, so not all of them are listed.

use std::ops::Deref;

const MOST_LISTED: usize = 1_000;

/// It dereferences to those that are listed, which are the first.
#[derive(Debug, PartialEq, Eq)]
pub struct Rejections<T> {
    listed: Vec<T>,
    unlisted: usize,
}

impl<T> Rejections<T> {
    pub fn total(&self) -> usize {
        self.listed.len() + self.unlisted
    }

    pub fn unlisted(&self) -> usize {
        self.unlisted
    }

    pub fn append(&mut self, later: Self) {
        later.listed.into_iter().for_each(|rejection| self.push(rejection));
        self.unlisted += later.unlisted;
    }

    pub(crate) fn push(&mut self, rejection: T) {
        if self.listed.len() < MOST_LISTED {
            self.listed.push(rejection);
        } else {
            self.unlisted += 1;
        }
    }
}

impl<T> Default for Rejections<T> {
    fn default() -> Self {
        Self { listed: Vec::new(), unlisted: 0 }
    }
}

impl<T> Deref for Rejections<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.listed
    }
}
