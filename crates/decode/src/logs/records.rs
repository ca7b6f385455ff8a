//! Cuts lines into JSON records: one to a line, pretty-printed, or the elements of an array.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use crate::check_values;
use crate::text::{mend_surrogates, opens_like_json, too_deep};
use crate::values::MOST_VALUES;

#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    /// Where it begins, from 1.
    pub line: u64,
    pub text: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BadRecord {
    pub line: u64,
    pub cause: String,
}

#[derive(Default)]
pub struct Splitter {
    lines: u64,
    open: Option<Open>,
}

/// A record whose brackets have not all closed yet.
struct Open {
    line: u64,
    text: String,
    depth: i64,
}

impl Record<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, BadRecord> {
        check_values(self.text.as_bytes()).map_err(|error| self.bad(error))?;
        self.parse_unchecked()
    }

    fn parse_unchecked<T: DeserializeOwned>(&self) -> Result<T, BadRecord> {
        let mended = || mend_surrogates(&self.text.replace(is_stray_control, "\u{fffd}"));
        let parsed = serde_json::from_str(self.text).or_else(|_| serde_json::from_str(&mended()));
        parsed.map_err(|error| {
            let message = too_deep(&error).map_or_else(|| error.to_string(), |it| it.to_string());
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let kind = if error.is_data() { "an unexpected record" } else { "not valid JSON" };
            BadRecord {
                line: self.line + (error.line() as u64).saturating_sub(1),
                cause: format!("{kind}: {cause}"),
            }
        })
    }

    pub(super) fn bad(&self, cause: impl ToString) -> BadRecord {
        BadRecord { line: self.line, cause: cause.to_string() }
    }
}

impl Splitter {
    /// For a file whose first `lines` are not given.
    pub fn after(lines: u64) -> Self {
        Self { lines, open: None }
    }

    /// Takes the next line with its ending, and gives `found` each record that it completes.
    ///
    /// Returns whether all lines so far are accounted for. A last line with no ending is only if
    /// it is whole, as its writer may be in the middle of it.
    pub fn push(&mut self, line: &str, found: &mut dyn FnMut(Record<'_>)) -> bool {
        let (number, has_ended) = (self.lines + 1, line.ends_with('\n'));
        self.lines += u64::from(has_ended);
        // Files that were joined have one in the middle.
        let line = line.trim_start_matches('\u{feff}');
        if let Some(broken) = self.open.take_if(|open| open.cannot_go_on_with(line)) {
            broken.salvage(found);
        }
        if let Some(open) = &mut self.open {
            open.text.push_str(line);
            open.depth += nesting(line).unwrap_or(0);
            if let Some(whole) = self.open.take_if(|open| open.depth <= 0) {
                unpack(Record { line: whole.line, text: whole.text.trim() }, found);
            }
            return self.open.is_none();
        }
        let record = Record { line: number, text: line.trim() };
        if let Some(depth) = left_open(record.text) {
            self.open = Some(Open { line: number, text: line.to_owned(), depth });
            return false;
        }
        if record.text.is_empty() {
            return true;
        }
        let is_whole = has_ended || record.parse_unchecked::<IgnoredAny>().is_ok();
        if is_whole {
            unpack(record, found);
        }
        is_whole
    }

    /// How many lines have ended so far.
    pub fn lines(&self) -> u64 {
        self.lines
    }
}

impl Open {
    fn cannot_go_on_with(&self, line: &str) -> bool {
        line.starts_with('{') && !self.text.trim_end().ends_with(['[', ',', ':'])
    }

    /// It was cut short, and may have swallowed records that stand on lines of their own.
    fn salvage(self, found: &mut dyn FnMut(Record<'_>)) {
        let lines = self.text.lines().zip(self.line..);
        for (text, line) in lines.filter(|it| it.1 == self.line || it.0.starts_with('{')) {
            found(Record { line, text: text.trim() });
        }
    }
}

fn unpack(record: Record<'_>, found: &mut dyn FnMut(Record<'_>)) {
    let is_list = record.text.starts_with('[') && has_few_elements(record.text);
    let array = is_list.then(|| serde_json::from_str(record.text).ok());
    let Some::<Vec<&RawValue>>(elements) = array.flatten() else { return found(record) };
    let (mut line, mut counted) = (record.line, 0);
    for text in elements.into_iter().map(RawValue::get) {
        let start = text.as_ptr().addr() - record.text.as_ptr().addr();
        line += record.text[counted..start].matches('\n').count() as u64;
        counted = start;
        found(Record { line, text });
    }
}

/// Each element is parsed alone, so together they may have more values than one record.
fn has_few_elements(array: &str) -> bool {
    let are_few = |elements: Vec<IgnoredAny>| elements.len() <= MOST_VALUES;
    check_values(array.as_bytes()).is_ok() || serde_json::from_str(array).is_ok_and(are_few)
}

/// How many brackets a record's first line leaves open, if any.
fn left_open(line: &str) -> Option<i64> {
    // Spares the scan for nearly every line of a log.
    if !opens_like_json(line) || line.ends_with('}') {
        return None;
    }
    nesting(line).filter(|depth| *depth > 0)
}

/// Opening less closing brackets. `None` if the line ends inside a string, as no JSON does.
fn nesting(line: &str) -> Option<i64> {
    let (mut depth, mut is_in_string) = (0, false);
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => _ = bytes.next(),
            b'{' | b'[' if !is_in_string => depth += 1,
            b'}' | b']' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    (!is_in_string).then_some(depth)
}

fn is_stray_control(character: char) -> bool {
    character < ' ' && !character.is_ascii_whitespace()
}
