//! What varies from run to run, in the order in which it is blanked.

use std::borrow::Cow;

use regex::{Captures, Regex};

use crate::pattern::pattern;

/// What its pattern's only group matches is blanked, if `is_it` agrees.
pub(super) struct Rule {
    blank: Blank,
    pattern: &'static Regex,
    is_it: fn(&str) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Blank {
    Secret,
    Temp,
    Home,
    System,
    Listing,
    Time,
    Amount,
    Id,
}

impl Rule {
    pub(super) fn apply<'t>(
        &self,
        text: &'t str,
        tell: &mut impl FnMut(Blank, &str),
    ) -> Cow<'t, str> {
        self.pattern.replace_all(text, |found: &Captures<'_>| {
            let whole = found.get_match();
            let Some(part) = found.get(1).filter(|it| (self.is_it)(it.as_str())) else {
                return whole.as_str().to_owned();
            };
            tell(self.blank, part.as_str());
            let (before, after) = (whole.start()..part.start(), part.end()..whole.end());
            format!("{}<{}>{}", &text[before], <&str>::from(self.blank), &text[after])
        })
    }
}

pub(super) fn rules() -> [Rule; 18] {
    let rule = |blank, pattern| Rule { blank, pattern, is_it: |_| true };
    [
        rule(Blank::Secret, pattern!(r"(\[redacted:\w+:[0-9a-f]{8}\])")),
        rule(
            Blank::Temp,
            pattern!(
                r#"(?:^|[^[:word:]./-])((?:/[[:word:].@+-]+)*/(?:tmp|var/folders)/"#,
                r#"[^[:space:]"'`<>()\\,:;]*(?:<workspace>[^[:space:]"'`<>()\\,:;]*)?)"#
            ),
        ),
        rule(Blank::Temp, pattern!(r"/(\.?tmp[._-]?\w{6,10})\b")),
        rule(
            Blank::Home,
            pattern!(r"(?:^|[^[:word:]./>-])(/(?:home|Users)/[[:word:].-]+|/root\b)"),
        ),
        rule(
            Blank::System,
            pattern!(r"\b((?:Linux|Darwin) (?:\S+ )?\d+\.\d+\.\d\S*(?: #\d.*| Darwin.*)?)"),
        ),
        // Of `ls -l`, only a file's size and name tell of the work.
        rule(Blank::Listing, pattern!(r"(?m)^(total [0-9.]+[KMG]?)\n[dl-][rwxsStT-]{9}")),
        rule(Blank::Listing, pattern!(r"(?m)^(d[rwxsStT-]{9}\S?(?: +\S+){4})")),
        rule(Blank::Listing, pattern!(r"(?m)^([l-][rwxsStT-]{9}\S?(?: +\S+){3} +)")),
        rule(
            Blank::Time,
            pattern!(
                r"(\d{4}[-/年]\d\d?[-/月]\d\d?日?(?:[T_ ]\d\d[:-]?\d\d(?:[:-]?\d\d(?:[.,]\d+)?)?)?",
                r"|\b\d\d?[/.]\d\d?[/.]20\d\d\b",
                r"|\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?",
                r"(?:\d\d? (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*,? \d{4}\b",
                r"|(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* +",
                r"(?:\d\d?(?:st|nd|rd|th)?\b(?:,? +\d{4}\b)?|\d{4}\b)))"
            ),
        ),
        rule(
            Blank::Time,
            pattern!(r"(?:^|[^[:word:]:.])(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\b(?: ?[AP]M\b)?)"),
        ),
        rule(
            Blank::Time,
            pattern!(
                r"(<time>(?:,? *(?:[+-]?<time>|Z\b|[+-]\d\d:?\d\d\b|[A-Z]{2,3}T\b|UTC|20\d\d\b))+)"
            ),
        ),
        rule(
            Blank::Amount,
            pattern!(
                r"\b((?:\d+m ?)?\d+\.\d+ ?(?:[mnuµ]?s|secs?|seconds?)|\d+ ?[mnuµ]s|\d+m ?\d+s)\b"
            ),
        ),
        rule(
            Blank::Amount,
            pattern!(
                r"(?i)(?:(?:duration|elapsed|latency|wall.time)\w*|\btook",
                r"|<\w+_tokens|subagent_tokens|token.count)",
                r#"["']?[ :=>]+(\d[0-9.]*(?:e-?\d+)?)"#
            ),
        ),
        rule(
            Blank::Id,
            pattern!(
                r"([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-f]{8,}\b)"
            ),
        ),
        // These may happen to be all digits, or all letters.
        rule(
            Blank::Id,
            pattern!(
                r"(?i)(?:\b(?:pg?id|chunk.id|session.id|background with id|task-id|cell.id)",
                r#"["']?[ :=>]+["']?|localhost:|127\.0\.0\.1:)([[:word:]-]+)"#
            ),
        ),
        rule(Blank::Id, pattern!(r"(?m)(?:^|^\[[^\]\n]+ |\.\.|index )([0-9a-f]{7})(?:[ \]]|\.\.)")),
        Rule { is_it: is_moment, ..rule(Blank::Time, pattern!(r"([0-9A-Za-z]{8,}(?:\.\d+)?)")) },
        Rule { is_it: is_random, ..rule(Blank::Id, pattern!(r"([0-9A-Za-z]{7,})")) },
    ]
}

/// Seconds since 1970, or a fraction of them, or a date without its dashes.
fn is_moment(word: &str) -> bool {
    pattern!(
        r"^(?:(?:1[5-9]|2[0-2])\d{8}(?:\d{3}){0,3}(?:\.\d+)?",
        r"|20\d\d[01]\d[0-3]\d(?:T?\d{6}Z?)?)$"
    )
    .is_match(word)
}

fn is_random(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_mixed = (1..word.len()).contains(&digits);
    (is_mixed && is_hex) || (word.len() >= 16 && (is_hex || (is_mixed && digits > 1)))
}
