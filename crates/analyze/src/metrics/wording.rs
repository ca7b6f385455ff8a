//! What a system prompt or a tool's definition says, apart from where and when it was said.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{Mark, ToolDefinition};

use crate::likeness::path_within;

/// Blocks and lines in which agents describe their surroundings.
static SURROUNDINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx)
        (?s: <env>.*?</env> | <environment_context>.*?</environment_context>
           | <directories>.*?</directories> | ^gitStatus:.* )
        | ^[\ \t*-]* You\ are\ powered\ by\ the\ model .*
        | ^[\ \t*-]* (?i-u: (?:[a-z]+\ ){0,4}
            (?: working\ director(?:y|ies) | cwd | platform | os | os\ version | shell | hostname
              | git\ repo(?:sitory)? | branch | (?:session|request|user|conversation)[\ _]id ) )
          : (?:[\ \t]+\S+){0,3} [\ \t\r]*$",
    )
});

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
    pattern(&format!(
        r"(?x-u)
        \b(?: {month} \.?\ \d{{1,4}} (?:st|nd|rd|th)? (?:,?\ \d{{4}})?
            | \d\d? (?:st|nd|rd|th)? \ (?:of\ )? {month} (?:,?\ \d{{4}})?
            | (?:\d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{4}}) (?:T[\d:.+-]*\dZ?)? )\b
        | (?u: [0-9]{{4}}年[0-9]{{1,2}}月(?:[0-9]{{1,2}}日)? )"
    ))
});

/// A weekday or a time of day. It may be part of a rule, unless it has a date or is [`PRESENT`].
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
        \b(?: (?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?
            | \d\d?:\d\d (?::\d\d(?:\.\d+)?)? (?:\ ?[AaPp][Mm]|Z)? )\b
        | (?u: 星期[一二三四五六日天] )",
    )
});

static PRESENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u:\b(?:today|now|current|it is|time)\b)|今天|现在|当前"));

/// An absolute path, with what comes before it; or an id.
static PATH_OR_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
        (^|[\s"'`(=：]) (?: ~/ | /[^\s/"'`]+/ | [A-Z]:\\ ) [^\s"'`),;，。]*
        | ((?i-u:directory|folder|workspace)(?:\ is|:)?\ [`"']?) /[^\s"'`),;]+
        | (?-u: \b[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){1,14}\b | \b\d{9,}\b )"#,
    )
});

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:[0-9A-Za-z]+)|[一二三四五六日天]"));
static SENTENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)\S.*?(?:[.!?]\s|[。！？]|$)"));

#[derive(Debug, Clone, Default)]
pub struct Wording {
    pub(super) sentences: Vec<Sentence>,
}

#[derive(Debug, Clone)]
pub(super) struct Sentence {
    pub(super) text: String,
    /// The text with no dates, times, paths or ids.
    pub(super) gist: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WordingId(pub(super) u64);

impl Wording {
    pub fn of_text(text: &str) -> Self {
        let text = SURROUNDINGS.replace_all(text, "");
        let sentences = SENTENCE.find_iter(&text).map(|found| Sentence::new(found.as_str()));
        Self { sentences: sentences.collect() }
    }

    pub fn of_tool(tool: &ToolDefinition) -> Self {
        let mut lines = Vec::from_iter(tool.description.clone());
        if let Some(mut schema) = tool.parameters.clone() {
            schema.sort_all_objects();
            spell_out("parameters", &schema, &mut lines);
        }
        Self::of_text(&lines.join("\n"))
    }

    pub fn extend(&mut self, more: &Self) {
        self.sentences.extend_from_slice(&more.sentences);
    }

    pub fn is_empty(&self) -> bool {
        self.sentences.is_empty()
    }

    pub fn id(&self) -> WordingId {
        let gists: Vec<&str> = self.sentences.iter().map(|it| it.gist.as_str()).collect();
        WordingId(hash(gists.join("\n")))
    }
}

impl Sentence {
    fn new(text: &str) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        // The separators stay, so a date in another format is another wording.
        let blank = |moment: &Captures<'_>| WORD.replace_all(&moment[0], "_").into_owned();
        let placeless = PATH_OR_ID.replace_all(&text, "${1}${2}_");
        let mut gist = DATE.replace_all(&placeless, blank).into_owned();
        if gist != placeless || PRESENT.is_match(&gist) {
            gist = CLOCK.replace_all(&gist, blank).into_owned();
        }
        Self { text, gist }
    }
}

/// For a text that was not kept.
impl From<Mark> for WordingId {
    fn from(mark: Mark) -> Self {
        Self(mark.0.cast_unsigned())
    }
}

impl fmt::Display for WordingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0 >> 16)
    }
}

/// One line for each value, such as `parameters.date.type = "string"`.
fn spell_out(path: &str, schema: &Value, lines: &mut Vec<String>) {
    let Value::Object(fields) = schema else { return lines.push(format!("{path} = {schema}")) };
    for (name, value) in fields {
        let path = if name == "properties" { path.to_owned() } else { path_within(path, name) };
        spell_out(&path, value, lines);
    }
}

pub(super) fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    let hash = blake3::hash(bytes.as_ref());
    hash.as_bytes().first_chunk().copied().map_or(0, u64::from_le_bytes)
}

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same([one, other]: [&str; 2]) -> bool {
        let id = |text| Wording::of_text(&format!("Be brief.\n{text}")).id();
        id(one) == id(other)
    }

    #[test]
    fn time_and_place_are_not_wording() {
        for pair in [
            ["Today is 2026-03-01.", "Today is 2027-11-30."],
            ["It is Monday, March 2nd, 2026, 9:05 AM", "It is Friday, May 15th, 2026, 11:40 PM"],
            ["The time is 09:15.", "The time is 17:40."],
            ["Now: 2026-03-01T09:00:00.12Z", "Now: 2026-03-02T10:30:01.5Z"],
            ["Sun Mar  1 09:00:00 UTC 2026", "Tue Dec 29 03:33:03 UTC 2026"],
            ["今天是2026年3月1日，星期日。", "今天是2026年12月28日，星期一。"],
            ["You work in /home/ann/shop today.", "You work in ~/src today."],
            ["Your working directory is /app", r"Your working directory is C:\src\shop"],
            [
                "Run 0b9d3c1e-77aa-4c1d-9e0f-123456789abc",
                "Run 5f0e8a52-1c3b-4d7e-8a90-ba9876543210",
            ],
            [" - Platform: linux\n - Is a git repository: true", " - Platform: darwin"],
            ["<env>\nanything\n</env>\nGo.", "<env>\nelse\n</env>\n\n  Go."],
            ["gitStatus: clean\nRecent commits:\nabc Fix", "gitStatus: dirty\nM a.rs"],
        ] {
            assert!(is_same(pair), "{pair:?}");
        }
    }

    #[test]
    fn instructions_are() {
        for pair in [
            ["Use at most 50 words.", "Use at most 100 words."],
            ["Write dates as 2026-03-01.", "Write dates as 03/01/2026."],
            ["Today is 2026-03-01. Be kind.", "Today is 2026-03-01. Be blunt."],
            ["Shell: never run a command unasked", "Shell: always run the tests first"],
            ["We close at 17:00.", "We close at 18:00."],
            ["Ship on Monday.", "Ship on Friday."],
            ["Type /help.", "Type /quit."],
            ["See https://a.test/v1/docs", "See https://a.test/v2/docs"],
        ] {
            assert!(!is_same(pair), "{pair:?}");
        }
    }
}
