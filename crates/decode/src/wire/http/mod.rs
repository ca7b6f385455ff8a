//! Puts model calls together from a copy of the plaintext that a client writes and reads.
//!
//! The copy may begin late and have gaps. What cannot be known is marked or counted, never guessed.

mod calls;
mod connection;
mod http1;
mod http2;
mod url;

use std::ops::{Index, IndexMut};

pub use connection::Connection;

/// The most bytes in the head of a request or a response.
const MAX_HEAD: usize = 64 << 10;

/// As the client sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Sent,
    Received,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closer {
    Client,
    Server,
}

/// The bytes break the protocol's rules, or a bound.
struct Unreadable;

#[derive(Default)]
struct Both<T> {
    sent: T,
    received: T,
}

impl<T> Index<Direction> for Both<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        match direction {
            Direction::Sent => &self.sent,
            Direction::Received => &self.received,
        }
    }
}

impl<T> IndexMut<Direction> for Both<T> {
    fn index_mut(&mut self, direction: Direction) -> &mut T {
        match direction {
            Direction::Sent => &mut self.sent,
            Direction::Received => &mut self.received,
        }
    }
}

fn take_up_to<'a>(input: &mut &'a [u8], most: usize) -> &'a [u8] {
    let (taken, rest) = input.split_at(most.min(input.len()));
    *input = rest;
    taken
}
