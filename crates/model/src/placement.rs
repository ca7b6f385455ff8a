//! What a source says of a step's place in the tree.

use serde::{Deserialize, Serialize};

use crate::{Source, StepId, Task, Thread, is_default};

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

impl Placement {
    /// Whether another fold has settled the step already, so that nothing is inferred from it.
    pub fn is_exported(&self) -> bool {
        !self.sources.is_empty()
    }
}
