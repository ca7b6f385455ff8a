//! A tool call: both readers of shell commands, patches, scripts, and the rules for approval.
//!
//! The input is the tool's name on a line, and its arguments as JSON or as free text.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};
use wakeline_analyze::reach::{Reach, mentions};
use wakeline_analyze::{command_of, signs};
use wakeline_fuzz::KEY;
use wakeline_heal::approve::Policy;
use wakeline_model::{Part, Reply, ToolCall};

const HELD_COMMAND: &str = "rm -r";

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let rules = json!([{"tool": "delete_*"}, {"command": HELD_COMMAND}, {"arguments": "passwd"}]);
    serde_json::from_value(json!({"rules": rules})).expect("the rules are valid")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(&String::from_utf8_lossy(input)));
wakeline_fuzz::use_structured_mutator!();

fn check(input: &str) {
    let Some((name, text)) = input.split_once('\n') else { return };
    let arguments = serde_json::from_str::<Value>(text).unwrap_or_else(|_| text.into());
    let call = ToolCall { id: None, name: name.to_owned(), arguments };

    signs::intent(&KEY, name, &call.arguments, name == "Task");

    let (folder, home) = (Path::new("/work/my app"), Some(Path::new("/home/user")));
    let Reach { paths, moved_to } = Reach::of(&call, folder, home);
    let reached = paths.into_iter().map(|(_, path)| path).chain(moved_to);
    for path in reached.chain(mentions(text, home, &[folder])) {
        assert!(path.is_absolute(), "{} is not absolute", path.display());
    }

    let must_wait = command_of(&call).is_some_and(|command| command.contains(HELD_COMMAND));
    let reply = Reply { parts: vec![Part::ToolCall(call)], ..Reply::default() };
    let doubts = POLICY.doubts(&reply, || false);
    assert!(!must_wait || !doubts.is_empty(), "a command passes its rule");
}
