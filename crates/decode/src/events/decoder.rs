//! From one event to its reports.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{
    Details, NameOrigin, Observation, Report, ReportedCall, SessionId, SessionName, Source,
    StepKind,
};

use super::activity::CALL_ID;
use super::clock::{Clock, END, TIME};
use super::fields::{EventError, Fields, Names, Result};
use super::kind::{KINDS, Kind, TYPE};
use super::scope::Scope;
use super::{activity, call, compression, session, split};
use crate::Rejections;

const SESSION: Names = &["session_id", "session", "conversation_id"];
/// Exported steps are kept apart from the user's own, so that one can be a copy of the other.
const EXPORT_CHANNEL: &str = "export";

/// Turns the events of one file, or of one delivery, into reports. It must be given them in order
/// and from the first, or else be saved and restored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decoder {
    clock: Clock,
    /// How many events with no id have said the same, by a digest of what they said.
    seen: HashMap<String, u64>,
    /// Its name, and how many of its events have been named after it.
    delivery: Option<(String, u64)>,
    session: Option<SessionName>,
}

#[derive(Debug, Default)]
pub struct Decoded {
    pub reports: Vec<Report>,
    pub accepted: usize,
    pub rejected: Rejections<Rejection>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// From 1.
    pub line: usize,
    pub error: EventError,
}

impl Decoder {
    /// Reading the file again gives the same keys. Events before any with a time are of
    /// `written_at`, which should be when the file was last written.
    pub fn of_file(written_at: Timestamp) -> Self {
        let clock = Clock::new(written_at, true);
        Self { clock, seen: HashMap::new(), delivery: None, session: None }
    }

    /// For events that arrive `now`. Only a resend of the delivery may have the same name.
    pub fn of_delivery(name: String, now: Timestamp) -> Self {
        Self { clock: Clock::new(now, false), delivery: Some((name, 0)), ..Self::of_file(now) }
    }

    /// For a delivery that goes on: the next events arrive `now`.
    pub fn advance_to(&mut self, now: Timestamp) {
        self.clock.advance_to(now);
    }

    /// Sets the session of events that name none.
    #[must_use]
    pub fn in_session(self, origin: NameOrigin, id: impl Into<SessionId>) -> Self {
        Self { session: Some(SessionName { origin, id: id.into() }), ..self }
    }

    /// All the events of a text that [`split`] can cut. A bad one does not lose the others.
    pub fn decode_all(&mut self, text: &str) -> Decoded {
        let mut decoded = Decoded::default();
        for (line, event) in split(text) {
            match event.and_then(|event| self.decode(event)) {
                Ok(reports) => {
                    decoded.reports.extend(reports);
                    decoded.accepted += 1;
                }
                Err(error) => decoded.rejected.push(Rejection { line, error }),
            }
        }
        decoded
    }

    pub fn decode(&mut self, event: Value) -> Result<Vec<Report>> {
        let mut fields = Fields::of(event)?;
        let given_id = fields.text(&["id", "event_id"])?;
        let id = given_id.clone().unwrap_or_else(|| self.name(&fields));
        let kind = fields.word(TYPE, KINDS)?.ok_or(EventError::Missing(TYPE[0]))?;
        let named = fields.text(SESSION)?;
        let named = named.map(|id| SessionName { origin: NameOrigin::Agent, id: id.into() });
        let session = named.or_else(|| self.session.clone());
        let session = session.ok_or(EventError::Missing(SESSION[0]))?;
        let scope = Scope(&session.id);

        let revision = fields.parsed(&["revision"])?.unwrap_or(0);
        let labels = session::labels(&mut fields, kind)?;
        let (mut placement, native) = scope.placement(&id, &mut fields)?;
        let span = self.clock.span(&mut fields, placement.is_exported())?;
        let mut details = Details::default();
        let kind = compression::as_action(&mut fields, kind)?;
        let subjects = match kind {
            Kind::Step(StepKind::Model) => {
                vec![ReportedCall { native, ..call::read(&mut fields, span, &scope)? }.into()]
            }
            Kind::Step(_) | Kind::ToolResult | Kind::Compression => {
                let mut activity = activity::read(&mut fields, kind, span, &mut details)?;
                if kind == Kind::Step(StepKind::Process) {
                    activity.summary.process = scope.process(&mut fields)?;
                }
                vec![scope.with_call_id(activity, given_id, &mut placement).into()]
            }
            Kind::HttpRequest => vec![activity::http_request(&mut fields, span)?],
            Kind::Marks => vec![session::annotation(&mut fields, span, &scope)?],
            Kind::Tags | Kind::SessionStart | Kind::SessionEnd => {
                session::read(&mut fields, kind, span)?
            }
        };
        details.attributes = fields.into_attributes()?;

        let channel = match kind {
            Kind::Marks => Observation::AFTERWARDS,
            _ if placement.is_exported() => EXPORT_CHANNEL,
            _ => "",
        };
        let report = |subject| Report {
            revision,
            channel: channel.to_owned(),
            names: vec![session.clone()],
            labels: labels.clone(),
            placement: placement.clone(),
            details: std::mem::take(&mut details),
            ..Report::new(Source::Event, scope.key(&id, &subject), subject)
        };
        Ok(subjects.into_iter().map(report).collect())
    }

    /// An id for an event that has none. With no time and no call id, the same words may be a
    /// resend or an agent that repeats itself, and only the delivery tells which.
    fn name(&mut self, fields: &Fields) -> String {
        let is_distinct = [TIME, END, CALL_ID].into_iter().any(|names| fields.has(names));
        let (origin, count) = match &mut self.delivery {
            Some((delivery, count)) if !is_distinct => (delivery.clone(), count),
            _ => {
                let digest = fields.digest();
                (digest.clone(), self.seen.entry(digest).or_default())
            }
        };
        *count += 1;
        format!("{origin}#{count}")
    }
}
