use anyhow::Result;
use jiff::Zoned;
use serde_json::{Value, json};
use wakeline_engine::read::{Group, Grouping, SessionFilter, Spending};
use wakeline_model::Session;

use crate::args::{FilterArgs, PeriodArgs, Preset, one_of};
use crate::assistant::answer::{Paging, brief, figures, joined, time};
use crate::assistant::ledger::Ledger;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    #[command(flatten)]
    time: PeriodArgs,
    /// What to group by. The costliest group comes first, but days are in order
    #[arg(long, default_value = "model", value_parser = one_of::<Grouping>())]
    by: Grouping,
    /// Only this session: an id, `current` or `last`
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    paging: Paging,
}

pub(super) fn answer(ledger: &Ledger, args: &Args) -> Result<Value> {
    let named = args.session.as_deref().map(|it| ledger.session(it)).transpose()?;
    let (now, session) = (Zoned::now(), named.as_ref().map(|it| it.id.clone()));
    let usual = if session.is_some() { Preset::All } else { Preset::Today };
    let filter = args.filter.during(args.time.window(usual, &now)?.period())?;
    let spending =
        ledger.reader.spending(SessionFilter { session, ..filter }, args.by, now.time_zone())?;
    let groups = |page: &[Group]| Ok(page.iter().map(row).collect());
    let summary = joined([summary(&spending), json!({"left_out": named.and_then(left_out)})]);
    Ok(joined([brief(summary), args.paging.page("groups", &spending.groups, groups)?]))
}

fn left_out(session: Session) -> Option<&'static str> {
    if session.labels.scripted {
        return Some("All calls: the model was scripted, so nothing was spent. See get_session.");
    }
    session.is_replay().then_some("The calls that this replay was served, which were free.")
}

fn summary(Spending { period, by, total, .. }: &Spending) -> Value {
    let caveats = json!({
        "of_which_under_a_subscription_usd": total.billing.api_equivalent_usd,
        "dropped_calls": Some(total.dropped_calls).filter(|calls| *calls > 0),
    });
    json!({
        "since": period.since.map(time),
        "until": period.until.map(time),
        "total": joined([figures(&total.totals), caveats]),
        "by": by,
    })
}

fn row(group: &Group) -> Value {
    joined([json!({"key": group.key, "title": group.title}), figures(&group.totals)])
}
