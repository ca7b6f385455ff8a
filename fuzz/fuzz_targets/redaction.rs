//! Redaction: no text around a secret may hide it.
//!
//! The input is any text. It is read as JSON, as tags, as a variable and as a command too.

#![no_main]

use std::sync::LazyLock;

use serde_json::Value;
use wakeline_engine::fuzzing;
use wakeline_fuzz::KEY;
use wakeline_model::redact::{Preset, Redactor, Rule, has_placeholder};
use wakeline_model::{Tags, parse_tag};

/// In two parts, so that no scanner takes it for a leak.
const TOKEN: &str = concat!("ghp", "_0PlantedByTheFuzzer1PlantedByTheFuzzer");

static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
    let presets = [Preset::Email, Preset::Phone, Preset::Card];
    Redactor::new(KEY.clone(), presets.map(Rule::from))
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(&String::from_utf8_lossy(input)));
wakeline_fuzz::use_structured_mutator!();

fn check(text: &str) {
    let credentials = ["a-known-credential".to_owned()];
    let redaction = REDACTOR.with(&credentials);

    let planted = with_token(text);
    let redacted = redaction.text(&planted);
    assert!(!redacted.contains(TOKEN) && has_placeholder(&redacted), "it is left in {redacted:?}");

    redaction.tags(&mut Tags::from_iter(text.lines().filter_map(parse_tag)));
    if let Some((name, value)) = text.split_once('=') {
        fuzzing::redact_variable(name, value, redaction);
    }
    #[cfg(target_os = "linux")]
    fuzzing::redact_command(&Vec::from_iter(text.lines().map(str::to_owned)), redaction);

    if let Ok(mut json) = serde_json::from_str::<Value>(text) {
        redaction.json(&mut json.clone());
        plant_in_strings(&mut json);
        redaction.json(&mut json);
        assert!(!json.to_string().contains(TOKEN), "it is left in {json}");
    }
}

fn with_token(text: &str) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    format!("{before} {TOKEN}{after}")
}

fn plant_in_strings(json: &mut Value) {
    match json {
        Value::String(text) => *text = with_token(text),
        Value::Array(items) => items.iter_mut().for_each(plant_in_strings),
        Value::Object(fields) => fields.values_mut().for_each(plant_in_strings),
        _ => {}
    }
}
