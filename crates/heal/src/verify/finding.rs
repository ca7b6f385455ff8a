//! What a check found, and how the agent is told.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub check: String,
    pub is_hard: bool,
    pub grade: Grade,
    /// Bounded.
    pub output: String,
}

/// Each but the first with its reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Grade {
    Passed,
    Failed(String),
    /// The fault is not the agent's, as when a judge cannot be reached.
    Undecided(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Occasion {
    Start,
    Change,
    Done,
}

impl Finding {
    pub fn blocks(&self) -> bool {
        self.is_hard && matches!(self.grade, Grade::Failed(_))
    }

    /// Without its subject: "passes", or "fails: it exited with code 1".
    pub fn predicate(&self) -> String {
        match &self.grade {
            Grade::Passed => "passes".to_owned(),
            Grade::Failed(why) => format!("fails: {why}"),
            Grade::Undecided(why) => format!("is undecided: {why}"),
        }
    }

    pub fn sentence(&self) -> String {
        format!("The check `{}` {}", self.check, self.predicate())
    }

    /// Each line of the output is marked as quoted, so that none can pass for Wakeline's.
    pub(crate) fn with_output(&self) -> String {
        let quoted = String::from_iter(self.output.lines().map(|line| format!("\n> {line}")));
        let heading = if quoted.is_empty() { "" } else { " Its output:" };
        format!("{}.{heading}{quoted}", self.sentence())
    }
}

pub fn note_of_refusal(failing: &[Finding]) -> String {
    note("The task is not done yet.", failing)
}

pub fn note_of_restart(failing: &[Finding]) -> String {
    let opening = "An earlier attempt at this task ended before it was done. The files are as it \
        left them.";
    note(opening, failing)
}

pub fn note_of_breakage(broken: &[Finding]) -> String {
    note("What passed before the latest changes to the files no longer does.", broken)
}

fn note(opening: &str, findings: &[Finding]) -> String {
    let findings = Vec::from_iter(findings.iter().map(Finding::with_output));
    format!("[Wakeline] {opening}\n\n{}", findings.join("\n\n"))
}
