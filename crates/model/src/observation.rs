//! What one source saw. Observations are stored, redacted, and never updated; everything else
//! is folded from them. Their JSON is therefore a storage format: only ever add to it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Activity, Annotation, Digest, Exit, Labels, Launch, ModelCall, ObservationKey, Placement,
    Project, SessionId, SessionName, SessionStatus, Source, StepId, Tuning, Vitals, is_default,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub key: ObservationKey,
    /// Of the observations with one key, only the highest revision is folded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
    pub project: Project,
    pub source: Source,
    /// Sets apart the ways in which one source tells of the same step, such as a span and an
    /// event. Two observations of one source and channel are two steps, whatever ids they share.
    #[serde(default, skip_serializing_if = "is_default")]
    pub channel: String,
    /// When the whole of it was known. A session's observations fold in this order.
    pub observed_at: Timestamp,
    /// Names that were seen together, and so are aliases of one session.
    pub names: Vec<SessionName>,
    pub labels: Labels,
    #[serde(default, skip_serializing_if = "is_default")]
    pub placement: Placement,
    /// A [`Document::Details`](crate::Document::Details).
    #[serde(default, skip_serializing_if = "is_default")]
    pub details: Option<Digest>,
    /// How the recorder had its detectors set, if not by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tuning: Option<Arc<Tuning>>,
    /// The name of the token with which another Wakeline pushed it here. Its source is then only
    /// what that one claims.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forwarded_by: Option<String>,
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    RunStarted(Launch),
    RunEnded(Exit),
    ModelCall(Box<ModelCall>),
    UnknownRequest(UnknownRequest),
    Activity(Box<Activity>),
    Note(Note),
    /// Calls that were forwarded and could not be recorded.
    Loss {
        calls: u64,
    },
}

/// What a source says of a session, with no step to it. An empty one still carries its labels.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub title: Option<String>,
    pub verdict: Option<SessionStatus>,
    /// The session whose history this one began with a copy of.
    pub forked_from: Option<SessionId>,
    /// In all, so far.
    pub dropped_calls: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vitals: Option<Vitals>,
    /// Only on the channel [`Observation::AFTERWARDS`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotation: Option<Box<Annotation>>,
    /// Says that this store has let go of the session's content up to the note's time. Only on that
    /// channel too.
    #[serde(skip_serializing_if = "is_default")]
    pub pruned: bool,
    /// Those that sampling left out, and that this note stands for.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped_thoughts: u64,
}

/// A request to an API that no decoder knows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnknownRequest {
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub method: String,
    pub url: String,
    pub http_status: Option<u16>,
}

impl Observation {
    /// For what a person does to a session, which does not keep it going.
    pub const AFTERWARDS: &str = "afterwards";
    /// For a command that `wakeline exec` ran.
    pub const EXEC: &str = "exec";

    /// Of no session yet.
    pub fn new(source: Source, key: ObservationKey, observed_at: Timestamp, event: Event) -> Self {
        Self {
            key,
            revision: 0,
            project: Project::default(),
            source,
            channel: String::new(),
            observed_at,
            names: Vec::new(),
            labels: Labels::default(),
            placement: Placement::default(),
            details: None,
            tuning: None,
            forwarded_by: None,
            event,
        }
    }

    pub fn step_id(&self) -> StepId {
        self.placement.id.clone().unwrap_or_else(|| StepId::of(&self.key))
    }

    pub fn model_call(&self) -> Option<&ModelCall> {
        match &self.event {
            Event::ModelCall(call) => Some(call),
            _ => None,
        }
    }

    pub fn annotation(&self) -> Option<&Annotation> {
        match &self.event {
            Event::Note(note) => note.annotation.as_deref(),
            _ => None,
        }
    }

    pub fn is_afterwards(&self) -> bool {
        self.channel == Self::AFTERWARDS
    }

    pub fn tells_of_pruning(&self) -> bool {
        matches!(&self.event, Event::Note(note) if note.pruned)
    }

    pub fn started_at(&self) -> Timestamp {
        match &self.event {
            Event::ModelCall(call) => call.summary.started_at,
            Event::UnknownRequest(request) => request.started_at,
            Event::Activity(activity) => activity.summary.started_at,
            _ => self.observed_at,
        }
    }
}
