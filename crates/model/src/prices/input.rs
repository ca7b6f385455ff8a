//! What one more token of a call's prompt costs, in and out of the cache.

use super::Prices;
use crate::{CallSummary, Pass, Usage};

/// In US dollars for one token, at the tier and the time of one call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InputRates {
    /// Had the cache not been used at all.
    pub plain: f64,
    /// Read from the cache.
    pub cached: f64,
    /// What the call paid for those that it did not read, with the surcharge for writing them.
    pub uncached: f64,
}

impl Prices {
    /// Of the pass that gave the answer. `None` without a count of its input, or a price, and
    /// for a replayed call.
    pub fn input_rates(&self, call: &CallSummary) -> Option<InputRates> {
        let pass = call.passes.first().filter(|_| !call.is_replayed)?;
        let input = pass.usage.input_tokens.filter(|tokens| *tokens > 0)?;
        let cost = |cache_read_tokens, cache_write_tokens| {
            let whole = Usage { input_tokens: Some(input), ..Usage::default() };
            let usage = Usage { cache_read_tokens, cache_write_tokens, ..whole };
            self.cost_of_pass(call, &Pass { usage, web_searches: None, ..pass.clone() })
        };
        let plain = cost(None, None)? / input as f64;
        let cached = cost(Some(input), None)? / input as f64;
        let unread = input.saturating_sub(pass.usage.cache_read_tokens.unwrap_or(0));
        let surcharge = match pass.usage.cache_write_tokens {
            written @ Some(1..) if unread > 0 => cost(None, written)? - plain * input as f64,
            _ => 0.0,
        };
        Some(InputRates { plain, cached, uncached: plain + surcharge / unread.max(1) as f64 })
    }
}
