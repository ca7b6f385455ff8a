//! ATIF exports pass Harbor's validator, and import again to the same steps.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::agents::{claude_code, codex, gemini_cli};
use crate::lab::{self, Lab, scenario, tools};
use crate::provider::{Script, Turn};
use crate::recording::{Recording, record, wakeline};
use crate::task::{ANSWER, COUNT, FAIL, PROMPT, SUB_ANSWER, SUB_PROMPT};

const VALIDATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/clients/python/validate_atif.py");

#[test]
fn claude_code_with_an_outage_and_a_sub_agent() {
    let script = claude_code::delegating_script().with_outage(1);
    scenario(script, |lab| assert_round_trip(lab, &claude_code::command(lab)));
}

#[test]
fn codex_with_a_forked_sub_agent() {
    use codex::{command, delegate, shell, wait_for_sub_agent};
    let script = Script::new(
        PROMPT,
        [shell(FAIL.line), delegate(), wait_for_sub_agent(), Turn::say(ANSWER)],
    )
    .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), Turn::say(SUB_ANSWER)]);
    scenario(script, |lab| assert_round_trip(lab, &command(lab)));
}

#[test]
fn gemini_cli_with_side_calls_and_a_sub_agent() {
    use gemini_cli::{command, delegate, report_back, routing, shell};
    let script = Script::new(PROMPT, [shell(FAIL.line), delegate(), Turn::say(ANSWER)])
        .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), report_back()])
        .with_aside(&routing());
    scenario(script, |lab| assert_round_trip(lab, &command(lab)));
}

#[test]
fn media_is_valid_in_a_folder_and_on_standard_output() {
    scenario(claude_code::short_script(), |lab| {
        let media = |header: &[u8]| {
            let data = BASE64_STANDARD.encode([header, &[7; 80]].concat());
            json!({"type": "media", "source": data})
        };
        let parts = [media(b"\x89PNG\r\n\x1a\n"), media(b"RIFF\0\0\0\0WAVE"), media(b"%PDF-1.7")];
        let messages = json!([{"role": "user", "parts": parts}]);
        let call = json!({"type": "model_call", "messages": messages, "output": "A cat."});
        wakeline(lab, &["event", "--session", "s", &call.to_string()]);

        let folder = export(lab);
        assert_eq!(fs::read_dir(folder.join("media")).unwrap().count(), 2);
        fs::write(folder.join("piped.json"), wakeline(lab, &["export", "--format", "atif"]))
            .unwrap();
        assert_eq!(valid_documents(lab, &folder), 2);
    });
}

#[test]
fn real_programs_recordings_are_valid() {
    let Some(corpus) = wakeline_e2e::corpus("real_programs_recordings_are_valid") else { return };
    scenario(claude_code::short_script(), |lab| {
        for folder in ["transcripts", "trajectories", "otlp"] {
            wakeline(lab, &["import", corpus.join(folder).to_str().unwrap()]);
        }
        assert!(valid_documents(lab, &export(lab)) > 100);
    });
}

fn assert_round_trip(lab: &Lab, agent: &Command) {
    let original = record(lab, agent);
    let examples = wakeline(lab, &["export", "--format", "openai"]);
    assert_eq!(examples.lines().count(), 2, "the agent's and its sub-agent's: {examples}");
    let folder = export(lab);
    assert_eq!(valid_documents(lab, &folder), 1);

    fs::remove_dir_all(lab.sandbox.wakeline_home()).unwrap();
    wakeline(lab, &["import", folder.to_str().unwrap()]);
    let copy = Recording::read(lab);
    let tree = original.tree();
    let without_files = tree.lines().filter(|line| !line.contains("files:"));
    assert_eq!(Vec::from_iter(copy.tree().lines()), Vec::from_iter(without_files));
    assert_eq!(copy.usages(), original.usages());
    assert_eq!(replies(&wakeline(lab, &["export", "--format", "openai"])), replies(&examples));
}

/// With their tools' results.
fn replies(examples: &str) -> Vec<Value> {
    let messages = examples.lines().flat_map(|line| {
        let mut example: Value = serde_json::from_str(line).unwrap();
        serde_json::from_value::<Vec<Value>>(example["messages"].take()).unwrap()
    });
    messages.filter(|it| it["role"] == "assistant" || it["role"] == "tool").collect()
}

fn export(lab: &Lab) -> PathBuf {
    let folder = lab.sandbox.scratch().join("atif");
    wakeline(lab, &["export", "--format", "atif", "--output", folder.to_str().unwrap()]);
    folder
}

fn valid_documents(lab: &Lab, folder: &Path) -> usize {
    let mut validator = lab.command(tools::installed("atif/bin/python"));
    lab::run(validator.arg(VALIDATE).arg(folder)).trim().parse().unwrap()
}
