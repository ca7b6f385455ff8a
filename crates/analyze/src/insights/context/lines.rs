//! How a rewritten message differs from its earlier self.

use similar::{Algorithm, ChangeTag, DiffableStr, capture_diff_slices};

use crate::insights::text::excerpt;

const MOST_LINES: usize = 12;
/// Comparing takes time with the square of this.
const MOST_COMPARED_LINES: usize = 2_000;
/// How many characters are shown before the first that differs.
const LEAD: usize = 40;

/// The first few lines that went, after `- `, and that came, after `+ `.
pub fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let (old, new) = from_first_difference(old, new);
    let [old, new] = [old, new].map(|text| {
        let mut lines = text.tokenize_lines();
        lines.truncate(MOST_COMPARED_LINES);
        lines
    });
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    let changes = Vec::from_iter(operations.iter().flat_map(|it| it.iter_changes(&old, &new)));
    let mut shown = Vec::new();
    for (tag, sign) in [(ChangeTag::Delete, '-'), (ChangeTag::Insert, '+')] {
        let mut lines = changes.iter().filter(|it| it.tag() == tag).map(|it| it.value());
        let first = lines.by_ref().take(MOST_LINES);
        shown.extend(first.map(|line| format!("{sign} {}", excerpt(line))));
        if let more @ 1.. = lines.count() {
            shown.push(format!("{sign} … and {more} more"));
        }
    }
    shown
}

/// Both texts from the line in which they part, or from within it if it is long.
fn from_first_difference<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let same = old.chars().zip(new.chars()).take_while(|(old, new)| old == new);
    let shared = &old[..same.map(|(character, _)| character.len_utf8()).sum()];
    let lead = shared.chars().rev().take_while(|character| *character != '\n').take(LEAD);
    let start = shared.len() - lead.map(char::len_utf8).sum::<usize>();
    (&old[start..], &new[start..])
}

#[cfg(test)]
mod tests {
    use super::changed_lines;

    #[test]
    fn a_change_shows_also_at_the_end_of_a_long_line() {
        let prompt = |time| format!("Be brief.\n{} It is {time}.\nBe kind.", "好".repeat(500));
        let lead = "好".repeat(31);
        assert_eq!(
            changed_lines(&prompt("9:00"), &prompt("9:15")),
            [format!("- {lead} It is 9:00."), format!("+ {lead} It is 9:15.")]
        );
    }
}
