//! Two sessions side by side: where they part, their steps, and what they came to.

mod figures;
mod outcomes;
mod parting;
mod steps;

use wakeline_engine::read::diff::{Diff, SideView};

use super::format::{self, count};
use super::style::{self, paint};
use super::table::{Cell, Column, Table};
use super::text;

/// Where standard output is no terminal.
const USUAL_WIDTH: usize = 80;
const MOST_ROWS: usize = 12;

#[derive(Clone, Copy)]
struct Layout {
    width: usize,
    is_whole: bool,
}

pub(crate) fn render(diff: &Diff, is_whole: bool) -> String {
    let width = Some(super::terminal_width()).filter(|width| *width != usize::MAX);
    let layout = Layout { width: width.unwrap_or(USUAL_WIDTH), is_whole };
    let sections = [
        sides(diff).map(|(letter, side)| heading(letter, side, layout)).concat(),
        parting::render(diff, layout),
        steps::render(diff, layout),
        figures::render(diff, layout),
        outcomes::tallies("TOOL", &diff.tools, layout),
        outcomes::tallies("INTERRUPTION", &diff.interruptions, layout),
        outcomes::files(diff, layout),
        outcomes::checks(&diff.checks, layout),
        String::from_iter(caveats(diff).iter().map(|line| paint(style::FAINT, line) + "\n")),
    ];
    Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n")
}

fn sides(diff: &Diff) -> [(char, &SideView); 2] {
    [('A', &diff.a), ('B', &diff.b)]
}

fn heading(letter: char, SideView { session, .. }: &SideView, layout: Layout) -> String {
    let facts = [
        Some(format::short_id(&session.id).to_owned()),
        session.agent.clone(),
        Some(session.status.to_string()),
        Some(format::time(session.started_at)),
        session.title.clone(),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(" · ");
    format!("{}  {}\n", paint(style::STRONG, letter), layout.cut(&facts, 3))
}

fn caveats(diff: &Diff) -> Vec<String> {
    let mut said = Vec::new();
    for (letter, side) in sides(diff) {
        if let calls @ 1.. = side.session.totals.replayed_calls {
            let calls = count(calls, "call");
            said.push(format!("{letter} had {calls} replayed for free, which is no saving."));
        }
    }
    if let Some(those) = those_without(diff, |side| side.has_content) {
        said.push(format!("{those} no content, so names, statuses and digests are compared."));
    }
    if let pairs @ 1.. = diff.steps.iter().filter(|pair| !pair.unknown.is_empty()).count() {
        let pairs = count(pairs as u64, "pair");
        said.push(format!("Too little was kept to compare {pairs} of steps in full."));
    }
    if let Some(those) = those_without(diff, |side| side.has_checkpoints) {
        said.push(format!("{those} no checkpoints, so files cannot be compared."));
    }
    said
}

fn those_without(diff: &Diff, has: fn(&SideView) -> bool) -> Option<&'static str> {
    match (has(&diff.a), has(&diff.b)) {
        (true, true) => None,
        (false, true) => Some("A has"),
        (true, false) => Some("B has"),
        (false, false) => Some("A and B have"),
    }
}

impl Layout {
    /// Recorded text on one line, of which `taken` columns are in use.
    fn cut(self, recorded: &str, taken: usize) -> String {
        text::cut_end(&text::line(recorded), self.width.saturating_sub(taken))
    }

    /// Nothing if it has no rows.
    fn table<const N: usize>(self, columns: [Column; N], mut rows: Vec<[Cell; N]>) -> String {
        if rows.is_empty() {
            return String::new();
        }
        let rest = rows.split_off(self.shown(rows.len(), MOST_ROWS));
        let mut table = Table::new(columns);
        rows.into_iter().for_each(|row| table.row(row));
        let mut rendered = table.render_within(self.width);
        if !rest.is_empty() {
            let more = format!("and {}: see --all\n", count(rest.len() as u64, "more row"));
            rendered += &paint(style::FAINT, more);
        }
        rendered
    }

    /// How many of these lines. To leave out only one would save none.
    fn shown(self, lines: usize, most: usize) -> usize {
        if self.is_whole || lines <= most + 1 { lines } else { most }
    }
}
