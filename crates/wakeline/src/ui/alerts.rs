//! The list of alerts that have fired.

use wakeline_engine::alert::{AlertStatus, AlertView};

use super::table::{Cell, Column, Table};
use super::{format, style};

pub(crate) fn render(alerts: &[AlertView]) -> String {
    let mut table = Table::new([
        Column::left("TIME"),
        Column::left("TYPE"),
        Column::left("TO"),
        Column::left("STATUS"),
        Column::left("SESSION").optional(),
        Column::left("RULE").optional(),
        Column::flexible("SUMMARY"),
    ]);
    for view @ AlertView { alert, status, .. } in alerts {
        let is_delivered = *status == AlertStatus::Delivered;
        table.row([
            Cell::new(format::time(alert.at)),
            Cell::new(alert.kind).styled(style::of_severity(alert.severity)),
            Cell::new(&view.to),
            Cell::new(status).styled(if is_delivered { style::PLAIN } else { style::WARNING }),
            Cell::new(sessions(view)),
            Cell::new(&alert.rule),
            Cell::new(&alert.summary),
        ]);
    }
    table.render()
}

fn sessions(AlertView { alert, .. }: &AlertView) -> String {
    let first = alert.session_id.as_ref().map_or(format::UNKNOWN, format::short_id);
    match alert.sessions {
        ..2 => first.to_owned(),
        all => format!("{first} +{}", all - 1),
    }
}
