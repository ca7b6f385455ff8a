//! The figures of all time, for a monitor to sample.

use std::collections::BTreeMap;

use anyhow::Result;
use wakeline_analyze::metrics::Tally;
use wakeline_model::{InterruptionKind, Severity};

use super::groups::rows_by;
use super::sheets::Account;
use super::{Allowance, Allowances};
use crate::Queue;
use crate::read::{Period, Reader, SessionFilter};

/// Names come from outside, and a monitor pays for every series. So there are only this many
/// agents, and twice as many pairs of an agent and a model or a tool.
const MOST_AGENTS: usize = 100;
const MOST_PAIRS: usize = 2 * MOST_AGENTS;
const LONGEST_NAME: usize = 120;
const OTHER: &str = "(other)";

/// A name that is not known is empty.
#[derive(Default)]
pub struct Meters {
    pub agents: BTreeMap<String, Tally>,
    /// By agent and model.
    pub models: Series,
    /// By agent and tool.
    pub tools: Series,
    /// With their repeats.
    pub interruptions: BTreeMap<(InterruptionKind, Severity), u64>,
    pub usage_windows: Vec<Allowance>,
    pub queue: Option<Queue>,
}

pub type Series = BTreeMap<(String, String), Tally>;

impl Reader {
    /// The names that came first keep their series, so that no count moves to another.
    pub fn meters(&self) -> Result<Meters> {
        let (mut meters, mut allowances) = (Meters::default(), Allowances::default());
        self.visit_sheets(SessionFilter::default(), None, |account| {
            allowances.see(account.session, account.plans);
            meters.add(&account);
        })?;
        meters.usage_windows = allowances.current(Period::default(), self.now);
        meters.usage_windows.retain(|allowance| allowance.window.is_subscription);
        meters.usage_windows.truncate(MOST_PAIRS);
        for Allowance { user, .. } in &mut meters.usage_windows {
            *user = user.as_deref().map(|name| label(Some(name)));
        }
        Ok(Meters { queue: self.queue()?, ..meters })
    }
}

impl Meters {
    fn add(&mut self, &Account { session, sheet, interruptions, .. }: &Account<'_>) {
        let mut agent = label(session.labels.agent_name());
        if self.agents.len() >= MOST_AGENTS && !self.agents.contains_key(&agent) {
            agent = OTHER.to_owned();
        }
        for (model, rows) in
            rows_by(sheet, |row| row.place.tool.is_none().then_some(&row.place.model))
        {
            series(&mut self.models, &agent, model.as_deref()).add_rows(session, rows);
        }
        for (tool, rows) in rows_by(sheet, |row| row.place.tool.as_deref()) {
            series(&mut self.tools, &agent, Some(tool)).add_rows(session, rows);
        }
        self.agents.entry(agent).or_default().add_session(session, sheet);
        for found in interruptions {
            *self.interruptions.entry((found.kind, found.severity)).or_default() += found.count;
        }
    }
}

fn series<'a>(all: &'a mut Series, agent: &str, name: Option<&str>) -> &'a mut Tally {
    let mut pair = (agent.to_owned(), label(name));
    if all.len() >= MOST_PAIRS && !all.contains_key(&pair) {
        pair.1 = OTHER.to_owned();
    }
    all.entry(pair).or_default()
}

fn label(name: Option<&str>) -> String {
    let plain = |c: char| if c.is_control() { ' ' } else { c };
    name.unwrap_or_default().chars().take(LONGEST_NAME).map(plain).collect()
}
