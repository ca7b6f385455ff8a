//! What two sessions used, and the change from A to B.

use std::cmp::Ordering;

use wakeline_engine::read::diff::Diff;
use wakeline_model::Totals;

use super::Layout;
use crate::ui::format::{self, UNKNOWN};
use crate::ui::table::{Cell, Column};

pub(super) fn render(diff: &Diff, layout: Layout) -> String {
    let sides = [&diff.a, &diff.b];
    let totals = sides.map(|side| &side.session.totals);
    let has_replays = totals.iter().any(|totals| totals.replayed_calls > 0);
    // What a replay did not have to pay or wait for is no change in the agent.
    let unless_replayed = |change| if has_replays { "replayed".to_owned() } else { change };
    let tokens = |count: fn(&Totals) -> Option<u64>| {
        unless_replayed(change(
            totals.map(|it| count(it).filter(|_| is_counted(it))),
            format::number,
        ))
    };
    let cost = totals.map(|it| it.cost_usd.filter(|_| is_counted(it) && it.unpriced_calls == 0));
    let durations = sides.map(|side| side.duration_ms);
    let rows = vec![
        counted("model calls", totals.map(|totals| totals.model_calls)),
        counted("tool calls", sides.map(|side| side.session.tool_calls)),
        row(
            "input tokens",
            totals.map(|totals| format::tokens(totals, |usage| usage.input_tokens)),
            tokens(|totals| totals.usage.input_tokens),
        ),
        row(
            "output tokens",
            totals.map(format::output_tokens),
            tokens(|it| it.usage.output_tokens),
        ),
        row("cost", totals.map(format::cost), unless_replayed(change(cost, format::dollars))),
        row(
            "time",
            durations.map(|it| it.map_or(UNKNOWN.to_owned(), format::duration)),
            unless_replayed(change(durations, format::duration)),
        ),
    ];
    layout.table(columns(""), rows)
}

pub(super) fn columns(heading: &str) -> [Column; 4] {
    [Column::flexible(heading), Column::right("A"), Column::right("B"), Column::right("CHANGE")]
}

pub(super) fn counted(name: &str, counts: [u64; 2]) -> [Cell; 4] {
    row(name, counts.map(format::number), change(counts.map(Some), format::number))
}

fn row(name: &str, [a, b]: [String; 2], change: String) -> [Cell; 4] {
    [name.to_owned(), a, b, change].map(Cell::new)
}

fn is_counted(totals: &Totals) -> bool {
    totals.unreported_calls() == 0 && totals.partial_calls == 0
}

/// Empty if there is none.
fn change<T>(figures: [Option<T>; 2], show: fn(T) -> String) -> String
where
    T: PartialOrd + std::ops::Sub<Output = T>,
{
    let [Some(a), Some(b)] = figures else { return "unknown".to_owned() };
    match b.partial_cmp(&a) {
        Some(Ordering::Greater) => format!("+{}", show(b - a)),
        Some(Ordering::Less) => format!("-{}", show(a - b)),
        _ => String::new(),
    }
}
