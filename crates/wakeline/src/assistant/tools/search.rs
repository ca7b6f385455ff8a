use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::read::{Hit, Search, SessionFilter, TextKind};

use crate::args::{PeriodArgs, one_of};
use crate::assistant::answer::{Paging, time};
use crate::assistant::ledger::Ledger;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    /// What to find, as it is written: case and line breaks aside, no character is special
    #[arg(long)]
    text: String,
    /// Only in these kinds of text
    #[arg(long = "in", value_parser = one_of::<TextKind>())]
    kinds: Vec<TextKind>,
    /// Only in this session: an id, `current` or `last`
    #[arg(long)]
    session: Option<String>,
    /// Only in sessions of this agent
    #[arg(long)]
    agent: Option<String>,
    #[command(flatten)]
    time: PeriodArgs,
    #[command(flatten)]
    paging: Paging,
}

pub(super) fn answer(ledger: &mut Ledger, args: Args) -> Result<Value> {
    let filter = SessionFilter {
        session: ledger.session_id(args.session.as_deref())?,
        agent: args.agent,
        period: args.time.or_all_time()?,
        limit: Some(args.paging.reach()),
        ..SessionFilter::default()
    };
    ledger.reader.catch_up_index(drop)?;
    let hits = ledger.reader.search(&Search { text: args.text, kinds: args.kinds, filter })?;
    args.paging.page("hits", &hits, |page| Ok(page.iter().map(row).collect()))
}

fn row(hit: &Hit) -> Value {
    json!({
        "session": hit.session_id,
        "step": hit.step_number,
        "name": hit.step_name,
        "at": time(hit.at),
        "in": hit.kind,
        "snippet": hit.snippet,
    })
}
