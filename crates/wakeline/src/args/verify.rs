//! The flags for checking a run's work.

use clap::builder::{FalseyValueParser, NonEmptyStringValueParser};
use wakeline_heal::verify::{Demands, MOST_ATTEMPTS};

#[derive(clap::Args)]
#[command(next_help_heading = "Checks")]
pub(crate) struct VerifyArgs {
    /// A shell command that must pass for the agent to be done; can be repeated
    #[arg(long = "check", value_name = "CMD", value_parser = NonEmptyStringValueParser::new())]
    checks: Vec<String>,
    /// While a check fails, start the agent again with its output, up to N starts in all [default: 1]
    #[arg(
        long,
        value_name = "N",
        env = "WAKELINE_ATTEMPTS",
        value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_ATTEMPTS))
    )]
    attempts: Option<u32>,
    /// With --heal, undo the agent's changes if they break a check and a note does not mend it
    #[arg(long, env = "WAKELINE_AUTO_ROLLBACK", value_parser = FalseyValueParser::new())]
    auto_rollback: bool,
}

impl VerifyArgs {
    pub(crate) fn demands(&self) -> Demands {
        let Self { attempts, auto_rollback, .. } = *self;
        Demands { checks: self.checks.clone(), attempts, auto_rollback }
    }
}
