//! `exec` and `mcp wrap` report the command that they start as one line of text.

use serde_json::Value;
use wakeline_decode::mcp::LOCATOR;
use wakeline_model::redact::{Redaction, has_placeholder};
use wakeline_model::{Observation, Report, Source, Subject};

use crate::record::{command_line, redact_script};

pub(super) fn redact(report: &mut Report, redaction: Redaction<'_>) {
    if report.source == Source::Mcp
        && let Some(Value::String(locator)) = report.details.attributes.get_mut(LOCATOR)
    {
        redact_script(locator, redaction);
    }
    if report.channel == Observation::EXEC
        && let Subject::Activity(tool) = &mut report.subject
        && let Some(arguments) = &mut tool.arguments
        && let Some(Value::String(line)) = arguments.get_mut("command")
    {
        // By its words, as their quotes can hide a secret's shape.
        let redacted = shlex::split(line).map(|words| command_line(&words, redaction));
        if let Some(redacted) = redacted.filter(|it| has_placeholder(it)) {
            *line = redacted;
        }
    }
}
