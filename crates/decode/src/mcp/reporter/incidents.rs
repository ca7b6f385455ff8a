//! What goes wrong on a connection, and belongs to no request.

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::redact::whole_words;
use wakeline_model::{ActivitySummary, StepKind, StepStatus, Thread};

use super::Reporter;
use crate::mcp::{Side, content};

/// A server that logs to its standard output would otherwise bury its calls.
const MOST_INCIDENTS: usize = 20;
const LONGEST_QUOTE: usize = 2000;

enum Fault {
    Error(String),
    /// The connection may have worked all the same.
    Problem(String),
}

impl Reporter {
    pub(in crate::mcp) fn stray_text(&mut self, from: Side, text: &str, at: Timestamp) {
        let problem = format!("the {} wrote a line that is not JSON-RPC", from.name());
        let mut quote = whole_words(text, LONGEST_QUOTE).to_owned();
        quote.extend((quote.len() < text.len()).then_some('…'));
        self.minor_incident("stray text", Fault::Problem(problem), quote.into(), at);
    }

    pub(in crate::mcp) fn stray_error(&mut self, error: Value, at: Timestamp) {
        self.minor_incident("error", Fault::Error(content::error_message(&error)), error, at);
    }

    pub(in crate::mcp) fn logged_error(&mut self, params: Value, at: Timestamp) {
        let data = &params["data"];
        let message = data.as_str().or(data["message"].as_str()).unwrap_or("an error was logged");
        self.minor_incident("log", Fault::Error(message.to_owned()), params, at);
    }

    pub(in crate::mcp) fn loss(&mut self, cause: &str, at: Timestamp) {
        let problem = format!("messages were relayed and not recorded: {cause}");
        self.incident("gap", Fault::Problem(problem), Value::Null, at);
    }

    pub(in crate::mcp) fn death(&mut self, how: String, at: Timestamp) {
        self.incident("exit", Fault::Error(how), Value::Null, at);
    }

    fn minor_incident(&mut self, name: &str, fault: Fault, output: Value, at: Timestamp) {
        self.incidents += 1;
        if self.incidents <= MOST_INCIDENTS {
            self.incident(name, fault, output, at);
        } else if self.incidents == MOST_INCIDENTS + 1 {
            self.loss(&format!("only {MOST_INCIDENTS} stray lines and errors are kept"), at);
        }
    }

    fn incident(&mut self, name: &str, fault: Fault, output: Value, at: Timestamp) {
        let name = format!("{name} {}", self.server_name());
        let mut summary = ActivitySummary::new(StepKind::Other, Some(name), at, at);
        summary.pid = self.transport.pid;
        match fault {
            Fault::Error(error) => {
                (summary.status, summary.error) = (StepStatus::Error, Some(error))
            }
            Fault::Problem(problem) => summary.problem = Some(problem),
        }
        let step = self.new_step();
        let mut report = self.report(summary);
        (report.placement.thread, report.placement.id) = (Some(Thread::side(&step)), Some(step));
        (report.details.output, report.details.attributes) = (output, self.attributes());
        self.reports.push(report);
    }
}
