//! The report of tokens and cost.

use wakeline_engine::read::stats::Billing;
use wakeline_engine::read::{Group, Grouping, Spending, Total};
use wakeline_model::Totals;

use super::table::{Cell, Column, Table};
use super::{format, stats, style};

pub(crate) fn render(spending: &Spending) -> String {
    let previous = spending.previous.as_deref();
    let against =
        previous.map(|it| format!(", against {}", format::period(it.period))).unwrap_or_default();
    let heading = format!("Model calls: {}{against}", format::period(spending.period));
    let (table, windows) = (table(spending).render(), stats::windows(&spending.usage_windows));
    format!("{}\n\n{table}{windows}", style::paint(style::STRONG, heading))
}

fn table(spending: &Spending) -> Table {
    let previous = spending.previous.as_deref();
    let figures = ["CALLS", "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "COST"];
    let changes = previous.map(|_| ["TOKENS ±", "COST ±"]).into_iter().flatten();
    let key = Column::flexible(&spending.by.to_string().to_uppercase());
    let mut table =
        Table::new([key].into_iter().chain(figures.into_iter().chain(changes).map(column)));

    // No day or task is in both periods.
    let comparable = previous.filter(|_| !matches!(spending.by, Grouping::Day | Grouping::Task));
    for group in &spending.groups {
        let before = comparable.map(|previous| {
            let same = previous.groups.iter().find(|it| it.key == group.key);
            same.map(|group| group.totals).unwrap_or_default()
        });
        table.row(row(&name(spending.by, group), &group.totals, &group.billing, before.as_ref()));
    }
    let is_gone = |earlier: &&Group| spending.groups.iter().all(|group| group.key != earlier.key);
    for gone in comparable.iter().flat_map(|previous| &previous.groups).filter(is_gone) {
        let (totals, billing) = Default::default();
        table.row(row(&name(spending.by, gone), &totals, &billing, Some(&gone.totals)));
    }
    let Total { totals, billing, .. } = &spending.total;
    let total = row("Total", totals, billing, previous.map(|it| &it.total.totals));
    table.row(total.map(|cell| cell.styled(style::STRONG)));
    if let Some(previous) = previous {
        table.row(row("Period before", &previous.total.totals, &previous.total.billing, None));
    }
    table
}

fn column(heading: &str) -> Column {
    let column = Column::right(heading);
    if heading.starts_with("CACHE") { column.optional() } else { column }
}

fn name(by: Grouping, group: &Group) -> String {
    match (by, group.key.as_deref(), group.title.as_deref()) {
        (_, None, _) => "(none)".to_owned(),
        (Grouping::Task, _, Some(title)) => title.to_owned(),
        (Grouping::Folder, Some(folder), _) => format::folder(folder),
        (Grouping::Session, Some(id), title) => {
            format!("{}  {}", format::short_id(&id.into()), title.unwrap_or_default())
        }
        (_, Some(key), _) => key.to_owned(),
    }
}

fn row(
    name: &str,
    totals: &Totals,
    billing: &Billing,
    before: Option<&Totals>,
) -> impl Iterator<Item = Cell> + use<> {
    let tokens = |totals: &Totals| totals.usage.total_tokens().map(|tokens| tokens as f64);
    let changes = before.map(|before| {
        [
            change(tokens(before), tokens(totals), totals),
            change(before.cost_usd, totals.cost_usd, totals),
        ]
    });
    let figures = [
        name.to_owned(),
        format::number(totals.model_calls),
        format::tokens(totals, |usage| usage.input_tokens),
        format::tokens(totals, |usage| usage.cache_read_tokens),
        format::tokens(totals, |usage| usage.cache_write_tokens),
        format::output_tokens(totals),
        format::billed_cost(totals, billing),
    ];
    figures.into_iter().chain(changes.into_iter().flatten()).map(Cell::new)
}

fn change(before: Option<f64>, now: Option<f64>, totals: &Totals) -> String {
    let now = now.or((totals.model_calls == 0).then_some(0.0));
    match (before, now) {
        (Some(before), Some(now)) if before > 0.0 => {
            format!("{:+.0}%", (now / before - 1.0) * 100.0)
        }
        _ => format::UNKNOWN.to_owned(),
    }
}
