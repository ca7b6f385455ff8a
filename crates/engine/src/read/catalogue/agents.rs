//! What is live, and which sources deliver.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::metrics::Deliveries;
use wakeline_model::SessionId;

use super::card::Card;
use super::{Catalogue, Scope};
use crate::read::{SessionView, VitalsView};
use crate::{Health, holder};

const TRACED_LATELY: SignedDuration = SignedDuration::from_hours(24);
const MOST_TRACED: usize = 200;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct AgentState {
    pub name: Option<String>,
    pub sessions: u64,
    /// Those that are running or idle.
    pub live_sessions: u64,
    pub last_seen_at: Timestamp,
    pub dropped_calls: u64,
    pub sources: Deliveries,
}

/// A `run` or a `proxy` that is going on.
#[derive(Debug, Serialize, ToSchema)]
pub struct Recorder {
    pub id: SessionId,
    /// Of a `run`.
    pub session_id: Option<SessionId>,
    #[serde(flatten)]
    pub health: Health,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TracedAgent {
    pub session: SessionView,
    pub crashes: usize,
}

impl Catalogue {
    /// The last to be seen first.
    pub fn agents(&self, scripted: bool) -> Result<Vec<AgentState>> {
        let (shelves, reader) = self.current()?;
        let scope = Scope { scripted, ..Scope::default() };
        let mut by_name: BTreeMap<_, AgentState> = BTreeMap::new();
        for (shelf, rollup) in shelves.rollups(&reader, &scope)? {
            let new = || AgentState { name: shelf.agent.clone(), ..AgentState::default() };
            let agent = by_name.entry(&shelf.agent).or_insert_with(new);
            if shelf.may_be_live(reader.now) {
                let live =
                    shelf.cards_in(&scope).filter(|it| it.session().ended_at(reader.now).is_none());
                agent.live_sessions += live.count() as u64;
            }
            agent.sessions += rollup.tallies.total.sessions;
            agent.last_seen_at = agent.last_seen_at.max(shelf.last);
            agent.dropped_calls += rollup.tallies.total.dropped_calls.unwrap_or_default();
            agent.sources += &rollup.deliveries;
        }
        let mut agents = Vec::from_iter(by_name.into_values());
        agents.sort_by_key(|agent| Reverse(agent.last_seen_at));
        Ok(agents)
    }

    /// Those of the last day: the living first, and then the last to be seen.
    pub fn traced_agents(&self, scripted: bool) -> Result<Vec<TracedAgent>> {
        let (shelves, reader) = self.current()?;
        let (scope, now) = (Scope { scripted, ..Scope::default() }, reader.now);
        let ranked = shelves.cards(&scope).filter_map(|card| {
            let VitalsView { vitals, alive } = VitalsView::of(card.session(), now)?;
            let rank = Reverse((alive, card.session().last_seen_at));
            (now.duration_since(vitals.at) < TRACED_LATELY).then_some((rank, card))
        });
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_by_key(|(rank, _)| *rank);
        let view = |card: &Card| TracedAgent {
            session: SessionView::new(
                card.session().clone(),
                card.spend.totals,
                card.tool_calls,
                now,
            ),
            crashes: card.session().crashes.len(),
        };
        Ok(ranked.into_iter().take(MOST_TRACED).map(|(_, card)| view(card)).collect())
    }

    pub fn recorders(&self) -> Result<Vec<Recorder>> {
        let live = holder::flush_live(&self.readers.home);
        let reader = self.readers.lend()?;
        let recorder = |(id, health)| {
            let session_id = reader.listing(&id).ok().map(|listing| listing.session.id);
            Recorder { id, session_id, health }
        };
        let mut recorders = Vec::from_iter(live.into_iter().map(recorder));
        recorders.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(recorders)
    }
}
