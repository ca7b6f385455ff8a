//! What the engine reads by itself: the settings file, a call's headers and media, the texts to
//! search and the lists of work in them, and how an agent is started.
//!
//! The first line of the input says what the rest is.

#![no_main]

use std::collections::HashMap;

use http::Method;
use serde_json::Value;
use wakeline_engine::{config, fuzzing, read, run};
use wakeline_fuzz::{KEY, Message, first_line};
use wakeline_model::CapturedRequest;

const PLANTED: &str = "PlantedByTheFuzzer";

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));
wakeline_fuzz::use_structured_mutator!();

fn check(input: &[u8]) {
    let Some((kind, bytes)) = first_line(input) else { return };
    let text = String::from_utf8_lossy(bytes);
    match kind {
        "settings" => check_settings(&text),
        "request" => _ = check_request(bytes),
        "media" => check_media(&text),
        "terms" => check_terms(&text),
        "todos" => _ = read::todos_in_script(&text),
        "command" => check_command(&text),
        "variables" => text.lines().for_each(check_variable),
        _ => {}
    }
}

fn check_settings(text: &str) {
    // Without the token, the error may quote the file.
    for file in [text.to_owned(), format!("{text}\n[team]\ntoken = '{PLANTED}'")] {
        let Err(error) = config::parse_file(&file) else { continue };
        let said = format!("{error:#}");
        assert!(text.contains(PLANTED) || !said.contains(PLANTED), "{said} shows a token");
    }
}

/// A [`Message`] that starts with a URL.
fn check_request(bytes: &[u8]) -> Option<()> {
    let Message { start, headers, body } = Message::read(bytes)?;
    fuzzing::conversations(&headers, &serde_json::from_slice::<Value>(body).unwrap_or_default());
    if let Some((trace, span)) = fuzzing::traceparent(&headers) {
        assert_eq!((trace.len(), span.len()), (32, 16));
    }
    let (method, url) = (Method::POST, start.parse().ok()?);
    fuzzing::credentials(&CapturedRequest { method, url, headers, body: Vec::new() });
    Some(())
}

/// JSON, or else one string.
fn check_media(text: &str) {
    let sent = serde_json::from_str::<Value>(text).unwrap_or_else(|_| text.into());
    let (mut json, mut kept) = (sent.clone(), HashMap::new());
    fuzzing::extract_media(&mut json, &mut |bytes| {
        let digest = KEY.digest([&bytes]);
        kept.insert(digest, bytes);
        digest
    });
    fuzzing::restore_media(&mut json, &mut |digest| kept.get(&digest).cloned());
    assert_eq!(json, sent, "the media does not go back");
}

fn check_terms(text: &str) {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let mut terms = fuzzing::search_terms(text);
    terms.sort_unstable();
    for part in [start, end] {
        let is_found = fuzzing::search_terms(part).iter().all(|it| terms.binary_search(it).is_ok());
        assert!(is_found, "a search for {part:?} misses the text");
    }
}

/// A word on each line. None is left a path, since the program that one names would be opened.
fn check_command(text: &str) {
    let command = Vec::from_iter(text.lines().map(|word| word.replace('/', "")));
    if let Some(arguments) = fuzzing::resumed(&command, PLANTED) {
        assert!(arguments.contains(&PLANTED), "{arguments:?} resume no conversation");
    }
}

fn check_variable(line: &str) {
    let Some((name, (_, value))) = run::dot_env_name(line).zip(line.split_once('=')) else {
        return;
    };
    if let Some(url) = fuzzing::base_url(&name, value) {
        assert!(matches!(url.scheme(), "http" | "https") && url.has_host(), "{url}");
    }
}
