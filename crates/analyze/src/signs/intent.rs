//! What a tool call sets out to do, by the shape of its arguments and the words of its name.

use serde_json::Value;
use wakeline_model::{Act, DigestKey, Intent, Material, Sample};

use super::edits::{Edit, material};
use super::shell::{Command, shown_file};
use super::{head, phrases, words};
use crate::arguments::{COMMAND, command, field, is_remote, path, scalars, spaced, strings};
use crate::pattern::pattern;

const ARGUMENT_BYTES: usize = 500;
const MOST_WORDS: usize = 16;
const MOST_TARGETS: usize = 8;

const BEFORE: &[&str] = &["old_string", "oldString", "old_str", "old_text", "oldText", "old"];
const AFTER: &[&str] = &[
    "new_string",
    "newString",
    "new_str",
    "new_text",
    "newText",
    "new",
    "new_source",
    "content",
    "contents",
    "file_text",
    "text",
];

/// `delegates` says whether the tool is known to start a sub-agent.
pub fn intent(key: &DigestKey, name: &str, arguments: &Value, delegates: bool) -> Intent {
    let name = spaced(name);
    if let Some(edit) = edit(arguments) {
        return of_edit(key, &edit);
    }
    if let Some(command) = command(&name, arguments) {
        return of_command(key, &command);
    }
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (values, path) =
        (Vec::from_iter(scalars(arguments).into_iter().map(text)), path(arguments));
    let act = if delegates { Act::Delegate } else { act_by_name(&name, arguments) };
    let runs_tests =
        pattern!(r"^(?:py)?tests?$|\b(?:run|execute) (?:\w+ )?tests?\b|\bci\b|\bcheck runs\b")
            .is_match(&name);
    let is_deletion = pattern!(r"\b(?:delete|remove)\b").is_match(&name);
    let whole = values.join("\n");
    let targets = match act {
        Act::Read | Act::Fetch => {
            values.iter().flat_map(|it| targets(head(it, ARGUMENT_BYTES))).collect()
        }
        _ => vec![whole.as_str()],
    };
    Intent {
        act,
        words: sample(
            key,
            values.iter().flat_map(|it| words(head(it, ARGUMENT_BYTES))),
            MOST_WORDS,
        ),
        targets: sample(key, targets.into_iter(), MOST_TARGETS),
        file: path.map(|path| key.mark([path])),
        suite: runs_tests.then(|| key.mark([&name].into_iter().chain(&values))),
        weakens_tests: is_deletion && path.is_some_and(|path| material(path) == Material::Tests),
        added: match act {
            Act::Delegate => phrases::of_brief(key, &whole),
            _ => Sample::default(),
        },
        ..Intent::default()
    }
}

pub(crate) fn act(name: &str, arguments: &Value) -> Act {
    let name = spaced(name);
    let by_edit = edit(arguments).map(|edit| Act::Edit(edit.material()));
    let by_command = || command(&name, arguments).map(|text| Command::new(&text).act());
    by_edit.or_else(by_command).unwrap_or_else(|| act_by_name(&name, arguments))
}

fn of_edit(key: &DigestKey, edit: &Edit<'_>) -> Intent {
    let (removed, added) = phrases::of_edit(key, &edit.before, &edit.after);
    Intent {
        act: Act::Edit(edit.material()),
        targets: file_names(key, edit.paths.iter().copied().filter(|_| edit.before.is_empty())),
        file: edit.paths.first().map(|path| key.mark([path])),
        weakens_tests: edit.weakens_tests(),
        removed,
        added,
        ..Intent::default()
    }
}

fn of_command(key: &DigestKey, text: &str) -> Intent {
    let command = Command::new(text);
    Intent {
        act: command.act(),
        words: sample(key, words(head(text, ARGUMENT_BYTES)), MOST_WORDS),
        targets: match command.act() {
            Act::Edit(_) => file_names(key, command.written_files()),
            _ => sample(key, command.targets().iter().map(AsRef::as_ref), MOST_TARGETS),
        },
        removed: file_names(key, command.deleted_tests()),
        file: shown_file(text).map(|path| key.mark([path])),
        suite: command.suite().map(|words| key.mark(words)),
        weakens_tests: command.weakens_tests(),
        ..Intent::default()
    }
}

fn act_by_name(name: &str, arguments: &Value) -> Act {
    let path = path(arguments);
    let waits = pattern!(r"\b(?:wait|sleep|poll)\b|\b(?:bash|task|command|process) output\b");
    let delegates = pattern!(r"\b(?:sub)?agent$|\b(?:delegate|handoff|spawn|coworker)\b");
    let edits = pattern!(r"\b(?:edit|write|patch|replace|insert)\b");
    let changes = pattern!(r"\b(?:create|delete|remove|update|move|rename|set|add|send|cancel)\b");
    let looks = pattern!(
        r"\b(?:read|get|list|ls|search|find|grep|glob|view|open|fetch|lookup|query|show|extract|calculate|compute)\b"
    );
    let notes = pattern!(
        r"\b(?:think|thinking|sequentialthinking|todos?|todowrite|reflect)\b|^update (?:plan|topic)$"
    );
    let writes_rows = pattern!(
        r"^\s*(?i-u:insert into|update \w+ set|delete from|create table|alter table|drop )"
    );
    let verb = field(arguments, COMMAND).unwrap_or_default();
    let is_local = !is_remote(name)
        && (path.is_some() || pattern!(r"\b(?:files?|grep|glob|code)\b").is_match(name));
    match name {
        _ if verb == "view" => Act::Read,
        _ if waits.is_match(name) => Act::Wait,
        _ if name.ends_with("stdin") => match field(arguments, &["chars"]) {
            None | Some("") => Act::Wait,
            Some(_) => Act::Run,
        },
        _ if notes.is_match(name) => Act::Note,
        _ if delegates.is_match(name) => Act::Delegate,
        _ if changes.is_match(name)
            || strings(arguments).iter().any(|it| writes_rows.is_match(it)) =>
        {
            Act::Change
        }
        _ if edits.is_match(name) || (path.is_some() && edits.is_match(verb)) => {
            Act::Edit(path.map_or(Material::Code, material))
        }
        _ if looks.is_match(name) => {
            if is_local {
                Act::Read
            } else {
                Act::Fetch
            }
        }
        _ => Act::Run,
    }
}

fn edit(arguments: &Value) -> Option<Edit<'_>> {
    let holders = [arguments, &arguments["input"], &arguments["patch"], &arguments["command"][1]];
    let mut texts = holders.into_iter().filter_map(Value::as_str).chain(field(arguments, COMMAND));
    let patch = texts.find(|text| text.contains("*** Begin Patch"));
    if let Some(patch) = patch.or_else(|| field(arguments, &["patch", "diff"])) {
        let mut edit = Edit::of_patch(patch);
        edit.paths.extend(path(arguments));
        return Some(edit);
    }
    let path = path(arguments)?;
    let changes =
        arguments["edits"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let all = |names| Vec::from_iter(changes.iter().filter_map(|change| field(change, names)));
    let (before, after) = (all(BEFORE), all(AFTER));
    (!before.is_empty() || !after.is_empty()).then(|| Edit {
        paths: vec![path],
        before: before.join("\n"),
        after: after.join("\n"),
        deletes_tests: false,
    })
}

/// A value of a word or two is a name. In free text, only what looks like an id is.
fn targets(value: &str) -> impl Iterator<Item = &str> {
    let is_name = value.split_whitespace().nth(2).is_none();
    let is_id = |word: &&str| word.contains(|c: char| c.is_ascii_digit() || "/_@".contains(c));
    is_name
        .then_some(value)
        .into_iter()
        .chain(value.split_whitespace().filter(move |it| !is_name && is_id(it)))
}

fn file_names<'a>(key: &DigestKey, paths: impl Iterator<Item = &'a str>) -> Sample {
    sample(key, paths.filter_map(|path| path.rsplit('/').next()), MOST_TARGETS)
}

fn sample<'a>(key: &DigestKey, members: impl Iterator<Item = &'a str>, most: usize) -> Sample {
    Sample::of(key, members.map(|it| Sample::hash(it.to_ascii_lowercase())).collect(), most)
}
