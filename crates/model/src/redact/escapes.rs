//! JSON may escape any character, as in `postgres:\/\/` or `KEY\u003d`. Where it is held as text,
//! nothing has undone that, and it hides a secret's shape.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Of a printable ASCII character. Each level of nesting adds backslashes.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\+(?:/|u00[2-7][0-9a-fA-F])").expect("a valid pattern"));

pub(super) struct Unescaped {
    pub(super) text: String,
    /// Where each escape ends: in this text, and in the original.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` if it would be the same.
    pub(super) fn of(original: &str) -> Option<Self> {
        if !original.contains('\\') || !(original.contains(r"\/") || original.contains(r"\u00")) {
            return None;
        }
        let (mut text, mut ends, mut done) = (String::new(), Vec::new(), 0);
        for escape in ESCAPE.find_iter(original) {
            text.push_str(&original[done..escape.start()]);
            text.push(character(escape.as_str()));
            done = escape.end();
            ends.push((text.len(), done));
        }
        (done > 0).then(|| Self { text: text + &original[done..], ends })
    }

    pub(super) fn in_original(&self, span: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let passed = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
            passed.last().map_or(at, |&(end, original_end)| original_end + (at - end))
        };
        place(span.start)..place(span.end)
    }
}

fn character(escape: &str) -> char {
    let code = escape.split_once('u').and_then(|(_, code)| u8::from_str_radix(code, 16).ok());
    code.map_or('/', char::from)
}
