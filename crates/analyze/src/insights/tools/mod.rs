//! How the tools fared: their errors, their retries, and what their results hold and cost.

mod access;
mod errors;
mod invisible;
mod reads;
mod tries;
mod weight;

use serde_json::Value;
use wakeline_model::{Step, StepStatus};

pub use self::errors::ErrorGroup;
pub(super) use self::errors::Errors;
pub(super) use self::invisible::scan;
pub use self::invisible::{Invisible, InvisibleKind, invisible_in};
pub(super) use self::reads::Reads;
pub use self::reads::RepeatedRead;
pub use self::tries::RetriedTool;
pub(super) use self::tries::{Retries, Tries};
pub use self::weight::CostlyResult;
pub(super) use self::weight::Weights;
use super::outline::{Line, Link};
use super::text::excerpt;
use crate::arguments;

/// A tool step, with what was kept of its content.
pub(super) struct ToolRun<'a, 'c> {
    pub(super) index: usize,
    pub(super) step: &'a Step,
    pub(super) link: Link,
    pub(super) line: Line<'a>,
    /// Whether it succeeded or failed.
    pub(super) has_run: bool,
    /// Null if they were not kept.
    pub(super) arguments: &'c Value,
    pub(super) result: Option<&'c str>,
    pub(super) result_tokens: Option<u64>,
}

impl ToolRun<'_, '_> {
    fn has_failed(&self) -> bool {
        self.has_run && self.step.status == StepStatus::Error
    }

    fn command(&self) -> Option<String> {
        arguments::command(&arguments::spaced(&self.step.name), self.arguments)
    }

    /// What it was called on, in a few words.
    fn target(&self) -> Option<String> {
        let named = self.command().or_else(|| access::target(self.arguments).map(str::to_owned));
        let whole = || (!self.arguments.is_null()).then(|| self.arguments.to_string());
        named.or_else(whole).map(|target| excerpt(&target))
    }
}
