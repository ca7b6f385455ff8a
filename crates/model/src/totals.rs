use serde::{Deserialize, Serialize};

use crate::{CallSummary, Usage};

/// A sum over model calls, which says how many of them it could not count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Totals {
    pub model_calls: u64,
    /// Those of them that a replay served from a recording. They use no tokens and cost nothing.
    #[serde(default)]
    #[schema(required)]
    pub replayed_calls: u64,
    pub usage: Usage,
    /// Of the calls that have usage and a price; `None` if no call has both.
    pub cost_usd: Option<f64>,
    pub calls_without_usage: u64,
    /// Those of them that failed with nothing to estimate, as when the provider refuses a call.
    pub failed_calls_without_usage: u64,
    /// Calls that ended before their final count, so that more may have been billed.
    pub partial_calls: u64,
    /// Calls with usage and no known price.
    pub unpriced_calls: u64,
    /// A guess at the calls without usage. It is never part of `usage` or `cost_usd`.
    pub estimated_usage: Option<Usage>,
}

impl Totals {
    pub fn of(call: &CallSummary, cost_usd: Option<f64>) -> Self {
        if call.is_replayed {
            return Self::of_replayed_call();
        }
        let usage = call.usage();
        let is_refused = call.error().is_some() && usage.or(call.estimated_usage).is_none();
        Self {
            model_calls: 1,
            replayed_calls: 0,
            usage: usage.unwrap_or_default(),
            cost_usd,
            calls_without_usage: usage.is_none().into(),
            failed_calls_without_usage: is_refused.into(),
            partial_calls: call.usage_is_partial().into(),
            unpriced_calls: (usage.is_some() && cost_usd.is_none()).into(),
            estimated_usage: call.estimated_usage.filter(|_| usage.is_none()),
        }
    }

    fn of_replayed_call() -> Self {
        let usage = Usage { input_tokens: Some(0), output_tokens: Some(0), ..Usage::default() };
        Self { model_calls: 1, replayed_calls: 1, usage, cost_usd: Some(0.0), ..Self::default() }
    }

    /// Calls that used tokens and did not say how many.
    pub fn unreported_calls(&self) -> u64 {
        self.calls_without_usage - self.failed_calls_without_usage
    }
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.model_calls += other.model_calls;
        self.replayed_calls += other.replayed_calls;
        self.usage = self.usage + other.usage;
        self.cost_usd = add_known(self.cost_usd, other.cost_usd).map(without_float_noise);
        self.calls_without_usage += other.calls_without_usage;
        self.failed_calls_without_usage += other.failed_calls_without_usage;
        self.partial_calls += other.partial_calls;
        self.unpriced_calls += other.unpriced_calls;
        self.estimated_usage = add_known(self.estimated_usage, other.estimated_usage);
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

fn without_float_noise(dollars: f64) -> f64 {
    (dollars * 1e12).round() / 1e12
}

fn add_known<T: std::ops::Add<Output = T>>(left: Option<T>, right: Option<T>) -> Option<T> {
    left.into_iter().chain(right).reduce(T::add)
}
