//! How much a session may use, and an agent or a user in a day.

mod account;
mod amounts;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::account::{Account, Ceilings, Reached, Used};
pub use self::amounts::{Count, Dollars};
use crate::Length;

/// `[heal.limits]`, or the flags.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// If not, neither these apply nor those of a place further down.
    pub enabled: bool,
    pub max_cost: Option<Dollars>,
    pub max_tokens: Option<Count>,
    pub max_steps: Option<Count>,
    pub max_time: Option<Length>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub daily: Vec<DailyCap>,
}

/// `[[heal.limits.daily]]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DailyCap {
    pub per: Spender,
    /// With none, each agent or user has a cap of this size.
    pub name: Option<String>,
    max_cost: Option<Dollars>,
    max_tokens: Option<Count>,
    max_steps: Option<Count>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Spender {
    Agent,
    User,
}

impl Default for Limits {
    fn default() -> Self {
        let (max_cost, max_tokens, max_steps, max_time, daily) = Default::default();
        Self { enabled: true, max_cost, max_tokens, max_steps, max_time, daily }
    }
}

impl Limits {
    /// Each limit from the first place that sets it, and the daily caps of all.
    pub fn merged<'a>(places: impl Iterator<Item = &'a Self>) -> Self {
        places.take_while(|place| place.enabled).fold(Self::default(), |above, below| Self {
            enabled: true,
            max_cost: above.max_cost.or(below.max_cost),
            max_tokens: above.max_tokens.or(below.max_tokens),
            max_steps: above.max_steps.or(below.max_steps),
            max_time: above.max_time.or(below.max_time),
            daily: [above.daily, below.daily.clone()].concat(),
        })
    }

    pub fn validate(&self) -> Result<(), &'static str> {
        let is_empty = self.daily.iter().any(|cap| cap.ceilings() == Ceilings::default());
        if is_empty { Err("a daily cap needs max_cost, max_tokens or max_steps") } else { Ok(()) }
    }

    pub fn of_session(&self) -> Ceilings {
        let time = self.max_time.map(Duration::from);
        Ceilings::new(self.max_cost, self.max_tokens, self.max_steps, time)
    }

    pub fn counts_cost(&self) -> bool {
        self.max_cost.is_some() || self.daily.iter().any(|cap| cap.max_cost.is_some())
    }
}

impl DailyCap {
    pub fn ceilings(&self) -> Ceilings {
        Ceilings::new(self.max_cost, self.max_tokens, self.max_steps, None)
    }
}
