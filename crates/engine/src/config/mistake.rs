//! Says what is wrong with a settings file, and repeats no key that it may hold.

use anyhow::{Error, anyhow};

/// The settings that hold keys. A broken file cannot be trusted to show where they end.
const WITH_SECRETS: [&str; 4] = ["alert", "forward", "store", "team"];
/// How serde's messages begin when they go on to quote a value.
const QUOTING: [&str; 3] = ["invalid type", "invalid value", "unknown variant"];

pub(super) fn explain(mut error: toml::de::Error, text: &str) -> Error {
    if !WITH_SECRETS.iter().any(|table| text.contains(table)) {
        return error.into();
    }
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.map(|before| format!("line {}: ", before.matches('\n').count() + 1));
    // With no input, the message is followed by the name of the setting in place of its line.
    error.set_input(None);
    let whole = error.to_string();
    let setting = whole.strip_prefix(error.message()).unwrap_or_default().trim();
    let cause = format!("{} {setting}", without_value(error.message()));
    anyhow!("{}{}", line.unwrap_or_default(), cause.trim_end())
}

fn without_value(message: &str) -> String {
    let Some(opening) = QUOTING.into_iter().find(|it| message.starts_with(it)) else {
        return message.to_owned();
    };
    match message.rsplit_once(", expected") {
        Some((_, expected)) => format!("{opening}, expected{expected}"),
        None => opening.to_owned(),
    }
}
