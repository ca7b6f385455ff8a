//! What the `agentops` package sends apart from OTLP: the JSON API of 0.3, and the log of 0.4.

mod event;
mod llm;
mod session;

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::{ActivitySummary, NameOrigin, Report, Source, StepKind, Subject};

pub use self::event::events;
pub use self::session::{agent, session, session_id};
use crate::json::{Read, fingerprint};
use crate::time::parse_time;

/// The calls and steps of 0.3 are its own spans, in another envelope.
const CHANNEL: &str = "agentops";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is missing or not valid")]
pub struct BadField(pub &'static str);

/// What a program printed, which 0.4 uploads as its first trace ends. `trace` is in decimal.
pub fn log(body: &Value, trace: &str, now: Timestamp) -> Result<Vec<Report>, BadField> {
    let trace = trace.trim().parse::<u128>().map_err(|_| BadField("Trace-Id"))?;
    let trace = format!("{trace:032x}");
    let Some(text) = body["body"].text() else { return Ok(Vec::new()) };
    let step = ActivitySummary::new(StepKind::Other, Some("log".to_owned()), now, now);
    let mut report = report(&trace, "log", step).named(NameOrigin::Trace, trace);
    report.details.output = text.into();
    Ok(vec![report])
}

fn key(session: &str, id: &str) -> String {
    format!("agentops/{session}/{id}")
}

fn report(session: &str, id: &str, subject: impl Into<Subject>) -> Report {
    Report { channel: CHANNEL.to_owned(), ..Report::new(Source::Otlp, key(session, id), subject) }
}

fn in_session(session: &str, id: &str, subject: impl Into<Subject>) -> Report {
    report(session, id, subject).named(NameOrigin::Agent, session)
}

/// Programs set these themselves, and may leave out the offset or give seconds since 1970.
fn time(value: &Value) -> Option<Timestamp> {
    if let Some(seconds) = value.as_f64() {
        return Timestamp::from_microsecond((seconds * 1e6) as i64).ok();
    }
    parse_time(value.text()?)
}

/// For what has no id of its own.
fn digest(value: &Value) -> String {
    fingerprint(value)[..16].to_owned()
}
