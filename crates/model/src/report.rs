//! What a source other than the wire tells, in a form that belongs to no format: what decoding
//! hands to recording. It is not redacted, so it is never stored or logged.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    ActivitySummary, Annotation, Api, CacheMarker, CallIds, CallSummary, Exit, Labels, Message,
    NameOrigin, Note, ObservationKey, Part, Placement, SessionId, SessionName, Source,
    ToolDefinition, ToolResult, UnknownRequest,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// What a resend repeats, and nothing else does.
    pub key: ObservationKey,
    /// For what its source goes on writing: of the reports with one key, the highest stands.
    pub revision: u32,
    pub source: Source,
    /// See [`Observation::channel`](crate::Observation::channel).
    pub channel: String,
    pub names: Vec<SessionName>,
    pub labels: Labels,
    pub placement: Placement,
    pub details: Details,
    pub subject: Subject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Call(Box<ReportedCall>),
    Activity(Box<ReportedActivity>),
    Request(UnknownRequest),
    Note(Timestamp, Note),
    /// The agent's process ended.
    Exit(Timestamp, Exit),
}

/// What a step holds beyond the fields of its kind.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Details {
    #[serde(skip_serializing_if = "Value::is_null", serialize_with = "crate::nesting::value")]
    pub input: Value,
    /// A thought's text, a decision's choice, a state's new value, a span's result.
    #[serde(skip_serializing_if = "Value::is_null", serialize_with = "crate::nesting::value")]
    pub output: Value,
    /// Whatever the source said that no other field took.
    #[serde(skip_serializing_if = "Map::is_empty", serialize_with = "crate::nesting::fields")]
    #[schema(value_type = std::collections::BTreeMap<String, Value>)]
    pub attributes: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReportedCall {
    pub summary: CallSummary,
    pub ids: CallIds,
    pub input: Input,
    /// Each tool call in it becomes a step. Media is a URL, or a `data:` URL.
    pub output: Vec<Part>,
    pub sub_agent: Option<SubAgent>,
    /// Whether it stands beside the conversation, as a call for a title does.
    pub is_side: bool,
    /// Whether it is only some messages of the call that `ids.span` names, and more may come.
    pub is_fragment: bool,
    /// Of a call that was exported from the wire.
    pub native: Option<Box<NativeCall>>,
}

/// The provider's own JSON. It is stored in place of the neutral form.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NativeCall {
    pub api: Api,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<NativeRequest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Value>,
}

/// The pieces that a [`SplicedPrompt`] does not repeat.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NativeRequest {
    pub settings: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub system: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Value>,
    /// See [`Context::cache_markers`](crate::Context::cache_markers).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cache_markers: Vec<(usize, Vec<CacheMarker>)>,
}

/// What a model was sent, as far as the source knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Input {
    #[default]
    Unknown,
    Whole(Prompt),
    /// For sources that write each message once.
    Continued {
        /// The call before it in its thread, which must have been reported earlier.
        after: Option<ObservationKey>,
        /// Whether the history of `after` and its reply come first. Not so after a compaction.
        keeps_history: bool,
        /// The new messages. An empty system prompt or list of tools is the same as before.
        prompt: Prompt,
    },
    Spliced(SplicedPrompt),
}

/// A prompt that is told by how it differs from an earlier call's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SplicedPrompt {
    /// A call that is stored, or whose prompt was spliced too.
    pub after: Option<ObservationKey>,
    /// `None` if it is the same as before.
    pub system: Option<Vec<Part>>,
    pub tools: Option<Vec<ToolDefinition>>,
    /// Whether it had tools whose definitions were not kept.
    pub has_withheld_tools: bool,
    pub messages: Vec<Splice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Splice {
    New(Message),
    /// Of the earlier call's messages, with its reply as the last.
    Repeat(Range<usize>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub system: Vec<Part>,
    pub tools: Vec<ToolDefinition>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubAgent {
    pub id: String,
    /// The id of the tool call that started it, where the source says.
    pub caller: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReportedActivity {
    pub summary: ActivitySummary,
    /// Of a tool.
    pub arguments: Option<Value>,
    /// Of a tool. It shares its storage with a `Role::Tool` message that holds only this result.
    pub result: Option<ToolResult>,
}

impl Report {
    /// Of no session yet.
    pub fn new(
        source: Source,
        key: impl Into<ObservationKey>,
        subject: impl Into<Subject>,
    ) -> Self {
        Self {
            key: key.into(),
            revision: 0,
            source,
            channel: String::new(),
            names: Vec::new(),
            labels: Labels::default(),
            placement: Placement::default(),
            details: Details::default(),
            subject: subject.into(),
        }
    }

    #[must_use]
    pub fn named(mut self, origin: NameOrigin, id: impl Into<SessionId>) -> Self {
        self.names.push(SessionName { origin, id: id.into() });
        self
    }

    /// When the whole of it was known.
    pub fn at(&self) -> Timestamp {
        match &self.subject {
            Subject::Call(call) => call.summary.ended_at,
            Subject::Activity(activity) => activity.summary.ended_at,
            Subject::Request(request) => request.ended_at,
            Subject::Note(at, _) | Subject::Exit(at, _) => *at,
        }
    }

    pub fn call(&self) -> Option<&ReportedCall> {
        match &self.subject {
            Subject::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn activity(&self) -> Option<&ReportedActivity> {
        match &self.subject {
            Subject::Activity(activity) => Some(activity),
            _ => None,
        }
    }
}

impl Splice {
    pub fn as_new(&self) -> Option<&Message> {
        match self {
            Self::New(message) => Some(message),
            Self::Repeat(_) => None,
        }
    }
}

impl Details {
    /// For a model call, whose input and output are its messages.
    #[must_use]
    pub fn into_attributes(self) -> Self {
        let Self { input, output, mut attributes } = self;
        let given =
            [("input", input), ("output", output)].into_iter().filter(|(_, it)| !it.is_null());
        attributes.extend(given.map(|(name, value)| (name.to_owned(), value)));
        Self { attributes, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.input.is_null() && self.output.is_null() && self.attributes.is_empty()
    }
}

impl From<CallSummary> for ReportedCall {
    fn from(summary: CallSummary) -> Self {
        Self {
            summary,
            ids: CallIds::default(),
            input: Input::Unknown,
            output: Vec::new(),
            sub_agent: None,
            is_side: false,
            is_fragment: false,
            native: None,
        }
    }
}

impl From<ActivitySummary> for ReportedActivity {
    fn from(summary: ActivitySummary) -> Self {
        Self { summary, arguments: None, result: None }
    }
}

impl Subject {
    pub fn annotation(at: Timestamp, annotation: Annotation) -> Self {
        Self::Note(at, Note { annotation: Some(Box::new(annotation)), ..Note::default() })
    }
}

impl From<ReportedCall> for Subject {
    fn from(call: ReportedCall) -> Self {
        Self::Call(Box::new(call))
    }
}

impl From<ReportedActivity> for Subject {
    fn from(activity: ReportedActivity) -> Self {
        Self::Activity(Box::new(activity))
    }
}

impl From<ActivitySummary> for Subject {
    fn from(summary: ActivitySummary) -> Self {
        ReportedActivity::from(summary).into()
    }
}
