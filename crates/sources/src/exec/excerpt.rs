//! The beginning and the end of an output of any length.

use std::collections::VecDeque;

use wakeline_decode::mend_utf8;

/// Of each end.
const KEPT: usize = 128 << 10;

#[derive(Clone, Default)]
pub(crate) struct Excerpt {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    /// Of the whole output.
    pub(super) length: usize,
}

impl Excerpt {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT));
    }

    pub(super) fn is_whole(&self) -> bool {
        self.length <= 2 * KEPT
    }

    pub(super) fn into_text(mut self) -> String {
        if self.is_whole() {
            self.head.extend(self.tail);
            return mend_utf8(&self.head).into_owned();
        }
        // Redaction would not know half a secret, so cuts fall between lines or words if they can.
        let cut = |is_break: fn(&u8) -> bool| {
            Some((self.head.iter().rposition(is_break)?, self.tail.iter().position(is_break)? + 1))
        };
        let cuts = cut(|byte| *byte == b'\n').or_else(|| cut(u8::is_ascii_whitespace));
        let (end, start) = cuts.unwrap_or((KEPT, 0));
        let (head, tail) = (&self.head[..end], &self.tail.make_contiguous()[start..]);
        let missing = self.length - head.len() - tail.len();
        format!("{}\n[… {missing} bytes not kept …]\n{}", mend_utf8(head), mend_utf8(tail))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(output: &str) -> String {
        let mut excerpt = Excerpt::default();
        output.as_bytes().chunks(1000).for_each(|chunk| excerpt.push(chunk));
        excerpt.into_text()
    }

    #[test]
    fn what_fits_is_whole_even_where_the_halves_meet_in_a_character() {
        let output = "好".repeat(2 * KEPT / 3);
        assert_eq!(text_of(&output), output);
    }

    #[test]
    fn a_cut_leaves_whole_lines_and_counts_what_it_took() {
        let output = "a whole line\n".repeat(100_000);
        let text = text_of(&output);
        let (head, rest) = text.split_once("\n[… ").unwrap();
        let (missing, tail) = rest.split_once(" bytes not kept …]\n").unwrap();
        assert!(head.lines().chain(tail.lines()).all(|line| line == "a whole line"));
        assert_eq!(head.len() + missing.parse::<usize>().unwrap() + tail.len(), output.len());
    }
}
