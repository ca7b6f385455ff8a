//! Runs the checks, and keeps track of what they found and what was done about it.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::timeout;
use wakeline_checkpoint::TreeId;
use wakeline_heal::rollback::Regressions;
use wakeline_heal::verify::{Finding, Grade, Occasion};
use wakeline_heal::{Action, ActionKind, Outcome};

use super::Verifier;
use super::rollback::Undone;
use crate::heal::Undertaking;
use crate::layers::Note;

const KEEPER_PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct State {
    /// The latest of each check that has run.
    pub(super) findings: Vec<Finding>,
    pub(super) regressions: Regressions,
    /// The files as the last checks left them.
    tree: Option<TreeId>,
    /// Whether the model has not been asked since it was last done, and checked.
    pub(super) is_final: bool,
    pub(super) refusals: u32,
    /// The last action, and the checks that it is meant to mend.
    open: Option<(Undertaking, Vec<String>)>,
}

/// What the agent does not know yet.
#[derive(Default)]
pub(super) struct News {
    pub(super) broken: Vec<Finding>,
    pub(super) undone: Option<Undone>,
}

impl State {
    pub(super) fn new(regressions: Regressions) -> Self {
        let findings = Vec::new();
        Self { findings, regressions, tree: None, is_final: false, refusals: 0, open: None }
    }

    pub(super) fn failing(&self) -> Vec<Finding> {
        self.findings.iter().filter(|it| it.blocks()).cloned().collect()
    }

    pub(super) fn passes(&self, check: &str) -> bool {
        self.findings.iter().any(|it| it.check == check && it.grade == Grade::Passed)
    }

    /// Records whether the last action helped, as far as it has by now.
    pub(super) async fn close_action(&mut self) {
        let Some((mut undertaking, checks)) = self.open.take() else { return };
        let outcome = match checks.iter().find(|check| !self.passes(check)) {
            Some(check) => Outcome::DidNotHelp(format!("The check `{check}` still fails")),
            None => Outcome::Helped("What failed now passes".to_owned()),
        };
        undertaking.end(outcome).await;
    }

    fn is_mended(&self) -> bool {
        self.open.iter().flat_map(|(_, checks)| checks).all(|check| self.passes(check))
    }

    fn keep(&mut self, finding: Finding) {
        match self.findings.iter_mut().find(|it| it.check == finding.check) {
            Some(earlier) => *earlier = finding,
            None => self.findings.push(finding),
        }
    }
}

impl Verifier {
    /// Before the agent starts. A person is not kept waiting, unless a rollback needs to know.
    pub(crate) async fn begin(&self) {
        let mut state = self.state.lock().await;
        if self.healer.is_attended && !self.may_roll_back {
            state.tree = self.look().await;
        } else {
            self.run_all(&mut state, Occasion::Start).await;
        }
    }

    /// The agent's tools have been idle `since` that time, and stay so until this returns.
    pub(super) async fn review(&self, state: &mut State, on: Occasion, since: Timestamp) -> News {
        let broken = self.run_all(state, on).await;
        let undone = match state.regressions.overdue(on == Occasion::Done) {
            Some(regression) => self.roll_back(state, &regression, on, since).await,
            None => None,
        };
        News { broken: if undone.is_some() { Vec::new() } else { broken }, undone }
    }

    /// Returns those that have just broken. A stop ends them.
    pub(super) async fn run_all(&self, state: &mut State, occasion: Occasion) -> Vec<Finding> {
        let (at, is_done) = (Timestamp::now(), occasion == Occasion::Done);
        // What the checks write must not get into a checkpoint that is still being taken.
        self.look().await;
        let mut broken = Vec::new();
        for fixed in &self.checks {
            let applies_throughout = fixed.check.method.applies_throughout();
            if is_done || applies_throughout {
                let finding = tokio::select! {
                    biased;
                    () = self.subject.stopped() => return Vec::new(),
                    finding = self.run(fixed, occasion) => finding,
                };
                if applies_throughout && state.regressions.see(&finding, at) {
                    broken.push(finding.clone());
                }
                state.keep(finding);
            }
        }
        (state.tree, state.is_final) = (self.look().await, is_done);
        if state.is_mended() {
            state.close_action().await;
        }
        broken
    }

    /// Since the last checks. With no checkpoints, they always may have.
    pub(super) async fn have_files_changed(&self, state: &State) -> bool {
        state.tree.is_none() || self.look().await != state.tree
    }

    /// Records that the agent is told `note` of what is `failing`. Returns whether it may be.
    pub(super) async fn announce(
        &self,
        state: &mut State,
        kind: ActionKind,
        failing: &[Finding],
        note: &str,
    ) -> bool {
        state.close_action().await;
        let trigger = Vec::from_iter(failing.iter().map(Finding::sentence)).join(". ");
        let action = Action::new(kind, trigger).with("note", note);
        let Some(mut undertaking) = self.healer.begin(&self.subject, action).await else {
            return false;
        };
        undertaking.end(Outcome::Done("The agent is told what fails".to_owned())).await;
        state.open = Some((undertaking, failing.iter().map(|it| it.check.clone()).collect()));
        true
    }

    /// For the agent's next call.
    pub(super) fn post(&self, text: String) {
        let needs_tools = self.talk.lock().has_tools;
        self.subject.notes.post(Note { needs_tools, ..Note::of_action(text) });
    }

    async fn look(&self) -> Option<TreeId> {
        timeout(KEEPER_PATIENCE, self.site.bell.as_ref()?.look()).await.ok()?.ok()
    }
}
