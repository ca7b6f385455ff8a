//! What the user asks for, in a form that can be sent to the tracer.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Users {
    All,
    Only(Vec<u32>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// The first that matches counts, and all come before those built in.
    pub agents: Vec<AgentRule>,
    pub cgroups: Filter,
    pub commands: Filter,
    pub model_hosts: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentRule {
    pub name: String,
    pub pattern: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// If there is none, all is included.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Users {
    pub fn contains(&self, uid: u32) -> bool {
        match self {
            Self::All => true,
            Self::Only(uids) => uids.contains(&uid),
        }
    }
}
