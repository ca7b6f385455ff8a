use wakeline_heal::Length;
use wakeline_heal::limits::{Count, Dollars, Limits};

use super::values::length;

#[derive(clap::Args)]
pub(super) struct LimitArgs {
    /// Stop a session once it has cost this much, such as 5 or 0.50; unpriced calls do not count
    #[arg(long, value_name = "USD", env = "WAKELINE_MAX_COST", allow_hyphen_values = true)]
    max_cost: Option<Dollars>,
    /// Stop a session after this many tokens, input plus output, such as 200k
    #[arg(long, value_name = "N", env = "WAKELINE_MAX_TOKENS", allow_hyphen_values = true)]
    max_tokens: Option<Count>,
    /// Stop a session after this many model calls
    #[arg(long, value_name = "N", env = "WAKELINE_MAX_STEPS", allow_hyphen_values = true)]
    max_steps: Option<Count>,
    /// Stop a session after this long, such as 90s, 30m or 2h
    #[arg(long, value_name = "LENGTH", env = "WAKELINE_MAX_TIME", allow_hyphen_values = true, value_parser = length)]
    max_time: Option<Length>,
}

impl LimitArgs {
    pub(super) fn settings(&self) -> Limits {
        let Self { max_cost, max_tokens, max_steps, max_time } = *self;
        Limits { max_cost, max_tokens, max_steps, max_time, ..Limits::default() }
    }
}
