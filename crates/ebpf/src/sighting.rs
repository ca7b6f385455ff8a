//! What the tracer tells the recorder. It is not redacted, so it is never stored or logged.

use std::fmt;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::{Exchange, Exit, Vitals};

use crate::census::Place;

/// Within one tracer.
pub type AgentId = NonZeroU32;

#[derive(Serialize, Deserialize)]
pub struct Sighting {
    pub agent: AgentId,
    pub news: News,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    /// The first of an agent.
    Found(Box<Agent>),
    Call(Box<Exchange>),
    /// So many requests, which may have been model calls, are lost.
    Missed(u64),
    Act(Act),
    Unread(Unread),
    /// From when to when a process may have made calls before its probes were on.
    Gap(Timestamp, Timestamp),
    Vitals(Vitals),
    /// The agent's own process has ended. Others of its processes may go on.
    Ended(Exit),
    /// The last of an agent.
    Gone,
}

/// A process, with all that it starts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Agent {
    pub root: ProcessId,
    /// Those of its root, the nearest first.
    pub ancestors: Vec<ProcessId>,
    /// Unless no rule knows it.
    pub name: Option<String>,
    pub program: String,
    pub uid: u32,
    pub folder: Option<String>,
    pub place: Place,
    pub started_at: Timestamp,
    /// When the probes began to follow it, if that was not from its start.
    pub joined_at: Option<Timestamp>,
}

/// The same for every tracer in a PID namespace, until the next boot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    pub start_ticks: u64,
}

/// What becomes one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Act {
    pub process: ProcessId,
    pub at: Timestamp,
    pub doing: Doing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Doing {
    /// It is told again whenever it has changed.
    Living(Box<Life>),
    Writing(String),
    Connecting {
        peer: SocketAddr,
        host: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Life {
    pub parent: Option<ProcessId>,
    pub image: Image,
    /// Whether it still runs its parent's image.
    pub is_copy: bool,
    /// The first command that it ran, if it has gone on to another, as shells do.
    pub first_command: Option<Vec<String>>,
    /// Files and connections that came too fast to be a step each.
    pub unlisted: u64,
    pub end: Option<End>,
}

/// What a process runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub command: Vec<String>,
    pub is_command_cut: bool,
    pub program: Option<String>,
    pub folder: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: Timestamp,
    pub exit: Exit,
    pub cpu: Option<Duration>,
}

/// A process spoke TLS to a model's host, and no plaintext was seen.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unread {
    pub at: Timestamp,
    pub pid: u32,
    pub host: String,
    pub why: String,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pid, host, why, .. } = self;
        write!(f, "the calls of process {pid} to {host} were not read, as {why}; ")?;
        f.write_str("the proxy or `import --watch` can record them")
    }
}
