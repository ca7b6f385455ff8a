//! Where two sessions part, and the difference there.

use unicode_truncate::UnicodeTruncateStr;
use wakeline_engine::read::diff::{Diff, Line, PairView, Parting, Passage};

use super::{Layout, steps};
use crate::ui::format::count;
use crate::ui::style::{self, paint};

const DISREGARDED: &str = "dates, temporary paths, ports and ids";
const MOST_LINES: usize = 8;
/// The columns that are shown before a difference.
const LEAD: usize = 30;

pub(super) fn render(diff: &Diff, layout: Layout) -> String {
    let Some(parting) = &diff.parting else { return format!("{}\n", agreement(diff)) };
    let pair = &diff.steps[parting.pair];
    let passages = parting.difference.iter().map(|it| passage(it, layout));
    let sentence = paint(style::STRONG, format!("They part at {}.", place(parting)));
    format!("{sentence}\n{}\n{}", layout.cut(&subject(pair), 0), String::from_iter(passages))
}

fn agreement(diff: &Diff) -> String {
    let steps = count(diff.steps.len() as u64, "model and tool step");
    let is_sure = diff.steps.iter().all(|pair| pair.unknown.is_empty());
    let verdict = if is_sure { "No difference" } else { "No known difference" };
    paint(style::STRONG, format!("{verdict} in {steps}, apart from {DISREGARDED}."))
}

fn place(parting: &Parting) -> String {
    let step = |number: Option<usize>| number.map_or("the start".into(), |it| format!("step {it}"));
    format!("{} of A and {} of B", step(parting.a), step(parting.b))
}

fn subject(pair: &PairView) -> String {
    match (&pair.a, &pair.b) {
        (Some(step), Some(_)) => {
            format!("This call of {} differs in: {}", step.name, steps::listed(&pair.changes))
        }
        (Some(step), None) => format!("Only A has this call of {}.", steps::name(step)),
        (None, Some(step)) => format!("Only B has this call of {}.", steps::name(step)),
        (None, None) => String::new(),
    }
}

/// Every recorded line starts with a letter of a session, so none can pass for a heading.
fn passage(passage: &Passage, layout: Layout) -> String {
    let mut lines = Vec::from_iter(passage.lines.iter().flat_map(|line| changed(line, layout)));
    let most = layout.shown(lines.len(), MOST_LINES);
    if most < lines.len() || passage.is_cut {
        lines.splice(most.., [paint(style::FAINT, "    …\n")]);
    }
    format!("  {}\n{}", paint(style::ACCENT, passage.aspect), lines.concat())
}

fn changed(line: &Line, layout: Layout) -> Vec<String> {
    let Line::Changed { before, a, b, after } = line else { return Vec::new() };
    let lead = before.unicode_truncate_start(LEAD).0;
    let lead = if lead.len() < before.len() { format!("…{lead}") } else { before.clone() };
    let shown = |(letter, colour, own): (char, _, &Option<String>)| {
        let line = layout.cut(&format!("{letter}  {lead}{}{after}", own.as_ref()?), 4);
        Some(format!("    {}\n", paint(colour, line.trim_end())))
    };
    [('A', style::FAILURE, a), ('B', style::SUCCESS, b)].into_iter().filter_map(shown).collect()
}
