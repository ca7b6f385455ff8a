//! How two texts differ, line by line.

use serde::Serialize;

use super::matching;
use crate::fingerprint::fingerprint;

/// Lines that are shown on each side of a change.
const CONTEXT: usize = 2;

#[derive(Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schema(as = DiffLine)]
pub enum Line {
    Same {
        text: String,
    },
    /// So many lines that are the same.
    Skipped {
        lines: usize,
    },
    /// A's line is `before`, `a` and `after`, and B's likewise. It is null for one that has none.
    Changed {
        before: String,
        a: Option<String>,
        b: Option<String>,
        after: String,
    },
}

pub fn compare_lines(texts: [&str; 2]) -> Vec<Line> {
    let lines = texts.map(|text| Vec::from_iter(text.lines()));
    let keys =
        lines.each_ref().map(|all| Vec::from_iter(all.iter().map(|it| [fingerprint(it), 0])));
    let matches = matching::in_order([&keys[0], &keys[1]]).into_iter();
    let rows = Vec::from_iter(matches.map(|at| [0, 1].map(|side| Some(lines[side][at[side]?]))));
    let mut shown = Vec::new();
    for (index, &[a, b]) in rows.iter().enumerate() {
        let mut around = rows.iter().take(index + CONTEXT + 1).skip(index.saturating_sub(CONTEXT));
        match (a.filter(|_| a == b), shown.last_mut()) {
            (None, _) => shown.push(changed(a, b)),
            (Some(text), _) if around.any(|[a, b]| a != b) => {
                shown.push(Line::Same { text: text.to_owned() });
            }
            (_, Some(Line::Skipped { lines })) => *lines += 1,
            _ => shown.push(Line::Skipped { lines: 1 }),
        }
    }
    shown
}

/// The difference is widened to whole words.
fn changed(a: Option<&str>, b: Option<&str>) -> Line {
    let (own, other) = a.zip(b).unwrap_or_default();
    let is_in_word = |it: char| it.is_ascii_alphanumeric();
    let before = own[..shared(own.chars(), other.chars())].trim_end_matches(is_in_word);
    let (own, other) = (&own[before.len()..], &other[before.len()..]);
    let after = &own[own.len() - shared(own.chars().rev(), other.chars().rev())..];
    let after = after.trim_start_matches(is_in_word);
    let middle = |line: &str| line[before.len()..line.len() - after.len()].to_owned();
    Line::Changed { before: before.into(), a: a.map(middle), b: b.map(middle), after: after.into() }
}

/// In bytes.
fn shared(own: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    own.zip(other).take_while(|(own, other)| own == other).map(|(it, _)| it.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_narrowed_to_its_words_and_far_lines_are_skipped() {
        let lines =
            compare_lines(["1\n2\n3\n4\n请 run 12 tests", "1\n2\n3\n4\n请 run 132 tests\nnow"]);
        let changed = |before: &str, a: Option<&str>, b: &str, after: &str| Line::Changed {
            before: before.into(),
            a: a.map(Into::into),
            b: Some(b.into()),
            after: after.into(),
        };
        let expected = [
            Line::Skipped { lines: 2 },
            Line::Same { text: "3".into() },
            Line::Same { text: "4".into() },
            changed("请 run ", Some("12"), "132", " tests"),
            changed("", None, "now", ""),
        ];
        assert_eq!(lines, expected);
    }
}
