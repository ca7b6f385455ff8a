//! What a tool call's arguments name, going by how tools are commonly called.

use serde_json::Value;
use wakeline_model::ToolCall;

use crate::pattern::pattern;

pub(crate) const COMMAND: &[&str] = &["command", "cmd", "commands", "script"];
pub(crate) const PATH: &[&str] = &[
    "file_path",
    "filePath",
    "filepath",
    "absolute_path",
    "notebook_path",
    "path",
    "target_file",
    "filename",
    "file",
];

/// The words of a tool's name, in lower case: `mcp__git__ReadFile` is `read file`.
pub(crate) fn spaced(name: &str) -> String {
    let own = name.rsplit("__").next().unwrap_or(name);
    let mut spaced = String::with_capacity(own.len());
    let mut is_in_word = false;
    for character in own.chars() {
        if is_in_word && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        is_in_word = character.is_lowercase();
    }
    spaced
}

pub(crate) fn path(arguments: &Value) -> Option<&str> {
    field(arguments, PATH)
}

/// As [`command`], for arguments that are only to be shown.
pub fn shown_command(arguments: &Value) -> Option<String> {
    command(if path(arguments).is_some() { "editor" } else { "shell" }, arguments)
}

/// The shell command that this call runs, if it is known to run one.
pub fn command_of(call: &ToolCall) -> Option<String> {
    command(&spaced(&call.name), &call.arguments)
}

/// Whether a tool of this [`spaced`] name takes its paths to another machine.
pub(crate) fn is_remote(name: &str) -> bool {
    pattern!(r"\b(?:http|url|web|api|fetch|request)\b").is_match(name)
}

/// The shell command that a tool of this [`spaced`] name is given.
pub(crate) fn command(name: &str, arguments: &Value) -> Option<String> {
    let is_shell =
        pattern!(r"\b(?:bash|sh|shell|terminal|exec|execute|run|command|cmd)\b").is_match(name);
    let given = COMMAND.iter().find_map(|field| arguments.get(field));
    // An editor's `command` says what to do with its path.
    match given.filter(|_| is_shell || path(arguments).is_none()) {
        Some(Value::String(text)) => Some(text.clone()),
        Some(list @ Value::Array(_)) => Some(match strings(list)[..] {
            [_, "-c" | "-lc", script] => script.to_owned(),
            ref words => words.join(" "),
        }),
        _ => arguments.as_str().or(arguments["input"].as_str()).filter(|_| is_shell).map(of_script),
    }
}

/// Some agents write a script that calls their shell.
fn of_script(script: &str) -> String {
    let calls = pattern!(r#"\bcmd"?: *("(?:[^"\\]|\\.)*")"#).captures_iter(script);
    let commands = calls.filter_map(|call| serde_json::from_str::<String>(&call[1]).ok());
    commands.reduce(|all, next| all + "\n" + &next).unwrap_or_else(|| script.to_owned())
}

/// The first text under any of these names.
pub(crate) fn field<'a>(arguments: &'a Value, names: &[&str]) -> Option<&'a str> {
    let mut fields = arguments.as_object()?.iter();
    fields.find_map(|(name, value)| value.as_str().filter(|_| names.contains(&name.as_str())))
}

pub fn strings(value: &Value) -> Vec<&str> {
    scalars(value).into_iter().filter_map(Value::as_str).collect()
}

pub(crate) fn scalars(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(fields) => fields.values().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}
