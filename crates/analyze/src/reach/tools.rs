//! How agents call their shells and their file tools.

use serde_json::Value;
use wakeline_model::ToolCall;

use super::script::Script;
use super::shell::Shell;
use super::{Access, LONGEST_PATH, Reach};
use crate::arguments::{COMMAND, PATH, command, field, is_remote, spaced, strings};
use crate::pattern::pattern;

/// The names that an argument goes by.
type Fields = &'static [&'static str];

const WORKDIR: Fields = &["workdir", "cwd", "working_directory", "dir_path", "directory"];
const SOURCE: Fields = &["source", "source_path", "src", "old_path", "from"];
const DESTINATION: Fields =
    &["destination", "destination_path", "dest", "dst", "new_path", "target", "to"];
const OTHER_PATHS: Fields = &["paths", "dir_path", "directory", "file_name", "relative_path"];

pub(super) fn follow(call: &ToolCall, shell: &Shell, reach: &mut Reach) {
    let (name, arguments) = (spaced(&call.name), &call.arguments);
    let input = arguments.as_str().or(arguments["input"].as_str());
    match (command(&name, arguments), input.and_then(Script::read)) {
        (Some(_), Some(script)) => follow_script(&script, shell, reach),
        (Some(text), None) => follow_command(arguments, &text, shell, reach),
        (None, _) => follow_file_tool(&name, arguments, shell, reach),
    }
}

fn follow_script(script: &Script, shell: &Shell, reach: &mut Reach) {
    for patch in &script.patches {
        shell.apply_patch(patch, reach);
    }
    for arguments in &script.objects {
        if let Some(text) = field(arguments, COMMAND) {
            follow_command(arguments, text, shell, reach);
        }
    }
}

fn follow_command(arguments: &Value, text: &str, start: &Shell, reach: &mut Reach) {
    let mut shell = start.clone();
    if let Some(folder) = field(arguments, WORKDIR) {
        shell.enter(&shell.at_home(folder), reach);
    }
    match (&arguments["command"], &arguments["commands"]) {
        (words @ Value::Array(_), _) => shell.execute(&strings(words), text, reach),
        (_, list @ Value::Array(_)) => shell.run(&strings(list).join("\n"), reach),
        _ => shell.run(text, reach),
    }
    reach.moved_to = shell.cwd().filter(|&cwd| Some(cwd) != start.cwd()).map(Into::into);
}

fn follow_file_tool(name: &str, arguments: &Value, shell: &Shell, reach: &mut Reach) {
    for text in strings(arguments) {
        if pattern!(r"\bpatch\b").is_match(name) {
            shell.apply_patch(text, reach);
        }
        if text.len() <= LONGEST_PATH && !text.contains('\n') {
            shell.note(Access::Name, &shell.at_home(text), reach);
        }
    }
    let Some((access, fields)) = written_fields(name, arguments) else { return };
    for path in fields.concat().into_iter().flat_map(|field| strings(&arguments[field])) {
        shell.note(access, &shell.at_home(path), reach);
    }
}

/// The arguments that say where a tool of this name writes, if it does.
fn written_fields(name: &str, arguments: &Value) -> Option<(Access, &'static [Fields])> {
    let is_for_files = pattern!(r"\b(?:files?|director(?:y|ies)|dir|folder|path)\b|^\w+$");
    let does = |verbs: &regex::Regex| verbs.is_match(name) && is_for_files.is_match(name);
    let edits = pattern!(r"\b(?:(?:multi)?edit|editor|write|patch|replace|insert)\b");
    if is_remote(name) || field(arguments, COMMAND) == Some("view") {
        None
    } else if does(pattern!(r"\b(?:copy|cp)\b")) {
        Some((Access::Write, &[DESTINATION]))
    } else if does(pattern!(r"\b(?:move|mv|rename|delete|remove|rm)\b")) {
        Some((Access::Relink, &[PATH, OTHER_PATHS, SOURCE, DESTINATION]))
    } else {
        let makes = pattern!(r"\b(?:create|make|mkdir|touch|save|append|update)\b");
        (edits.is_match(name) || does(makes)).then_some((Access::Write, &[PATH, OTHER_PATHS]))
    }
}
