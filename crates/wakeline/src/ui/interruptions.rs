//! Interruptions: a list, one with its evidence, and their counts.

use wakeline_engine::read::{
    InterruptionGroup, InterruptionStats, InterruptionView, StepDetail, StepView,
};
use wakeline_model::{Interruption, Resolution, Ruling};

use super::style::{self, paint};
use super::table::{Cell, Column, Table};
use super::{format, text, tree};

/// Enough of an id to find it by.
const SHORT_ID_LEN: usize = 8;

pub(crate) fn list(all: &[InterruptionView]) -> String {
    let mut table = Table::new([
        Column::left("ID"),
        Column::left("TIME").optional(),
        Column::left("SEVERITY"),
        Column::left("TYPE"),
        Column::right("COUNT").optional(),
        Column::right("WASTED").optional(),
        Column::flexible("SESSION"),
        Column::flexible("SUMMARY"),
    ]);
    for found in all {
        let interruption = &found.interruption;
        let severity = match found.ruling() {
            Some(ruling) => Cell::new(word(ruling)).styled(style::FAINT),
            None => {
                Cell::new(interruption.severity).styled(style::of_severity(interruption.severity))
            }
        };
        table.row([
            Cell::new(format!("{:.SHORT_ID_LEN$}", interruption.id)),
            Cell::new(format::time(interruption.at)),
            severity,
            Cell::new(interruption.kind),
            Cell::new(format::number(interruption.count)),
            Cell::new(tokens(interruption.wasted_tokens)),
            Cell::new(format::short_id(&found.session_id)),
            Cell::new(&interruption.summary),
        ]);
    }
    table.render()
}

pub(crate) fn one(found: &InterruptionView, evidence: &[StepView]) -> String {
    let interruption = &found.interruption;
    let session = format::short_id(&found.session_id);
    let severity = paint(style::of_severity(interruption.severity), interruption.severity);
    let circumstances = [
        Some(format!("session {session}")),
        found.agent.clone(),
        Some(format::time_in_seconds(interruption.at)),
        extent(interruption),
    ];
    let mut lines = vec![
        paint(style::STRONG, text::line(&interruption.summary)),
        format!("{} · {} · {severity}", interruption.id, interruption.kind),
        text::line(&Vec::from_iter(circumstances.into_iter().flatten()).join(" · ")),
    ];
    lines.extend(found.resolution.as_ref().map(resolution));
    let is_where = |step: &&StepView| interruption.step.as_ref() == Some(&step.id);
    if let Some(step) = evidence.iter().find(is_where) {
        let command = format!("See it with: wakeline show {session} --step {}", step.number);
        lines.extend([String::new(), steps(evidence, step), text::line(&command)]);
    }
    lines.join("\n") + "\n"
}

/// How often it happened and what that wasted, where there is anything to say.
pub(super) fn extent(interruption: &Interruption) -> Option<String> {
    let times = (interruption.count > 1).then(|| format::count(interruption.count, "time"));
    let wasted = interruption.wasted_tokens.filter(|tokens| *tokens > 0);
    let wasted = wasted.map(|tokens| format::count(tokens, "token") + " wasted");
    times.into_iter().chain(wasted).reduce(|times, wasted| format!("{times}, {wasted}"))
}

pub(crate) fn stats(stats: &InterruptionStats) -> String {
    let figures = ["INTERRUPTIONS", "OPEN", "OCCURRENCES", "SESSIONS", "TOKENS WASTED"];
    let columns = [Column::flexible(&stats.by.to_string().to_uppercase()), Column::left("WORST")];
    let mut table = Table::new(columns.into_iter().chain(figures.map(Column::right)));
    for group in &stats.groups {
        table.row(row(group.key.as_deref().unwrap_or("(none)"), group));
    }
    table.row(row("Total", &stats.total).map(|cell| cell.styled(style::STRONG)));
    let heading = format!("Interruptions: {}", format::period(stats.period));
    format!("{}\n\n{}", paint(style::STRONG, heading), table.render())
}

fn row(name: &str, group: &InterruptionGroup) -> [Cell; 7] {
    let number = |count: usize| Cell::new(format::number(count as u64));
    let severity = group.severity.map(|it| Cell::new(it).styled(style::of_severity(it)));
    [
        Cell::new(name),
        severity.unwrap_or_default(),
        number(group.interruptions),
        number(group.open),
        Cell::new(format::number(group.occurrences)),
        number(group.sessions),
        Cell::new(tokens(group.wasted_tokens)),
    ]
}

fn steps(evidence: &[StepView], shown_at: &StepView) -> String {
    let columns = [
        Column::left(""),
        Column::right("#"),
        Column::flexible("STEP"),
        Column::flexible("RESULT"),
    ];
    let mut table = Table::new(columns);
    for step in evidence {
        let result = match &step.detail {
            StepDetail::Tool(tool) => tool.result.as_deref().or(step.error.as_deref()),
            _ => None,
        };
        table.row([
            Cell::new(if step.id == shown_at.id { "→" } else { "" }),
            Cell::new(step.number).styled(style::FAINT),
            Cell::new(tree::label(step)).styled(style::of_step(step.status)),
            Cell::new(result.unwrap_or_default()),
        ]);
    }
    table.render()
}

fn resolution(resolution: &Resolution) -> String {
    let note = resolution.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    text::line(&format!(
        "Marked as {} at {}{note}",
        word(resolution.ruling),
        format::time(resolution.at)
    ))
}

pub(super) fn word(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Resolved => "resolved",
        Ruling::FalseAlarm => "false alarm",
    }
}

fn tokens(count: Option<u64>) -> String {
    count.map_or_else(|| format::UNKNOWN.to_owned(), format::number)
}
