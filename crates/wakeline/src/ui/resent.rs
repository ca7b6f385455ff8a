//! The recorded answer to a call, and the new one.

use wakeline_engine::replay::resend::{Answer, Resent};

use super::format;
use super::page::Page;
use super::table::{Cell, Column, Table};

pub(crate) fn render(Resent { recorded, new, .. }: &Resent) -> String {
    let headings = ["", "MODEL", "FINISH"].map(Column::left);
    let figures = ["INPUT", "OUTPUT", "COST", "TIME"].map(Column::right);
    let mut table = Table::new(headings.into_iter().chain(figures));
    let mut page = Page::default();
    for (name, answer) in [("Recorded", recorded), ("New", new)] {
        table.row(row(name, answer).map(Cell::new));
        let heading = format!("{name} answer");
        if answer.output.is_empty() && answer.error.is_none() {
            page.section(&heading, "(nothing)");
        }
        page.parts(&heading, &answer.output);
        answer.error.iter().for_each(|error| page.section(&format!("{name} error"), error));
    }
    format!("{}\n\n{}", page.0.trim(), table.render())
}

fn row(name: &str, answer: &Answer) -> [String; 7] {
    let refusal = answer.http_status.filter(|&status| status >= 300).map(|it| format!("HTTP {it}"));
    [
        name.to_owned(),
        answer.model.clone().unwrap_or_default(),
        refusal.or(answer.finish_reason.clone()).unwrap_or_else(|| answer.status.to_string()),
        format::tokens(&answer.totals, |usage| usage.input_tokens),
        format::output_tokens(&answer.totals),
        format::cost(&answer.totals),
        format::duration(answer.duration_ms),
    ]
}
