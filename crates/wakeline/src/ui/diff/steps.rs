//! The aligned steps, with what says nothing new folded.

use wakeline_engine::read::diff::{Aspect, Diff, PairState, PairView, StepLabel};
use wakeline_model::{StepStatus, ThreadKind};

use super::Layout;
use crate::ui::format::count;
use crate::ui::style;
use crate::ui::table::{Cell, Column};

/// A change in one of these recurs in every call, and is news only once.
const LASTING: [Aspect; 3] = [Aspect::Model, Aspect::SystemPrompt, Aspect::ToolDefinitions];
const SHORTEST_FOLD: usize = 2;
const DEEPEST_INDENT: usize = 3;

pub(super) fn render(diff: &Diff, layout: Layout) -> String {
    if diff.parting.is_none() && !layout.is_whole {
        return String::new();
    }
    let mut told = Vec::new();
    let pairs = diff.steps.iter().map(|pair| (pair, is_news(pair, &mut told) || layout.is_whole));
    let pairs = Vec::from_iter(pairs);
    let rows = pairs.chunk_by(|(_, left), (_, right)| !left && !right).map(|stretch| {
        let stretch = Vec::from_iter(stretch.iter().map(|(pair, _)| *pair));
        if stretch.len() < SHORTEST_FOLD { row(stretch[0]) } else { fold(&stretch) }
    });
    let columns = [
        Column::right("A"),
        Column::right("B"),
        Column::flexible("STEP"),
        Column::flexible("DIFFERENCE"),
    ];
    layout.table(columns, rows.collect())
}

fn is_news(pair: &PairView, told: &mut Vec<Aspect>) -> bool {
    let new = Vec::from_iter(pair.changes.iter().filter(|aspect| !told.contains(aspect)));
    told.extend(new.iter().copied().filter(|aspect| LASTING.contains(aspect)));
    !new.is_empty() || matches!(pair.state, PairState::OnlyA | PairState::OnlyB)
}

fn row(pair: &PairView) -> [Cell; 4] {
    let (difference, colour) = match pair.state {
        PairState::Same if pair.unknown.is_empty() => ("same".to_owned(), style::FAINT),
        PairState::Same => (format!("unknown: {}", listed(&pair.unknown)), style::FAINT),
        PairState::Changed => (listed(&pair.changes), style::WARNING),
        PairState::OnlyA => ("only in A".to_owned(), style::FAILURE),
        PairState::OnlyB => ("only in B".to_owned(), style::SUCCESS),
    };
    let number = |step: &Option<StepLabel>| step.as_ref().map(|it| Cell::new(it.number));
    let [a, b] = [&pair.a, &pair.b].map(|step| number(step).unwrap_or_default());
    [a, b, Cell::new(label(pair)), Cell::new(difference).styled(colour)]
}

fn label(pair: &PairView) -> String {
    let Some(step) = pair.a.as_ref().or(pair.b.as_ref()) else { return String::new() };
    let indent = "  ".repeat(pair.depth.min(DEEPEST_INDENT));
    let side = if pair.thread == ThreadKind::Side { " (side call)" } else { "" };
    format!("{indent}{}{side}  {}", name(step), step.headline.as_deref().unwrap_or_default())
}

pub(super) fn name(step: &StepLabel) -> String {
    match step.status {
        StepStatus::Ok => step.name.clone(),
        status => format!("{} ({status})", step.name),
    }
}

fn fold(stretch: &[&PairView]) -> [Cell; 4] {
    let differs = |aspect: &Aspect| stretch.iter().any(|pair| pair.changes.contains(aspect));
    let lasting = Vec::from_iter(LASTING.into_iter().filter(differs));
    let difference = match lasting.as_slice() {
        [] if stretch.iter().all(|pair| pair.unknown.is_empty()) => "same".to_owned(),
        [] => "none known".to_owned(),
        lasting => format!("only {}", listed(lasting)),
    };
    let steps = format!("… {}", count(stretch.len() as u64, "step"));
    ["", "", &steps, &difference].map(|text| Cell::new(text).styled(style::FAINT))
}

pub(super) fn listed(aspects: &[Aspect]) -> String {
    Vec::from_iter(aspects.iter().map(Aspect::to_string)).join(", ")
}
