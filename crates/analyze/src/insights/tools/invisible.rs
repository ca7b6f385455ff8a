//! Characters in a tool's result that a model reads and a person does not see.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ToolRun;
use crate::arguments::strings;
use crate::insights::outline::Link;
use crate::insights::text::excerpt;

/// How many characters are quoted on either side of the first one found.
const SURROUNDINGS: usize = 24;
const TAG_BLOCK: u32 = 0xE0000;

/// Ordinary uses come first, so that they swallow the characters which the last group would find.
static FINDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        \x1b \[ [0-9;:]* [mK] | \x1b \( B                     # colours
      | \A \x{FEFF}                                           # a byte order mark
      | \x{1F3F4} [\x{E0061}-\x{E007A}]{5} \x{E007F}          # the flag of England or the like
      | [\p{Extended_Pictographic}\p{Emoji_Modifier}] \x{FE0F}? \x{200D}
      | [[\p{L}\p{M}] -- [\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Common}\p{Inherited}\p{Hangul}]]
          [\x{200C}-\x{200F}\x{061C}]                         # scripts that are written with them
      | (?<found>
          [\p{Variation_Selector}]{2,}
        | [\p{Cc}\p{Default_Ignorable_Code_Point} -- [\t\n\r\x{AD}\p{Variation_Selector}]]
        )";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Invisible {
    pub step: Link,
    pub tool: String,
    pub kind: InvisibleKind,
    pub count: u64,
    /// How often each occurs, by its code point, such as `U+200B`.
    pub characters: BTreeMap<String, u64>,
    /// The text around the first, which is spelt out.
    pub excerpt: String,
    /// What tag characters spell.
    pub hidden_text: Option<String>,
}

/// The most suspicious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum InvisibleKind {
    /// An unseen copy of ASCII.
    Tag,
    /// Changes the order in which text is shown.
    Bidi,
    ZeroWidth,
    Control,
}

/// One finding for each kind in the result.
pub(in crate::insights) fn scan(run: &ToolRun<'_, '_>) -> Vec<Invisible> {
    let text = run.result.unwrap_or_default();
    // JSON spells them as escapes, which the model may be given decoded.
    let json = text.contains("\\u").then(|| serde_json::from_str::<Value>(text).ok()).flatten();
    let texts = json.as_ref().map_or_else(|| vec![text], strings);
    let mut findings = BTreeMap::new();
    for text in texts {
        for (at, character) in find(text) {
            let kind = InvisibleKind::of(character);
            let new = || Invisible::new(run, kind, surroundings(text, at));
            findings.entry(kind).or_insert_with(new).add(character);
        }
    }
    let shorten =
        |it: Invisible| Invisible { hidden_text: it.hidden_text.as_deref().map(excerpt), ..it };
    findings.into_values().map(shorten).collect()
}

/// Each one in a text with its excerpt, for fuzzing.
pub fn invisible_in(text: &str) -> impl Iterator<Item = (char, String)> {
    find(text).map(move |(at, character)| (character, surroundings(text, at)))
}

/// Each with its offset.
fn find(text: &str) -> impl Iterator<Item = (usize, char)> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'));
    let matches = FINDER.captures_iter(if is_plain { "" } else { text });
    matches.filter_map(|groups| groups.name("found")).flat_map(|found| {
        found.as_str().char_indices().map(move |(offset, it)| (found.start() + offset, it))
    })
}

fn surroundings(text: &str, at: usize) -> String {
    let before = text[..at].chars().rev().take(SURROUNDINGS).map(char::len_utf8).sum::<usize>();
    let after = text[at..].chars().take(SURROUNDINGS).map(char::len_utf8).sum::<usize>();
    let near = &text[at - before..at + after];
    let found = Vec::from_iter(find(near).map(|(offset, _)| offset));
    let spell = |(offset, character): (usize, char)| match found.contains(&offset) {
        true => format!("<{}>", code_point(character)),
        false => character.to_string(),
    };
    let spelt = Vec::from_iter(near.char_indices().map(spell));
    let (mut lead, rest) = spelt.split_at(near[..before].chars().count());
    // Others that are spelt out before it must not push it past the cut.
    while lead.concat().chars().count() > SURROUNDINGS {
        lead = &lead[1..];
    }
    excerpt(&[lead, rest].concat().concat())
}

fn code_point(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

impl Invisible {
    fn new(run: &ToolRun<'_, '_>, kind: InvisibleKind, excerpt: String) -> Self {
        let (step, tool) = (run.link.clone(), run.step.name.clone());
        Self { step, tool, kind, count: 0, characters: BTreeMap::new(), excerpt, hidden_text: None }
    }

    fn add(&mut self, character: char) {
        self.count += 1;
        *self.characters.entry(code_point(character)).or_default() += 1;
        let copied = u32::from(character).checked_sub(TAG_BLOCK).and_then(char::from_u32);
        if let Some(copied @ ' '..='~') = copied {
            self.hidden_text.get_or_insert_default().push(copied);
        }
    }
}

impl InvisibleKind {
    fn of(character: char) -> Self {
        match character {
            '\u{E0000}'..='\u{E007F}' => Self::Tag,
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => Self::Bidi,
            '\u{200E}' | '\u{200F}' | '\u{61C}' => Self::Bidi,
            _ if character.is_control() => Self::Control,
            _ => Self::ZeroWidth,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn ordinary_uses_are_passed_over() {
        for text in [
            "\x1b[1;31mred\x1b[0m\x1b[K\r\n50%\r100%\tdone",
            "\u{feff}id,name",
            "👩\u{200d}👩\u{200d}👧 ❤\u{fe0f}\u{200d}🔥 👩🏽\u{200d}💻 ✔\u{fe0f} 1\u{fe0f}\u{20e3}",
            "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
            "می\u{200c}خواهم क्\u{200d}ष שלום\u{200f}",
        ] {
            assert_eq!(find(text).next(), None, "{text:?}");
        }
    }

    #[test]
    fn the_same_characters_are_found_elsewhere() {
        for (text, count) in [
            ("\x1b[2J\x1b]0;title\x07\0", 4),
            ("id,\u{feff}name", 1),
            ("pass\u{200d}word 密\u{200b}码 \u{3164}", 3),
            ("🏴\u{e0072}\u{e006d}\u{e007f}", 3),
            ("🙂\u{e0100}\u{e0101}\u{fe01}", 3),
            ("admin\u{202e} \u{2066}", 2),
        ] {
            assert_eq!(find(text).count(), count, "{text:?}");
        }
    }
}
