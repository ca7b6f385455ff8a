//! What the settings ask to be alerted on.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use wakeline_model::{InterruptionKind, Labels, Severity, Source, Totals};
use wakeline_store::{Period, SessionFilter};
use wildmatch::WildMatch;

use super::{Destination, Links};
use crate::forward::Reach;

/// The rules that apply to one process. There is at least one.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(crate) rules: Vec<Rule>,
    /// How long a cause must stay away to be news when it comes back.
    pub(crate) quiet_for: SignedDuration,
    pub(crate) links: Links,
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) name: String,
    /// The file that has it.
    pub(crate) origin: PathBuf,
    pub(crate) condition: Condition,
    pub(crate) scope: Scope,
    pub(crate) to: Vec<Destination>,
}

#[derive(Debug, Clone)]
pub(crate) enum Condition {
    /// With no `kinds`, of any.
    Interruption {
        kinds: Vec<InterruptionKind>,
        at_least: Severity,
    },
    Budget(Budget),
    Silence {
        length: SignedDuration,
        source: Option<Source>,
    },
    DataLoss,
    /// Healing pauses or stops a session.
    Halt,
    /// A tool call waits for a person.
    Approval,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) limit: Limit,
    pub(crate) per: Per,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Limit {
    Dollars(f64),
    Tokens(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Per {
    Session,
    Hour,
    Day,
    Month,
}

/// Whose sessions, and which of their calls, a rule is about.
#[derive(Debug, Clone)]
pub(crate) struct Scope {
    pub(crate) agent: Option<String>,
    pub(crate) tags: Vec<(String, Option<String>)>,
    pub(crate) user: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) reach: Reach,
}

impl Limit {
    pub(crate) fn amount(self) -> f64 {
        match self {
            Self::Dollars(dollars) => dollars,
            Self::Tokens(tokens) => tokens as f64,
        }
    }

    /// How much of it these calls have used, if that is known of any.
    pub(super) fn used_by(self, totals: &Totals) -> Option<f64> {
        match self {
            Self::Dollars(_) => totals.cost_usd,
            Self::Tokens(_) => totals.usage.total_tokens().map(|tokens| tokens as f64),
        }
    }

    /// Another amount in the same unit.
    pub(super) fn with(self, amount: f64) -> Self {
        match self {
            Self::Dollars(_) => Self::Dollars(amount),
            Self::Tokens(_) => Self::Tokens(amount as u64),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Dollars(dollars @ 0.1..) => write!(f, "${dollars:.2}"),
            Self::Dollars(dollars) => write!(f, "${dollars:.4}"),
            Self::Tokens(tokens) => {
                let digits = tokens.to_string();
                let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
                write!(f, "{} tokens", Vec::from_iter(groups).join(","))
            }
        }
    }
}

impl Per {
    /// The hour, day or month of the calendar that holds `time`. A session has all time.
    pub(super) fn period(self, time: Timestamp, zone: &TimeZone) -> Result<Period> {
        let time = time.to_zoned(zone.clone());
        let (since, length) = match self {
            Self::Session => return Ok(Period::default()),
            Self::Hour => (time.with().minute(0).second(0).subsec_nanosecond(0).build()?, 1.hour()),
            Self::Day => (time.start_of_day()?, 1.day()),
            Self::Month => (time.first_of_month()?.start_of_day()?, 1.month()),
        };
        let until = since.checked_add(length)?;
        Ok(Period { since: Some(since.timestamp()), until: Some(until.timestamp()) })
    }
}

impl Scope {
    /// All but the model, which is a matter of each call.
    pub(super) fn covers(&self, labels: &Labels) -> bool {
        let has_tag = |(name, wanted): &(String, Option<String>)| {
            labels.tags.get(name).is_some_and(|value| wanted.as_ref().is_none_or(|it| it == value))
        };
        !labels.scripted
            && self.agent.as_deref().is_none_or(|agent| labels.agent_name() == Some(agent))
            && (self.user.is_none() || self.user == labels.user)
            && self.tags.iter().all(has_tag)
            && self.reach.covers(labels.folder.as_deref())
    }

    /// As `--model` does: by its name, with or without a release date, or by a pattern.
    pub(super) fn covers_model(&self, model: Option<&str>) -> bool {
        let Some(wanted) = &self.model else { return true };
        let Some(model) = model else { return false };
        let is_year = |rest: &str| {
            matches!(rest.as_bytes(), [b'-' | b'@', b'2', b'0', b'0'..=b'9', b'0'..=b'9', ..])
        };
        let dates = model.match_indices(['-', '@']).filter(|(at, _)| is_year(&model[*at..]));
        let pattern = WildMatch::new(wanted);
        dates.map(|(at, _)| &model[..at]).chain([model]).any(|name| pattern.matches(name))
    }

    /// All but the reach.
    pub(super) fn filter(&self) -> SessionFilter {
        let Self { agent, tags, user, model, .. } = self.clone();
        SessionFilter { agent, tags, user, model, ..SessionFilter::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_those_of_the_local_calendar() {
        let half_hour_ahead = TimeZone::posix("IST-5:30").unwrap();
        let time = "2026-02-28T19:10:00Z".parse().unwrap();
        let bounds = |per: Per| {
            let Period { since, until } = per.period(time, &half_hour_ahead).unwrap();
            format!("{} {}", since.unwrap(), until.unwrap())
        };
        assert_eq!(bounds(Per::Hour), "2026-02-28T18:30:00Z 2026-02-28T19:30:00Z");
        assert_eq!(bounds(Per::Day), "2026-02-28T18:30:00Z 2026-03-01T18:30:00Z");
        assert_eq!(bounds(Per::Month), "2026-02-28T18:30:00Z 2026-03-31T18:30:00Z");
    }

    #[test]
    fn a_model_matches_with_its_date_and_never_by_a_mere_prefix() {
        let covers = |wanted: &str, model| {
            let (model_filter, reach) = (Some(wanted.to_owned()), Reach::All);
            Scope { agent: None, tags: Vec::new(), user: None, model: model_filter, reach }
                .covers_model(model)
        };
        assert!(covers("gpt-4o", Some("gpt-4o-2024-08-06")));
        assert!(covers("claude-*-4-5", Some("claude-haiku-4-5@20251001")));
        assert!(!covers("gpt-4o", Some("gpt-4o-mini")));
        assert!(!covers("*", None));
    }
}
