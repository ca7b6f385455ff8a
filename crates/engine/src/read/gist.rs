//! Recorded JSON and text in a few words.

use serde_json::Value;
use wakeline_analyze::shown_command;
use wakeline_model::Details;

/// The arguments that say most about a call with no command, in order.
const TELLING_ARGUMENTS: &[&str] =
    &["pattern", "file_path", "path", "query", "url", "description", "task", "prompt", "code"];

pub fn gist(arguments: &Value) -> Option<String> {
    let telling = || TELLING_ARGUMENTS.iter().find_map(|name| arguments.get(name));
    shown_command(arguments).or_else(|| text(telling().unwrap_or(arguments)))
}

/// A traced step's command line, path or address, and the host at that address.
pub fn of_traced(details: &Details) -> Option<String> {
    let subject = text(&details.input)?;
    Some(match details.attributes.get("host").and_then(text) {
        Some(host) => format!("{host} ({subject})"),
        None => subject,
    })
}

/// A string as it is, and anything else as JSON.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// Up to `most` of the characters, with one space for each run of white space.
pub(crate) fn squeezed(characters: impl Iterator<Item = char>, most: usize) -> String {
    let mut was_space = false;
    let mut kept = characters
        .map(|it| if it.is_whitespace() { ' ' } else { it })
        .filter(|it| !(std::mem::replace(&mut was_space, *it == ' ') && *it == ' '));
    let start: String = kept.by_ref().take(most).collect();
    if kept.next().is_some() { start + "…" } else { start }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_gist_is_what_a_person_would_have_typed() {
        for (arguments, expected) in [
            (json!({"command": ["zsh", "-lc", "ls -l"], "workdir": "/"}), "ls -l"),
            (json!({"path": "src", "pattern": "**/*.rs"}), "**/*.rs"),
            (json!({"command": "view", "path": "a.py"}), "a.py"),
            (json!({"size": 2}), r#"{"size":2}"#),
        ] {
            assert_eq!(gist(&arguments).unwrap(), expected);
        }
    }
}
