//! The crate's private parsers, for the fuzz targets.

use std::path::Path;

use http::HeaderMap;
use serde_json::Value;
use url::Url;
use wakeline_model::redact::Redaction;
use wakeline_store::Term;

use crate::agents::{self, Sequel};
use crate::index::Terms;
pub use crate::record::credentials;
pub use crate::record::media::{extract as extract_media, restore as restore_media};
use crate::run::{Environment, Program};
use crate::{record, run};

/// The agent's arguments for taking up `conversation` again, if the command starts one that can.
pub fn resumed<'a>(command: &'a [String], conversation: &'a str) -> Option<Vec<&'a str>> {
    let program = Program::of(command, &Environment::default(), Path::new("/"));
    let (resume, earlier) = (program.agent?.resume.as_ref()?, &command[program.position? + 1..]);
    (resume.arguments)(earlier, Sequel { conversation, prompt: "Go on.", has_terminal: true })
}

pub fn base_url(variable: &str, text: &str) -> Option<Url> {
    run::parse_base_url(variable, text)
}

pub fn conversations(headers: &HeaderMap, settings: &Value) -> Vec<String> {
    agents::identify(headers, settings).conversations
}

pub fn traceparent(headers: &HeaderMap) -> Option<(String, String)> {
    record::trace(headers)
}

pub fn search_terms(text: &str) -> Vec<Term> {
    Terms::of(text)
}

pub fn redact_variable(name: &str, value: &str, redaction: Redaction<'_>) -> String {
    record::redact_variable(name, value, redaction)
}

#[cfg(target_os = "linux")]
pub fn redact_command(command: &[String], redaction: Redaction<'_>) -> String {
    record::command_line(command, redaction)
}
