use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::read::{InterruptionFilter, InterruptionView};
use wakeline_model::{InterruptionKind, Severity, StepId};

use crate::args::{PeriodArgs, one_of};
use crate::assistant::answer::{Paging, joined, time};
use crate::assistant::ledger::Ledger;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    #[command(flatten)]
    time: PeriodArgs,
    /// Only in this session: an id, `current` or `last`
    #[arg(long)]
    session: Option<String>,
    /// Only in sessions of this agent
    #[arg(long)]
    agent: Option<String>,
    /// Only of these types
    #[arg(long = "type", value_parser = one_of::<InterruptionKind>())]
    kinds: Vec<InterruptionKind>,
    /// Only of these severities
    #[arg(long = "severity", value_parser = one_of::<Severity>())]
    severities: Vec<Severity>,
    /// Only those that nobody has resolved or called a false alarm
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    paging: Paging,
}

pub(super) fn answer(ledger: &Ledger, args: Args) -> Result<Value> {
    let found = ledger.reader.interruptions(&InterruptionFilter {
        session: ledger.session_id(args.session.as_deref())?,
        agent: args.agent,
        kinds: args.kinds,
        severities: args.severities,
        is_open: args.open.then_some(true),
        period: args.time.or_all_time()?,
        limit: Some(args.paging.reach()),
        ..InterruptionFilter::default()
    })?;
    let mut by_session = HashMap::new();
    let with_session = |it: &InterruptionView| {
        let numbers = match by_session.entry(it.session_id.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(ledger.reader.step_numbers(&it.session_id)?),
        };
        Ok(joined([json!({"session": it.session_id, "agent": it.agent}), row(it, numbers)]))
    };
    args.paging.page("interruptions", &found, |page| page.iter().map(with_session).collect())
}

pub(super) fn row(found: &InterruptionView, numbers: &HashMap<StepId, usize>) -> Value {
    let it = &found.interruption;
    json!({
        "type": it.kind,
        "severity": it.severity,
        "summary": it.summary,
        "step": it.step.as_ref().and_then(|step| numbers.get(step)),
        "at": time(it.at),
        "occurrences": it.count,
        "wasted_tokens": it.wasted_tokens,
        "ruled_as": found.ruling(),
    })
}
