//! The list of sessions.

use wakeline_engine::read::SessionView;
use wakeline_model::format_tag;

use super::table::{Cell, Column, Table};
use super::{format, style};

pub(crate) fn render(sessions: &[SessionView]) -> String {
    let has_tags = sessions.iter().any(|session| !session.tags.is_empty());
    let columns = [
        Column::left("ID"),
        Column::left("STARTED").optional(),
        Column::flexible("AGENT"),
        Column::left("STATUS"),
        Column::right("CALLS").optional(),
        Column::right("TOOLS").optional(),
        Column::right("TOKENS").optional(),
        Column::right("COST"),
        Column::path("FOLDER").optional(),
    ];
    let tags = has_tags.then(|| Column::flexible("TAGS").optional());
    let mut table = Table::new(columns.into_iter().chain(tags).chain([Column::flexible("TITLE")]));
    for session in sessions {
        let cells = [
            Cell::new(format::short_id(&session.id)),
            Cell::new(format::time(session.started_at)),
            Cell::new(session.agent.as_deref().unwrap_or(format::UNKNOWN)),
            Cell::new(session.status).styled(style::of_session(session.status)),
            Cell::new(session.totals.model_calls),
            Cell::new(session.tool_calls),
            Cell::new(format::tokens(&session.totals, |usage| usage.total_tokens())),
            Cell::new(format::cost(&session.totals)),
            Cell::new(session.folder.as_deref().map(format::folder).unwrap_or_default()),
        ];
        let tags = Vec::from_iter(session.tags.iter().map(format_tag)).join(" ");
        let tags = has_tags.then(|| Cell::new(tags));
        table.row(cells.into_iter().chain(tags).chain([Cell::new(about(session))]));
    }
    table.render()
}

/// The title comes last, as it is what a narrow terminal cuts.
fn about(session: &SessionView) -> String {
    let marks = [
        session.replay_of.as_ref().map(|id| format!("replay of {}", format::short_id(id))),
        session.pinned.then(|| "pinned".to_owned()),
        (!session.notes.is_empty()).then(|| format::count(session.notes.len() as u64, "note")),
    ];
    let marks = marks.into_iter().flatten().map(|mark| format!("[{mark}]"));
    Vec::from_iter(marks.chain(session.title.clone())).join(" ")
}
