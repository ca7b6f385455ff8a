//! A session's steps as a tree, under a heading for each task. Side calls come last, and
//! then the agent's own process.

use std::collections::HashMap;

use wakeline_engine::read::gist::gist;
use wakeline_engine::read::{StepDetail, StepView};
use wakeline_model::{StepId, StepKind, ThreadKind, Totals};

use super::processes::{self, Children, Listed};
use super::table::{Cell, Column, Table};
use super::{facets, format, style};

/// Deeper steps are indented no further.
const DEEPEST_INDENT: usize = 24;

struct Tree<'a> {
    children: Children<'a>,
    /// How many process steps under each step are not listed.
    folded: HashMap<&'a StepId, u64>,
    table: Table,
}

struct Row<'a> {
    step: &'a StepView,
    depth: usize,
    is_last: bool,
    /// With all that is under it.
    totals: Totals,
}

pub(super) fn render(steps: &[StepView], listed: Listed) -> String {
    let figures = ["TIME", "INPUT", "CACHED", "OUTPUT", "COST"].map(Column::right);
    let columns = [Column::right("#"), Column::flexible("STEP")].into_iter().chain(figures);
    let mut children = Children::new();
    for step in steps {
        children.entry(step.parent_id.as_ref()).or_default().push(step);
    }
    let folded = match listed {
        Listed::Few => processes::fold(steps, &mut children),
        Listed::All => HashMap::new(),
    };
    let mut tree = Tree { children, folded, table: Table::new(columns) };
    for (heading, roots) in sections(steps).iter().filter(|(_, roots)| !roots.is_empty()) {
        tree.add_section(heading, roots);
    }
    let table = tree.table.render();
    let hint = (!tree.folded.is_empty())
        .then(|| style::paint(style::FAINT, "`--processes` lists the steps that are folded."));
    Vec::from_iter([table.trim_end()].into_iter().chain(hint.as_deref())).join("\n")
}

/// Each heading, and the steps right under it.
fn sections(steps: &[StepView]) -> Vec<(String, Vec<&StepView>)> {
    let mut sections: Vec<(String, Vec<&StepView>)> = Vec::new();
    let mut place_of_task = HashMap::new();
    let (mut side, mut other, mut traced) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps.iter().filter(|step| step.parent_id.is_none()) {
        match step.thread.as_ref().map(|thread| thread.kind) {
            _ if matches!(step.detail, StepDetail::UnknownRequest { .. }) => other.push(step),
            _ if step.process.is_some() || (step.is_blind_spot && step.task.is_none()) => {
                traced.push(step);
            }
            Some(ThreadKind::Side) => side.push(step),
            _ => {
                let task = step.task.as_ref();
                let place = *place_of_task.entry(task.map(|task| &task.id)).or_insert_with(|| {
                    let title =
                        task.and_then(|task| task.title.as_ref()).map(|it| format!(": {it}"));
                    let heading =
                        format!("Task {}{}", sections.len() + 1, title.unwrap_or_default());
                    sections.push((heading, Vec::new()));
                    sections.len() - 1
                });
                sections[place].1.push(step);
            }
        }
    }
    let last = [("Side calls", side), ("Forwarded, not decoded", other), ("Processes", traced)];
    sections.extend(last.map(|(heading, roots)| (heading.to_owned(), roots)));
    sections
}

impl<'a> Tree<'a> {
    fn add_section(&mut self, heading: &str, roots: &[&'a StepView]) {
        let rows = self.rows(roots);
        let totals = rows.iter().map(|row| row.step.totals).sum();
        let cells = [Cell::default(), Cell::new(heading), Cell::default()].into_iter();
        self.table.row(cells.chain(figures(&totals)).map(|cell| cell.styled(style::STRONG)));
        let mut indent = Vec::new();
        for Row { step, depth, is_last, totals } in rows {
            let (branch, below) = if is_last { ("└ ", "  ") } else { ("├ ", "│ ") };
            indent.truncate(depth.min(DEEPEST_INDENT));
            let folded =
                self.folded.get(&step.id).map(|it| format!("+{} folded", format::number(*it)));
            // A command that fails, as a search may, is no failure of the agent's.
            let look =
                if step.process.is_some() { style::FAINT } else { style::of_step(step.status) };
            let label = label_with(step, folded);
            let cells = [
                Cell::new(step.number).styled(style::FAINT),
                Cell::new(format!("{}{branch}{label}", indent.concat())).styled(look),
                Cell::new(step.duration_ms.map(format::duration).unwrap_or_default()),
            ];
            let is_container = matches!(step.kind, StepKind::Agent | StepKind::Other);
            let shown = if is_container { totals } else { step.totals };
            self.table.row(cells.into_iter().chain(figures(&shown)));
            indent.push(below);
        }
    }

    /// Depth first, with no recursion: a sender decides how deep its spans go.
    fn rows(&self, roots: &[&'a StepView]) -> Vec<Row<'a>> {
        let last_first = |steps: &[&'a StepView], depth, parent| {
            let row = |(place, &step): (usize, &&'a StepView)| {
                (Row { step, depth, is_last: place == 0, totals: step.totals }, parent)
            };
            Vec::from_iter(steps.iter().rev().enumerate().map(row))
        };
        let (mut rows, mut parents) = (Vec::<Row<'a>>::new(), Vec::new());
        let mut pending = last_first(roots, 0, None);
        while let Some((row, parent)) = pending.pop() {
            if let Some(children) = self.children.get(&Some(&row.step.id)) {
                pending.extend(last_first(children, row.depth + 1, Some(rows.len())));
            }
            parents.extend(parent.map(|parent| (rows.len(), parent)));
            rows.push(row);
        }
        for (child, parent) in parents.into_iter().rev() {
            let under = rows[child].totals;
            rows[parent].totals += under;
        }
        rows
    }
}

fn figures(totals: &Totals) -> Vec<Cell> {
    if totals.model_calls == 0 {
        return Vec::new();
    }
    let figures = [
        format::tokens(totals, |usage| usage.input_tokens),
        format::tokens(totals, |usage| usage.cache_read_tokens),
        format::output_tokens(totals),
        format::cost(totals),
    ];
    figures.map(Cell::new).into()
}

pub(super) fn label(step: &StepView) -> String {
    label_with(step, None)
}

fn label_with(step: &StepView, mark: Option<String>) -> String {
    let about = match &step.detail {
        StepDetail::Model(_) => step.error.clone(),
        StepDetail::Tool(tool) => gist(&tool.arguments),
        StepDetail::Approval { decision, .. } => decision.map(|it| it.to_string()),
        StepDetail::UnknownRequest { http_status } => http_status.map(|it| format!("HTTP {it}")),
        StepDetail::Plain {} => facets::summary(step),
    };
    let kind: &str = step.kind.into();
    let name = match step.kind {
        _ if let Some(process) = &step.process => process.deed.to_string(),
        StepKind::Model | StepKind::Tool | StepKind::Other => step.name.clone(),
        _ if step.name == kind => step.name.clone(),
        _ => format!("{kind} {}", step.name),
    };
    let derived = step.derived.then(|| "derived".to_owned());
    let replayed = (step.totals.replayed_calls > 0).then(|| "replayed".to_owned());
    let problem = step.problem.as_ref().map(|_| "problem".to_owned());
    let about = about.map(|it| format!(": {it}")).unwrap_or_default();
    marked(name, [derived, replayed, ending(step), problem, mark]) + &about
}

/// How it ended, unless that was well.
pub(super) fn ending(step: &StepView) -> Option<String> {
    match &step.detail {
        StepDetail::Model(model) if model.incomplete => Some("incomplete".to_owned()),
        _ => processes::ending(step.process.as_ref(), step.status),
    }
}

pub(crate) fn marked(name: String, marks: impl IntoIterator<Item = Option<String>>) -> String {
    marks.into_iter().flatten().fold(name, |text, mark| format!("{text} [{mark}]"))
}
