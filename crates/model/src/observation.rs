//! What one source saw. Observations are stored, redacted, and never updated; everything else
//! is folded from them. Their JSON is therefore a storage format: only ever add to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Activity, Annotation, Digest, ModelCall, ObservationKey, Project, SessionId, SessionStatus,
    StepId, Tags, Task, Thread, Tuning, Vitals, is_default,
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

/// Where sources disagree, the one that sorts first is believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Proxy,
    /// The supervisor of a `wakeline run`.
    Run,
    /// The kernel, through `wakeline trace`.
    Ebpf,
    Mcp,
    /// An agent's own log, or another file of whole conversations.
    Log,
    Otlp,
    /// The user's own events.
    Event,
}

/// Where a step stands, as far as its source says. The fold works out the rest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// For a step that was exported. Any other has the id [`StepId::of`] its key.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<StepId>,
    /// It may come later, or never.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<StepId>,
    /// With a task, a call is placed by this alone and not by its history. Any one step or note
    /// of a task may give the title.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<Task>,
    #[serde(skip_serializing_if = "is_default")]
    pub thread: Option<Thread>,
    /// Those that first saw a step that was exported.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Vec<Source>,
    /// Other ids by which the step's children may name it.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<StepId>,
    /// The model call that asked for a tool that was exported, and its place in the reply.
    #[serde(skip_serializing_if = "is_default")]
    pub caller: Option<(StepId, usize)>,
    /// See [`Remarks::is_derived`](crate::Remarks::is_derived). For a step that was exported.
    #[serde(skip_serializing_if = "is_default")]
    pub is_derived: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionName {
    pub origin: NameOrigin,
    pub id: SessionId,
}

/// Who gave a session a name. A session is shown under the name whose origin sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameOrigin {
    /// The `x-wakeline-session` header.
    Header,
    /// The id of a row in a data set. The importer takes it away if another session has it.
    Row,
    /// The agent's own conversation id.
    Agent,
    /// The Wakeline process that recorded it.
    Run,
    /// A trace id, given only where nothing else names the session.
    Trace,
}

/// What an observation says about its session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Which instance of the agent it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// The agent as guessed from its traffic, for where nobody says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The systemd unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    /// Of the agent's process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Tags::is_empty")]
    pub tags: Tags,
    /// The session that this one is a replay of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_of: Option<SessionId>,
    /// The model was a script, so the session stays out of totals.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scripted: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub push_limits: BTreeSet<PushLimit>,
}

/// What a run was told of pushing to a team's server. It binds whichever process pushes later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PushLimit {
    Never,
    OnlyMetadata,
    /// As its folder's own file had a `[team]`.
    OnlyFromItsFolder,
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

/// How an agent's process was started.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// Only the program, where the payload policy withholds messages.
    pub command: Vec<String>,
    /// How many there were, in that case.
    #[serde(skip_serializing_if = "is_default")]
    pub withheld_arguments: Option<usize>,
    /// Whether its standard input was a pipe or a file.
    #[serde(skip_serializing_if = "is_default")]
    pub has_piped_input: bool,
    /// Whether `resume` wrote the command, for the agent to take up its own conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub is_rewritten: bool,
    /// The names of the variables that held a provider's key.
    #[serde(skip_serializing_if = "is_default")]
    pub keys: Vec<String>,
    /// Its checks and limits, as TOML, unless the payload policy withholds messages.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Option<String>,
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

/// How an agent's process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// It exited by itself.
    Code(i32),
    /// A signal that no person sent killed it.
    Signal(i32),
    /// The kernel killed it for want of memory.
    OutOfMemory,
    /// A person or a supervisor asked it to stop, and it ended with this code.
    Stopped(i32),
    /// Wakeline was gone before the agent was.
    Unseen,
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

impl Placement {
    /// Whether another fold has settled the step already, so that nothing is inferred from it.
    pub fn is_exported(&self) -> bool {
        !self.sources.is_empty()
    }
}

impl Source {
    /// Whether it is a Wakeline process that stood between the agent and its model.
    pub fn is_in_line(self) -> bool {
        matches!(self, Self::Proxy | Self::Run)
    }

    /// Whether it copies the agent's own calls as they pass, so that two such see them alike.
    pub fn is_tap(self) -> bool {
        matches!(self, Self::Proxy | Self::Ebpf)
    }

    /// Whether it has seen the bytes that the agent and its model sent.
    pub fn is_wire(self) -> bool {
        self.is_in_line() || self == Self::Ebpf
    }
}

impl Labels {
    /// Takes over whatever `later` says.
    pub fn update(&mut self, later: &Self) {
        for (label, later) in [
            (&mut self.agent, &later.agent),
            (&mut self.agent_id, &later.agent_id),
            (&mut self.guessed_agent, &later.guessed_agent),
            (&mut self.user, &later.user),
            (&mut self.host, &later.host),
            (&mut self.folder, &later.folder),
            (&mut self.branch, &later.branch),
            (&mut self.unit, &later.unit),
            (&mut self.container, &later.container),
            (&mut self.pod, &later.pod),
        ] {
            if later.is_some() {
                label.clone_from(later);
            }
        }
        self.pid = later.pid.or(self.pid);
        self.replay_of = later.replay_of.clone().or(self.replay_of.take());
        self.tags.extend(later.tags.clone());
        self.scripted |= later.scripted;
        self.push_limits.extend(&later.push_limits);
    }

    pub fn agent_name(&self) -> Option<&str> {
        self.agent.as_deref().or(self.guessed_agent.as_deref())
    }
}

impl Exit {
    pub const SIGKILL: i32 = 9;

    /// It was stopped, if it died of a hang-up, an interrupt, a broken pipe or a request to
    /// terminate, or exits as a shell does after one.
    #[must_use]
    pub fn unless_told_to_stop(self) -> Self {
        let code = self.code().filter(|code| [1, 2, 13, 15].contains(&(code - 128)));
        code.map_or(self, Self::Stopped)
    }

    /// The code that a shell would report.
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Code(code) | Self::Stopped(code) => Some(code),
            _ => self.signal().map(|signal| signal.saturating_add(128)),
        }
    }

    /// The one that killed it.
    pub fn signal(self) -> Option<i32> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::OutOfMemory => Some(Self::SIGKILL),
            Self::Code(_) | Self::Stopped(_) | Self::Unseen => None,
        }
    }
}
