//! The unified difference of two texts.

use std::ops::Range;

use imara_diff::sources::byte_lines;
use imara_diff::{Algorithm, Hunk, InternedInput, Token};

const CONTEXT: u32 = 3;

pub(super) struct Hunks {
    pub(super) text: Vec<u8>,
    pub(super) added: u32,
    pub(super) removed: u32,
}

impl Hunks {
    pub(super) fn between(before: &[u8], after: &[u8]) -> Self {
        let lines = InternedInput::new(byte_lines(before), byte_lines(after));
        let mut diff = imara_diff::Diff::compute(Algorithm::Myers, &lines);
        diff.postprocess_lines(&lines);
        let edits: Vec<_> = diff.hunks().collect();
        let mut printer = Printer { lines: &lines, text: Vec::new() };
        let are_near = |one: &Hunk, next: &Hunk| next.before.start - one.before.end <= 2 * CONTEXT;
        edits.chunk_by(are_near).for_each(|edits| printer.hunk(edits));
        Self { text: printer.text, added: diff.count_additions(), removed: diff.count_removals() }
    }
}

struct Printer<'a> {
    lines: &'a InternedInput<&'a [u8]>,
    text: Vec<u8>,
}

impl Printer<'_> {
    fn hunk(&mut self, edits: &[Hunk]) {
        let (Some(first), Some(last)) = (edits.first(), edits.last()) else { return };
        let InternedInput { before, after, .. } = self.lines;
        let lead = first.before.start.min(CONTEXT);
        let tail = (before.len() as u32 - last.before.end).min(CONTEXT);
        let old = first.before.start - lead..last.before.end + tail;
        let new = first.after.start - lead..last.after.end + tail;
        self.text.extend(format!("@@ -{} +{} @@\n", span(&old), span(&new)).bytes());

        let mut reached = old.start;
        for edit in edits {
            self.print(b' ', before, reached..edit.before.start);
            self.print(b'-', before, edit.before.clone());
            self.print(b'+', after, edit.after.clone());
            reached = edit.before.end;
        }
        self.print(b' ', before, reached..old.end);
    }

    fn print(&mut self, sign: u8, side: &[Token], range: Range<u32>) {
        for line in range.map(|place| self.lines.interner[side[place as usize]]) {
            self.text.push(sign);
            self.text.extend(line);
            if !line.ends_with(b"\n") {
                self.text.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// Lines count from one, and an empty span is named by the line before it.
fn span(lines: &Range<u32>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.end),
        count => format!("{},{count}", lines.start + 1),
    }
}
