use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::read::{SessionFilter, SessionView};

use crate::args::{FilterArgs, PeriodArgs};
use crate::assistant::answer::{Paging, figures, joined, time};
use crate::assistant::ledger::Ledger;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    #[command(flatten)]
    time: PeriodArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    paging: Paging,
}

pub(super) fn answer(ledger: &Ledger, args: &Args) -> Result<Value> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    let limit = Some(args.paging.reach());
    let sessions = ledger.reader.sessions(SessionFilter { limit, ..filter })?;
    args.paging.page("sessions", &sessions, |page| {
        Ok(page.iter().map(|session| row(ledger, session)).collect())
    })
}

pub(super) fn row(ledger: &Ledger, session: &SessionView) -> Value {
    let is_current = ledger.current.as_ref().is_some_and(|current| current.id == session.id);
    let facts = json!({
        "id": session.id,
        "is_current": is_current.then_some(true),
        "title": session.title,
        "agent": session.agent,
        "status": session.status,
        "started_at": time(session.started_at),
        "folder": session.folder,
        "pinned": session.pinned.then_some(true),
        "replay_of": session.replay_of,
        "scripted_model": session.scripted.then_some(true),
        "tool_calls": session.tool_calls,
        "pruned_until": session.pruned_until,
        "dropped_calls": Some(session.dropped_calls).filter(|calls| *calls > 0),
    });
    joined([facts, figures(&session.totals)])
}
