//! The little that detectors need to know of content. It is read as the content is recorded, so
//! detection reads no message, and works the same where none is kept.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Mark, Sample, StepStatus, is_default};

/// Those of one step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Signs {
    #[serde(skip_serializing_if = "is_default")]
    pub reply: Option<Arc<ReplySigns>>,
    #[serde(skip_serializing_if = "is_default")]
    pub intent: Option<Arc<Intent>>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<Arc<ResultSigns>>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Option<Arc<FileSigns>>,
}

/// Of a change that a checkpoint found, leaving out logs and caches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSigns {
    /// When the last of the files changed.
    pub at: Timestamp,
    /// The same where the same files get the same content.
    pub state: Mark,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReplySigns {
    /// At the prices known when it was recorded. Only detectors use it.
    #[serde(skip_serializing_if = "is_default")]
    pub cost_usd: Option<f64>,
    /// Of its text, if that is too long to recur by chance.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<Mark>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_empty: bool,
    /// By the API's own field for that.
    #[serde(skip_serializing_if = "is_default")]
    pub is_refusal: bool,
    /// Whether it ends in one passage, over and over.
    #[serde(skip_serializing_if = "is_default")]
    pub stutters: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub claims_tests_pass: bool,
}

/// What a tool call sets out to do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    #[serde(skip_serializing_if = "is_default")]
    pub act: Act,
    /// Of its arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub words: Sample,
    /// What it acts on. A success on a new one is progress.
    #[serde(skip_serializing_if = "is_default")]
    pub targets: Sample,
    /// The one file that it reads or edits.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<Mark>,
    /// The tests that it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub suite: Option<Mark>,
    /// Whether it deletes tests, or has them skipped.
    #[serde(skip_serializing_if = "is_default")]
    pub weakens_tests: bool,
    /// Phrases that an edit takes out, or the names of the tests' files that are deleted.
    #[serde(skip_serializing_if = "is_default")]
    pub removed: Sample,
    /// Phrases that an edit puts in, or that a sub-agent is handed.
    #[serde(skip_serializing_if = "is_default")]
    pub added: Sample,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// Anything else, which may have any effect.
    #[default]
    Run,
    /// Looks at local files.
    Read,
    /// Asks a service, and changes nothing.
    Fetch,
    /// Writes new content.
    Edit(Material),
    /// Moves, deletes, installs or commits.
    Change,
    /// Sleeps, or asks for more output.
    Wait,
    Delegate,
    /// Thinks or plans, and touches nothing.
    Note,
}

/// What is edited. Of several files, the last kind here stands for all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Material {
    Prose,
    Tests,
    Code,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResultSigns {
    /// The same for results that differ only in timings and the ids of requests.
    pub gist: Mark,
    #[serde(default, skip_serializing_if = "is_default")]
    pub complaint: Option<Complaint>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Option<TestRun>,
    /// Whether it says that the work goes on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_pending: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub phrases: Sample,
}

/// What a result says went wrong, whether or not it is flagged as a failure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complaint {
    pub kind: ComplaintKind,
    /// The same where only names, paths and numbers differ.
    pub shape: Mark,
    /// Empty if the payload policy withholds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComplaintKind {
    Error,
    /// The tool did not accept the call.
    Invalid,
    /// The system, a sandbox or a policy did not allow it.
    Denied,
    /// A person did not want it.
    Declined,
    /// A server's error page, with its status if it shows one.
    Page(Option<u16>),
}

/// The summary of a test runner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

impl Intent {
    /// `summary` is what its result shows, which a file that was only read may show too.
    pub fn runs_tests(&self, summary: Option<TestRun>) -> bool {
        self.suite.is_some() || (matches!(self.act, Act::Run | Act::Wait) && summary.is_some())
    }
}

impl ResultSigns {
    /// Of a tool that is flagged as failed: it has not, if a person refused it.
    pub fn failure(signs: Option<&Self>) -> StepStatus {
        match signs.and_then(|signs| signs.complaint.as_ref()) {
            Some(Complaint { kind: ComplaintKind::Declined, .. }) => StepStatus::Cancelled,
            _ => StepStatus::Error,
        }
    }
}

impl Signs {
    /// Takes from `other` what this does not have.
    pub fn fill_in(&mut self, other: &Self) {
        let cost_usd = other.reply.as_ref().and_then(|reply| reply.cost_usd);
        match &mut self.reply {
            Some(reply) if reply.cost_usd.is_none() => Arc::make_mut(reply).cost_usd = cost_usd,
            Some(_) => {}
            None => self.reply.clone_from(&other.reply),
        }
        self.intent = self.intent.take().or_else(|| other.intent.clone());
        self.result = self.result.take().or_else(|| other.result.clone());
    }
}
