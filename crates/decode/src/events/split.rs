//! Cuts a delivery into its events.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::fields::{EventError, Result};
use crate::{DecodeError, parse_json};

/// The events in one object, an array, or lines of either, each with the line that it starts on.
/// What is not JSON costs only its line.
pub fn split(text: &str) -> impl Iterator<Item = (usize, Result<Value>)> {
    let (mut counted, mut line) = (0, 1);
    Documents::of(text).flat_map(elements).map(move |event| {
        let start = event.as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        (line, parse(event))
    })
}

/// Whether the text stops in the middle of a document, whose rest may still come.
pub fn is_unfinished(text: &str) -> bool {
    let mut documents = Documents::of(text);
    while documents.next().is_some() {}
    documents.met_the_end
}

struct Documents<'a> {
    rest: &'a str,
    /// How much of the text lies beyond the furthest fault so far.
    unread: usize,
    /// How much of it lies beyond the last block that was measured.
    after_block: usize,
    met_the_end: bool,
}

impl<'a> Documents<'a> {
    fn of(text: &'a str) -> Self {
        let rest = text.trim_start_matches('\u{feff}');
        Self { rest, unread: text.len(), after_block: text.len(), met_the_end: false }
    }

    fn first_len(&mut self) -> Option<usize> {
        // Reading on to a known fault from each line before it would take quadratic time.
        let is_before_fault = self.rest.len() > self.unread;
        let text = if is_before_fault { self.rest_of_block() } else { self.rest };
        let mut documents = Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let Err(fault) = documents.next()? else { return Some(documents.byte_offset()) };
        if !is_before_fault {
            let read = text.split_inclusive('\n').take(fault.line().saturating_sub(1));
            self.unread = text.len() - read.map(str::len).sum::<usize>();
            self.met_the_end = fault.is_eof();
        }
        Some(first_block(text).len())
    }

    /// A block may hold any number of documents, and is measured once for all of them.
    fn rest_of_block(&mut self) -> &'a str {
        let rest = self.rest;
        if rest.len() <= self.after_block {
            self.after_block = rest.len() - first_block(rest).len();
        }
        &rest[..rest.len() - self.after_block]
    }
}

impl<'a> Iterator for Documents<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
        let len = self.first_len()?;
        let (document, rest) = self.rest.split_at(len);
        self.rest = rest;
        Some(document)
    }
}

/// Up to the next line that could begin another document.
fn first_block(text: &str) -> &str {
    let mut line_starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let begins_another = |at: &usize| !text[*at..].starts_with([' ', '\t', '}', ']']);
    &text[..line_starts.find(begins_another).unwrap_or(text.len())]
}

fn elements(document: &str) -> Vec<&str> {
    match serde_json::from_str::<Vec<&RawValue>>(document) {
        Ok(elements) => elements.into_iter().map(RawValue::get).collect(),
        Err(_) => vec![document],
    }
}

fn parse(event: &str) -> Result<Value> {
    parse_json(event.trim_end()).map_err(|error| match error {
        // Its lines are counted from the start of the event.
        DecodeError::InvalidJson(cause) => {
            let cause = cause.replace(" at line 1 column ", " at column ");
            EventError::InvalidJson(cause.replace(" at line ", " at the event's line "))
        }
        other => EventError::InvalidJson(other.to_string()),
    })
}
