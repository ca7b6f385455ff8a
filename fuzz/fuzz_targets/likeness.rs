//! The comparison of texts: what varies from run to run, a prompt's wording, and changed lines.
//!
//! The input is two texts, with a line of `---` between them.

#![no_main]

use wakeline_analyze::diff::{Line, compare_lines};
use wakeline_analyze::insights::changed_lines;
use wakeline_analyze::likeness::{Likeness, text_of};
use wakeline_analyze::metrics::Wording;
use wakeline_model::Part;

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(&String::from_utf8_lossy(input)));
wakeline_fuzz::use_structured_mutator!();

fn check(input: &str) {
    let (old, new) = input.split_once("\n---\n").unwrap_or((input, ""));
    Likeness::new(["/work/app".to_owned()], Vec::new()).text(old);
    Wording::of_text(old).id();
    text_of(&Part::text(old));
    changed_lines(old, new);

    let rows = compare_lines([old, new]);
    for (side, text) in [old, new].into_iter().enumerate() {
        let mut lines = text.lines();
        for row in &rows {
            match row {
                Line::Same { text } => assert_eq!(lines.next(), Some(text.as_str())),
                Line::Skipped { lines: count } => assert!(lines.nth(count - 1).is_some()),
                Line::Changed { before, a, b, after } => {
                    let Some(middle) = [a, b][side] else { continue };
                    assert_eq!(lines.next(), Some(format!("{before}{middle}{after}").as_str()));
                }
            }
        }
        assert_eq!(lines.next(), None, "the comparison leaves a line out");
    }
}
