//! The flags for healing that `run` and `proxy` share.

use wakeline_engine::config::Healing;
use wakeline_heal::Mode;

use super::limits::LimitArgs;
use super::one_of;

#[derive(clap::Args)]
#[command(next_help_heading = "Healing")]
pub(crate) struct HealArgs {
    #[command(flatten)]
    mode: ModeArg,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
pub(crate) struct ModeArg {
    /// Retry what fails in passing, and tell an agent that is stuck; dry-run only records what it would do
    #[arg(
        long,
        value_name = "MODE",
        env = "WAKELINE_HEAL",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "on",
        value_parser = one_of::<Mode>()
    )]
    heal: Option<Mode>,
}

impl HealArgs {
    pub(crate) fn settings(&self) -> Healing {
        Healing { limits: Some(self.limits.settings()), ..self.mode.settings() }
    }
}

impl ModeArg {
    pub(crate) fn settings(&self) -> Healing {
        Healing { mode: self.heal, ..Healing::default() }
    }
}
