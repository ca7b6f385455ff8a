//! The JavaScript through which Codex calls its tools. Only its literal strings are read.

use regex::Captures;
use serde_json::{Map, Value};

use crate::pattern::pattern;

#[derive(Default)]
pub(super) struct Script {
    pub patches: Vec<String>,
    /// The named strings up to each closing brace: the arguments of a call, if they are written out.
    pub objects: Vec<Value>,
}

impl Script {
    /// `None` if the text calls no tool.
    pub(super) fn read(text: &str) -> Option<Self> {
        let token = pattern!(
            r#"(?s)((?:["']?\w+["']?\s*[:=]\s*)?)"#,
            r#"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|//[^\n]*|\})"#,
        );
        pattern!(r"\btools\.\w+\(").find(text)?;
        let (mut script, mut fields) = (Self::default(), Map::new());
        for (_, [label, token]) in token.captures_iter(text).map(|found| found.extract()) {
            if token == "}" {
                script.objects.push(std::mem::take(&mut fields).into());
            } else if !token.starts_with("//") {
                let name = label.trim_matches(|c: char| !c.is_alphanumeric());
                match unquoted(token) {
                    patch if patch.trim_start().starts_with("*** ") => script.patches.push(patch),
                    text => _ = fields.insert(name.to_owned(), text.into()),
                }
            }
        }
        Some(script)
    }
}

fn unquoted(literal: &str) -> String {
    let meaning = |escape: &Captures<'_>| {
        let as_in_json = serde_json::from_str::<String>(&format!("\"{}\"", &escape[0]));
        as_in_json.unwrap_or_else(|_| escape[1].to_owned())
    };
    let inside = &literal[1..literal.len() - 1];
    pattern!(r"(?s)\\(u[0-9a-fA-F]{4}|.)").replace_all(inside, meaning).into_owned()
}
