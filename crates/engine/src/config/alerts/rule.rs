//! A table under `[alerts.rules]`.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wakeline_heal::Length;
use wakeline_model::{InterruptionKind, Severity, Source, parse_tag};

use super::values::one_or_more;
use crate::alert::{Budget, Condition, Limit, Per, Scope};
use crate::forward::Reach;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RuleTable {
    #[serde(rename = "type", deserialize_with = "one_or_more")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kinds: Vec<InterruptionKind>,
    severity: Option<Severity>,
    cost_usd: Option<f64>,
    tokens: Option<u64>,
    per: Option<Per>,
    silent_for: Option<Length>,
    source: Option<Source>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    data_loss: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    halted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    approval: bool,

    agent: Option<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    tag: Vec<String>,
    user: Option<String>,
    model: Option<String>,

    #[serde(deserialize_with = "one_or_more")]
    to: Vec<String>,
}

impl RuleTable {
    pub(super) fn condition(&self) -> Result<Condition> {
        let conditions = [
            self.on_interruptions().map(Ok),
            self.cost_usd.map(|dollars| self.budget(Limit::Dollars(dollars))),
            self.tokens.map(|tokens| self.budget(Limit::Tokens(tokens))),
            self.silent_for.map(|it| Ok(Condition::Silence { length: it.0, source: self.source })),
            self.data_loss.then_some(Ok(Condition::DataLoss)),
            self.halted.then_some(Ok(Condition::Halt)),
            self.approval.then_some(Ok(Condition::Approval)),
        ];
        let mut conditions = Vec::from_iter(conditions.into_iter().flatten());
        let condition = conditions.pop().filter(|_| conditions.is_empty()).context(
            "it needs exactly one condition: `type` or `severity` (or both), `cost_usd`, \
             `tokens`, `silent_for`, `data_loss`, `halted` or `approval`",
        )??;
        self.check_beside(&condition).map(|()| condition)
    }

    pub(super) fn scope(&self, reach: Reach) -> Scope {
        let wanted = |(name, value): (_, String)| (name, Some(value).filter(|it| !it.is_empty()));
        Scope {
            agent: self.agent.clone(),
            tags: self.tag.iter().filter_map(|tag| parse_tag(tag)).map(wanted).collect(),
            user: self.user.clone(),
            model: self.model.clone(),
            reach,
        }
    }

    pub(super) fn to(&self) -> &[String] {
        &self.to
    }

    fn on_interruptions(&self) -> Option<Condition> {
        let (kinds, at_least) = (self.kinds.clone(), self.severity.unwrap_or(Severity::Low));
        let is_asked = !kinds.is_empty() || self.severity.is_some();
        is_asked.then_some(Condition::Interruption { kinds, at_least })
    }

    fn budget(&self, limit: Limit) -> Result<Condition> {
        ensure!(limit.amount().is_finite() && limit.amount() > 0.0, "a limit must be more than 0");
        let per = self.per.context("a limit needs `per`: session, hour, day or month")?;
        Ok(Condition::Budget(Budget { limit, per }))
    }

    /// A key that would be ignored is a mistake.
    fn check_beside(&self, condition: &Condition) -> Result<()> {
        let is_filtered = [&self.agent, &self.user, &self.model].iter().any(|it| it.is_some())
            || !self.tag.is_empty();
        ensure!(
            self.per.is_none() || matches!(condition, Condition::Budget(_)),
            "`per` goes with `cost_usd` or `tokens`"
        );
        ensure!(
            self.source.is_none() || matches!(condition, Condition::Silence { .. }),
            "`source` goes with `silent_for`"
        );
        ensure!(
            self.source != Some(Source::Run),
            "`source` is one of proxy, ebpf, otlp, log, mcp and event"
        );
        ensure!(
            !(self.data_loss && is_filtered),
            "`data_loss` takes no filter, as nothing is known of what was lost"
        );
        ensure!(
            !((self.halted || self.approval) && self.model.is_some()),
            "`halted` and `approval` are of a session, and take no `model`"
        );
        ensure!(
            self.tag.iter().all(|tag| parse_tag(tag).is_some()),
            "a `tag` needs a name, as in team=search"
        );
        ensure!(!self.to.is_empty(), r#"it needs a destination, as in to = "desktop""#);
        Ok(())
    }
}
