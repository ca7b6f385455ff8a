//! Checks a run's work: at its start, after changes, and when the agent says that it is done.
//!
//! The `layer` hears of calls, `hook` of the ends of turns, and `ending` of the agent's exit. Each
//! asks for a `review`, which runs the checks and may roll back, and then tells the agent its way.

mod check;
mod command;
mod ending;
mod hook;
mod layer;
mod output;
mod review;
mod rollback;
mod schema;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use parking_lot::Mutex;
use wakeline_heal::Mode;
use wakeline_heal::rollback::{Regressions, Rollback};
use wakeline_heal::verify::{Demands, Verify};
use wakeline_model::SessionId;
use wakeline_model::redact::{Redactor, Rule};

use self::check::Fixed;
pub(crate) use self::ending::{Parting, Sequel};
pub use self::hook::HookEvent;
use self::layer::Talk;
pub(super) use self::layer::Watch;
use self::review::State;
use super::{Healer, Subject};
use crate::Home;
use crate::checkpoints::Bell;
use crate::config::Settings;
use crate::run::{Environment, Run};

/// For what a hook's answer needs beside the checks.
const HOOK_MARGIN: Duration = Duration::from_secs(120);

/// What a run is to check, fixed before anything starts.
pub(crate) struct Plan {
    policy: Verify,
    rollback: Rollback,
    checks: Vec<Fixed>,
    redaction_rules: Vec<Rule>,
}

/// Where checks run.
#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) home: Home,
    pub(crate) run: SessionId,
    pub(crate) workspace: PathBuf,
    /// The user's own, with nothing that points at the run.
    pub(crate) environment: Environment,
    pub(crate) bell: Option<Bell>,
}

pub(crate) struct Verifier {
    healer: Arc<Healer>,
    subject: Arc<Subject>,
    policy: Verify,
    checks: Vec<Fixed>,
    redactor: Redactor,
    may_roll_back: bool,
    site: Site,
    talk: Mutex<Talk>,
    /// Has another owner for each call to a model that is under way.
    calls: Arc<()>,
    /// Held for the whole of a review.
    state: tokio::sync::Mutex<State>,
}

impl Plan {
    /// Also returns what was asked for, and will not happen.
    pub(crate) fn new(settings: &Settings, run: &Run) -> Result<(Self, Vec<String>)> {
        let demands: Demands = settings.healing(|it| &it.demands);
        let mut policy: Verify = settings.healing(|it| &it.verify);
        let mut rollback: Rollback = settings.healing(|it| &it.rollback);
        let checks = policy.checks(&demands).map_err(Error::msg)?;
        policy.attempts =
            if run.is_attended { 1 } else { demands.attempts.unwrap_or(policy.attempts) };

        let has_hard_check = checks.iter().any(|check| check.is_hard);
        let needs = [
            ("--heal", settings.healing(|it| &it.mode) != Mode::Off),
            ("a hard check", has_hard_check),
            ("checkpoints", run.baseline.is_some()),
            ("heal.rollback.enabled", rollback.enabled),
        ];
        let lacking = needs.iter().find(|(_, is_met)| demands.auto_rollback && !is_met);
        rollback.enabled = demands.auto_rollback && lacking.is_none();
        let warnings = [
            lacking.map(|(need, _)| format!("--auto-rollback did nothing: it needs {need}")),
            (demands.attempts > Some(1) && !has_hard_check)
                .then(|| "--attempts did nothing: it needs a hard check".to_owned()),
        ];

        let checks = checks.into_iter().map(|check| Fixed::new(check, &run.workspace));
        let checks = checks.collect::<Result<_>>()?;
        let plan = Self { policy, rollback, checks, redaction_rules: settings.redaction_rules()? };
        Ok((plan, warnings.into_iter().flatten().collect()))
    }

    /// `None` if there is nothing to check. It must precede [`Healer::layers`].
    pub(crate) fn start(
        self,
        healer: &Arc<Healer>,
        subject: &Arc<Subject>,
        site: Site,
    ) -> Option<Arc<Verifier>> {
        let Self { policy, rollback, mut checks, redaction_rules } = self;
        if checks.is_empty() {
            return None;
        }
        let redactor = Redactor::new(site.home.project_key_or_random().digests, redaction_rules);
        checks.iter_mut().for_each(|check| check.redact(redactor.with(&[])));
        let verifier = Arc::new(Verifier {
            healer: Arc::clone(healer),
            subject: Arc::clone(subject),
            policy,
            checks,
            redactor,
            may_roll_back: rollback.enabled,
            site,
            talk: Mutex::default(),
            calls: Arc::default(),
            state: State::new(Regressions::new(rollback)).into(),
        });
        healer.verifier.get_or_init(|| Arc::downgrade(&verifier));
        Some(verifier)
    }
}

impl Healer {
    pub(super) fn verifier(&self) -> Option<Arc<Verifier>> {
        self.verifier.get()?.upgrade()
    }
}

impl Verifier {
    pub(crate) fn may_restart(&self) -> bool {
        self.policy.attempts > 1 && self.has_hard_check()
    }

    /// For how long a hook may have to wait. `None` if no hook is needed.
    pub(crate) fn hook_patience(&self) -> Option<Duration> {
        let has_use = self.healer.is_attended || self.has_hard_check();
        let once: Duration = self.checks.iter().map(|it| it.check.patience).sum();
        // They run again after a rollback.
        (has_use && self.policy.refusals > 0 && !self.is_dry_run()).then(|| 2 * once + HOOK_MARGIN)
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.healer.mode == Mode::DryRun
    }

    fn has_hard_check(&self) -> bool {
        self.checks.iter().any(|it| it.check.is_hard)
    }
}
