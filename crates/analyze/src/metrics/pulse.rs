//! When tokens and money were spent, and on which model.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use wakeline_model::{Step, Totals};

/// The hours of every time zone begin on a quarter of an hour.
const SLOT_SECONDS: i64 = 15 * 60;

/// By model, and then by the Unix second at which a slot begins.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pulse(pub BTreeMap<Option<String>, BTreeMap<i64, Amount>>);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    /// In and out.
    pub tokens: u64,
    /// `None` if nothing in it has a price.
    pub cost_usd: Option<f64>,
}

impl Pulse {
    pub(super) fn count(&mut self, call: &Step, totals: Totals) {
        let Some(tokens) = totals.usage.total_tokens().filter(|_| !call.is_replayed()) else {
            return;
        };
        let model = call.call().and_then(|call| call.model.clone());
        let slot = call.started_at.as_second().div_euclid(SLOT_SECONDS) * SLOT_SECONDS;
        let amount = Amount { tokens, cost_usd: totals.cost_usd };
        *self.0.entry(model).or_default().entry(slot).or_default() += amount;
    }
}

impl AddAssign<&Self> for Pulse {
    fn add_assign(&mut self, other: &Self) {
        for (model, slots) in &other.0 {
            let own = self.0.entry(model.clone()).or_default();
            slots.iter().for_each(|(slot, amount)| *own.entry(*slot).or_default() += *amount);
        }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(other.cost_usd).reduce(|a, b| a + b);
    }
}
