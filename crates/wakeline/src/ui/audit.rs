//! The audit trail, as a table and as CSV.

use anyhow::Result;
use serde_json::Value;
use wakeline_engine::read::gist::gist;
use wakeline_engine::read::{AuditEntry, AuditKind};
use wakeline_model::StepKind;

use super::sheet::Sheet;
use super::table::{Cell, Column, Table};
use super::{format, processes, style, tree};

/// Each heading, and where its value is in an entry's JSON.
const CSV_COLUMNS: &[(&str, &str)] = &[
    ("at", "/at"),
    ("user", "/user"),
    ("host", "/host"),
    ("agent", "/agent"),
    ("agent_id", "/agent_id"),
    ("pid", "/pid"),
    ("folder", "/folder"),
    ("session_id", "/session_id"),
    ("step_id", "/step_id"),
    ("step_number", "/step_number"),
    ("type", "/type"),
    ("name", "/name"),
    ("status", "/status"),
    ("duration_ms", "/duration_ms"),
    ("input", "/input"),
    ("input_tokens", "/usage/input_tokens"),
    ("output_tokens", "/usage/output_tokens"),
    ("cache_read_tokens", "/usage/cache_read_tokens"),
    ("cache_write_tokens", "/usage/cache_write_tokens"),
    ("reasoning_tokens", "/usage/reasoning_tokens"),
    ("cost_usd", "/cost_usd"),
    ("unit", "/unit"),
    ("container", "/container"),
    ("pod", "/pod"),
    ("deed", "/process/deed"),
    ("exit_code", "/process/exit_code"),
    ("signal", "/process/signal"),
];

pub(crate) fn print_csv(entries: &[AuditEntry]) -> Result<()> {
    let mut sheet = Sheet::new(CSV_COLUMNS.iter().map(|(heading, _)| *heading))?;
    for entry in entries {
        let entry = serde_json::to_value(entry)?;
        sheet.row(CSV_COLUMNS.iter().map(|(_, at)| entry.pointer(at).unwrap_or(&Value::Null)))?;
    }
    sheet.print()
}

pub(crate) fn render(entries: &[AuditEntry]) -> String {
    let has_places = entries.iter().any(|entry| processes::place(&entry.place).is_some());
    let columns = [
        Column::left("TIME"),
        Column::flexible("USER").optional(),
        Column::flexible("AGENT"),
        Column::left("SESSION").optional(),
        Column::right("STEP").optional(),
        Column::right("PID").optional(),
        Column::left("TYPE").optional(),
        Column::flexible("NAME"),
        Column::right("TOKENS").optional(),
        Column::right("COST"),
        Column::flexible("WITH"),
    ];
    let of_place = has_places.then(|| Column::flexible("WHERE").optional());
    let mut table = Table::new(columns.into_iter().chain(of_place));
    for entry in entries {
        let name = tree::marked(
            entry.name.clone(),
            [processes::ending(entry.process.as_ref(), entry.status)],
        );
        let is_call = entry.kind == AuditKind::Step(StepKind::Model);
        let spent = |figure: String| Cell::new(if is_call { &figure } else { "" });
        let cells = [
            Cell::new(format::time_in_seconds(entry.at)),
            Cell::new(entry.user.as_deref().unwrap_or(format::UNKNOWN)),
            Cell::new(entry.agent.as_deref().unwrap_or(format::UNKNOWN)),
            Cell::new(entry.session_id.as_ref().map(format::short_id).unwrap_or_default()),
            Cell::new(entry.step_number.map(|it| it.to_string()).unwrap_or_default()),
            Cell::new(entry.pid.map_or(format::UNKNOWN.to_owned(), |pid| pid.to_string())),
            Cell::new(entry.kind),
            Cell::new(name).styled(style::of_step(entry.status)),
            spent(format::tokens(&entry.totals, |usage| usage.total_tokens())),
            spent(format::cost(&entry.totals)),
            Cell::new(gist(&entry.input).unwrap_or_default()),
        ];
        table.row(cells.into_iter().chain(processes::place(&entry.place).map(Cell::new)));
    }
    table.render()
}
