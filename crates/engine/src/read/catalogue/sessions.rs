//! The list of sessions: filtered, sorted and paged.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use wakeline_analyze::metrics::CostBasis;
use wakeline_model::{InterruptionKind, SessionId, SessionStatus, Severity, Source};

use super::card::Card;
use super::scope::listed;
use super::shelves::Shelves;
use super::{Catalogue, Paging, Scope};
use crate::read::{Checks, InterruptionView, Reader, SessionFilter, SessionView};

/// With fewer sessions, an agent has no usual cost.
const FEWEST_FOR_USUAL: usize = 5;
/// Costs are skewed, so an outlier must also be among the dearest tenth.
const OUTLIER_RATIO: f64 = 3.0;

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SessionQuery {
    /// Any of these, with commas between.
    #[serde(default, deserialize_with = "listed")]
    #[param(value_type = Option<String>)]
    pub status: Vec<SessionStatus>,
    /// `any`, `open` or a type. False alarms do not count.
    #[param(value_type = Option<String>)]
    pub interruption: Option<Trouble>,
    /// A tool that it called. With `having=tool_failures`, the one that failed.
    pub tool: Option<String>,
    #[param(inline)]
    pub having: Option<Feature>,
    pub pinned: Option<bool>,
    /// How its hard checks stood at the end.
    #[param(inline)]
    pub checks: Option<Checks>,
    /// A part of its title, id, folder, branch or user, in any case.
    pub text: Option<String>,
    #[serde(default)]
    #[param(inline)]
    pub sort: Order,
    #[serde(default)]
    pub ascending: bool,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "`any`, `open` or a type of interruption")]
pub enum Trouble {
    Any,
    Open,
    #[serde(untagged)]
    Of(InterruptionKind),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    ToolFailures,
    Approvals,
    SubAgents,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Started,
    Active,
    Cost,
    Tokens,
    Duration,
    Steps,
    Interruptions,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SessionPage {
    pub total: usize,
    pub sessions: Vec<SessionRow>,
}

/// Its figures are those of the whole session, whatever the period.
#[derive(Debug, Serialize, ToSchema)]
pub struct SessionRow {
    #[serde(flatten)]
    pub session: SessionView,
    pub cost_basis: Option<CostBasis>,
    pub models: Vec<String>,
    pub sources: Vec<Source>,
    /// Without false alarms.
    pub interruptions: usize,
    pub open_interruptions: usize,
    pub severity: Option<Severity>,
    /// The gravest interruption, an open one before any other.
    pub worst: Option<InterruptionView>,
    /// To the median of all of its agent's sessions.
    pub cost_ratio: Option<f64>,
    /// Whether it cost over three times that median, and is among the agent's dearest tenth.
    pub is_outlier: bool,
}

/// What an agent's sessions cost.
#[derive(Debug, Clone, Copy)]
struct Usual {
    median: f64,
    ninth_decile: f64,
}

impl Catalogue {
    pub fn sessions(
        &self,
        scope: &Scope,
        query: &SessionQuery,
        paging: Paging,
    ) -> Result<SessionPage> {
        let (shelves, reader) = self.current()?;
        let (text, now) = (query.text.as_deref().map(|it| it.trim().to_lowercase()), reader.now);
        let is_live =
            |it: &SessionStatus| matches!(it, SessionStatus::Running | SessionStatus::Idle);
        let wants_ended = query.status.is_empty() || !query.status.iter().all(is_live);
        let open = shelves.within(scope).filter(|shelf| wants_ended || shelf.may_be_live(now));
        let checked = query.checks.map(|checks| ended_with(checks, scope, &reader)).transpose()?;
        let wanted = open.flat_map(|shelf| shelf.cards_in(scope)).filter(|card| {
            query.takes(card, scope, now)
                && text.as_ref().is_none_or(|text| is_named(card, text))
                && checked.as_ref().is_none_or(|ids| ids.contains(&card.session().id))
        });
        let sign = if query.ascending { 1.0 } else { -1.0 };
        let ranked = Vec::from_iter(wanted.map(|card| (sign * query.sort.figure(card), card)));
        let total = ranked.len();
        let page = paging.of(ranked, |(a, one), (b, other)| {
            let (one, other) = (one.session(), other.session());
            a.total_cmp(b)
                .then_with(|| (other.started_at, &one.id).cmp(&(one.started_at, &other.id)))
        });
        let mut usual = HashMap::new();
        let row = |(_, card): (_, &Card)| {
            let agent = card.session().labels.agent_name().map(str::to_owned);
            let usual = usual.entry(agent).or_insert_with_key(|it| Usual::of(&shelves, it, scope));
            SessionRow::new(card, *usual, now)
        };
        Ok(SessionPage { total, sessions: page.into_iter().map(row).collect() })
    }
}

impl SessionQuery {
    fn takes(&self, card: &Card, scope: &Scope, now: Timestamp) -> bool {
        let mut tools =
            card.tools.iter().filter(|it| self.tool.as_ref().is_none_or(|name| *name == it.name));
        (self.status.is_empty() || self.status.contains(&card.session().status(now)))
            && self.pinned.is_none_or(|pinned| pinned == card.session().pinned)
            && (self.tool.is_none() || tools.clone().next().is_some())
            && self.having.is_none_or(|feature| match feature {
                Feature::ToolFailures => tools.any(|tool| tool.has_failed),
                Feature::Approvals => card.has_approvals,
                Feature::SubAgents => card.has_sub_agents,
            })
            && self.interruption.is_none_or(|trouble| trouble.is_in(card, scope))
    }
}

/// Cards do not hold this, as it takes content to tell.
fn ended_with(checks: Checks, scope: &Scope, reader: &Reader) -> Result<HashSet<SessionId>> {
    let filter = SessionFilter { checks: Some(checks), model: None, ..scope.filter() };
    Ok(reader.matching(filter)?.into_iter().map(|session| session.id).collect())
}

fn is_named(card: &Card, text: &str) -> bool {
    let session = card.session();
    let labels = &session.labels;
    let names = [&session.title, &labels.folder, &labels.branch, &labels.user];
    let mut names = names.into_iter().flatten().map(String::as_str).chain([session.id.as_str()]);
    names.any(|name| name.to_lowercase().contains(text))
}

impl Trouble {
    fn is_in(self, card: &Card, scope: &Scope) -> bool {
        let is_whole = card.is_within(scope.period());
        match self {
            Self::Any if is_whole => card.true_count > 0,
            Self::Open if is_whole => card.open_count > 0,
            _ => card.true_interruptions().any(|found| self.is(found) && scope.shows(found)),
        }
    }

    fn is(self, found: &InterruptionView) -> bool {
        match self {
            Self::Any => true,
            Self::Open => found.resolution.is_none(),
            Self::Of(kind) => found.interruption.kind == kind,
        }
    }
}

impl Order {
    /// What is not known is less than anything.
    fn figure(self, card: &Card) -> f64 {
        let (session, totals) = (card.session(), &card.spend.totals);
        match self {
            Self::Started => session.started_at.as_duration().as_secs_f64(),
            Self::Active => session.last_seen_at.as_duration().as_secs_f64(),
            Self::Cost => totals.cost_usd.unwrap_or(-1.0),
            Self::Tokens => totals.usage.total_tokens().map_or(-1.0, |tokens| tokens as f64),
            Self::Duration => session.last_seen_at.duration_since(session.started_at).as_secs_f64(),
            Self::Steps => (totals.model_calls + card.tool_calls) as f64,
            Self::Interruptions => card.true_count as f64,
        }
    }
}

impl Usual {
    fn of(shelves: &Shelves, agent: &Option<String>, scope: &Scope) -> Option<Self> {
        let all_time = Scope { scripted: scope.scripted, ..Scope::default() };
        let own = shelves.within(&all_time).filter(|shelf| shelf.agent == *agent);
        let mut costs = Vec::from_iter(own.flat_map(|shelf| &shelf.costs).copied());
        let last = costs.len().checked_sub(1).filter(|_| costs.len() >= FEWEST_FOR_USUAL)?;
        let mut at = |place| *costs.select_nth_unstable_by(place, f64::total_cmp).1;
        Some(Self { median: at(last / 2), ninth_decile: at(last * 9 / 10) })
    }
}

impl SessionRow {
    fn new(card: &Card, usual: Option<Usual>, now: Timestamp) -> Self {
        let (totals, found) = (card.spend.totals, card.true_interruptions());
        let compared = card.own_cost().zip(usual).filter(|(_, usual)| usual.median > 0.0);
        let worst = found.max_by_key(|it| (it.resolution.is_none(), it.interruption.severity));
        Self {
            session: SessionView::new(card.session().clone(), totals, card.tool_calls, now),
            cost_basis: card.spend.billing.cost_basis,
            models: card.models.clone(),
            sources: card.sources.clone(),
            interruptions: card.true_count,
            open_interruptions: card.open_count,
            severity: worst.map(|it| it.interruption.severity),
            worst: worst.cloned(),
            cost_ratio: compared.map(|(cost, usual)| cost / usual.median),
            is_outlier: compared.is_some_and(|(cost, usual)| {
                cost > OUTLIER_RATIO * usual.median && cost > usual.ninth_decile
            }),
        }
    }
}
