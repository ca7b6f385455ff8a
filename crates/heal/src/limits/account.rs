use std::fmt;
use std::time::Duration;

use jiff::SignedDuration;

use super::{Count, Dollars};

const MEASURES: [Measure; 4] = [Measure::Cost, Measure::Tokens, Measure::Steps, Measure::Time];
/// Allows for the noise in sums of fractions.
const NEARLY_ALL: f64 = 1.0 - 1e-12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Measure {
    Cost,
    Tokens,
    Steps,
    Time,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Used {
    pub dollars: f64,
    pub tokens: u64,
    pub steps: u64,
}

/// The limits of one account, by measure.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Ceilings([Option<f64>; 4]);

/// What one session, agent or user has used. Its methods take its age.
#[derive(Debug, Clone, Copy, Default)]
pub struct Account {
    used: Used,
    /// By measure, how much was used when its limit was last granted.
    granted_at: [f64; 4],
}

/// Reads "cost limit: $5.02 of $5.00".
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reached {
    measure: Measure,
    used: f64,
    limit: f64,
}

impl Ceilings {
    pub(super) fn new(
        cost: Option<Dollars>,
        tokens: Option<Count>,
        steps: Option<Count>,
        time: Option<Duration>,
    ) -> Self {
        let [tokens, steps] = [tokens, steps].map(|count| count.map(|it| it.0 as f64));
        Self([cost.map(|it| it.0), tokens, steps, time.map(|it| it.as_secs_f64())])
    }
}

impl Account {
    pub fn add(&mut self, more: Used) {
        let Used { dollars, tokens, steps } = &mut self.used;
        *dollars += more.dollars;
        (*tokens, *steps) = (tokens.saturating_add(more.tokens), steps.saturating_add(more.steps));
    }

    /// Takes in a count from elsewhere, which may or may not include what was added here.
    pub fn raise_to(&mut self, counted: Used) {
        let Used { dollars, tokens, steps } = &mut self.used;
        *dollars = dollars.max(counted.dollars);
        (*tokens, *steps) = (counted.tokens.max(*tokens), counted.steps.max(*steps));
    }

    pub fn reached(&self, ceilings: Ceilings, age: Duration) -> Option<Reached> {
        MEASURES.into_iter().find_map(|measure| self.reached_in(measure, ceilings, age))
    }

    /// Grants each limit that is reached once more.
    pub fn renew(&mut self, ceilings: Ceilings, age: Duration) {
        for measure in MEASURES {
            if let Some(reached) = self.reached_in(measure, ceilings, age) {
                self.granted_at[measure as usize] = reached.used;
            }
        }
    }

    /// The age at which it runs out of time.
    pub fn deadline(&self, ceilings: Ceilings) -> Option<Duration> {
        self.limit(Measure::Time, ceilings).map(Duration::from_secs_f64)
    }

    fn reached_in(&self, measure: Measure, ceilings: Ceilings, age: Duration) -> Option<Reached> {
        let used = match measure {
            Measure::Cost => self.used.dollars,
            Measure::Tokens => self.used.tokens as f64,
            Measure::Steps => self.used.steps as f64,
            Measure::Time => age.as_secs_f64(),
        };
        let limit = self.limit(measure, ceilings)?;
        (used >= limit * NEARLY_ALL).then_some(Reached { measure, used, limit })
    }

    fn limit(&self, measure: Measure, ceilings: Ceilings) -> Option<f64> {
        Some(self.granted_at[measure as usize] + ceilings.0[measure as usize]?)
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measure, used, limit } = *self;
        match measure {
            Measure::Cost if limit < 0.1 => write!(f, "cost limit: ${used:.4} of ${limit:.4}"),
            Measure::Cost => write!(f, "cost limit: ${used:.2} of ${limit:.2}"),
            Measure::Tokens => write!(f, "token limit: {used} of {limit} tokens"),
            Measure::Steps => write!(f, "step limit: {used} of {limit} model calls"),
            Measure::Time => {
                write!(f, "time limit: {:#}", SignedDuration::from_millis((limit * 1e3) as i64))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: Used = Used { dollars: 0.1, tokens: 1000, steps: 1 };

    fn calls_until_limit(account: &mut Account, ceilings: Ceilings) -> (usize, String) {
        let reached = |calls| {
            account.add(CALL);
            Some((calls, account.reached(ceilings, Duration::ZERO)?.to_string()))
        };
        (1..100).find_map(reached).unwrap()
    }

    #[test]
    fn continuing_grants_only_the_limit_that_was_reached_again() {
        let ceilings = Ceilings::new(Some(Dollars(0.8)), Some(Count(2500)), None, None);
        let mut account = Account::default();
        let expected = [
            (3, "token limit: 3000 of 2500 tokens"),
            (3, "token limit: 6000 of 5500 tokens"),
            (2, "cost limit: $0.80 of $0.80"),
        ];
        for (calls, why) in expected {
            assert_eq!(calls_until_limit(&mut account, ceilings), (calls, why.to_owned()));
            account.renew(ceilings, Duration::ZERO);
        }
    }

    #[test]
    fn time_spent_paused_at_the_limit_is_not_counted() {
        let minutes = Duration::from_mins;
        let ceilings = Ceilings::new(None, None, None, Some(minutes(30)));
        let mut account = Account::default();
        assert_eq!(account.reached(ceilings, minutes(29)), None);
        assert_eq!(account.reached(ceilings, minutes(30)).unwrap().to_string(), "time limit: 30m");
        account.renew(ceilings, minutes(100));
        assert_eq!(account.deadline(ceilings), Some(minutes(130)));
    }

    #[test]
    fn a_count_from_the_store_neither_doubles_nor_undoes_what_was_added() {
        let ceilings = Ceilings::new(None, None, Some(Count(4)), None);
        let mut account = Account::default();
        account.add(CALL);
        account.raise_to(Used { steps: 2, ..CALL });
        account.raise_to(CALL);
        assert_eq!(calls_until_limit(&mut account, ceilings).0, 2);
    }
}
