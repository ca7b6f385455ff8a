//! Two sessions' tools, interruptions, files and checks.

use wakeline_engine::checkpoints::{FileResult, Happening};
use wakeline_engine::read::diff::{CheckOutcome, CheckResult, Diff, SideView, Tally, Verdict};

use super::{Layout, figures};
use crate::ui::style;
use crate::ui::table::{Cell, Column};

/// Those whose count has changed, the greatest change first.
pub(super) fn tallies(heading: &str, tallies: &[Tally], layout: Layout) -> String {
    let mut shown = Vec::from_iter(tallies.iter().filter(|it| it.a != it.b || layout.is_whole));
    shown.sort_by_key(|it| std::cmp::Reverse(it.a.abs_diff(it.b)));
    let rows = shown.into_iter().map(|it| figures::counted(&it.name, [it.a, it.b]));
    layout.table(figures::columns(heading), rows.collect())
}

/// Those that differ first.
pub(super) fn files(diff: &Diff, layout: Layout) -> String {
    let happening = |side: &SideView, happening: Option<Happening>| match happening {
        Some(happening) => Cell::new(happening),
        None if side.has_checkpoints => Cell::new("untouched").styled(style::FAINT),
        None => Cell::new("unknown").styled(style::FAINT),
    };
    let row = |file: &FileResult| {
        let content = match file.same_content {
            Some(true) => Cell::new("same").styled(style::FAINT),
            Some(false) => Cell::new("differs").styled(style::WARNING),
            None => Cell::new("unknown").styled(style::FAINT),
        };
        [Cell::new(&file.path), happening(&diff.a, file.a), happening(&diff.b, file.b), content]
    };
    let mut files = Vec::from_iter(&diff.files);
    files.sort_by_key(|file| file.same_content == Some(true));
    let columns =
        [Column::path("FILE"), Column::left("A"), Column::left("B"), Column::left("CONTENT")];
    layout.table(columns, files.into_iter().map(row).collect())
}

/// Those that differ first.
pub(super) fn checks(checks: &[CheckResult], layout: Layout) -> String {
    let mut checks = Vec::from_iter(checks);
    checks.sort_by_key(|check| check.a.map(|it| it.verdict) == check.b.map(|it| it.verdict));
    let rows = checks.iter().map(|it| [Cell::new(&it.name), outcome(it.a), outcome(it.b)]);
    layout.table([Column::flexible("CHECK"), Column::left("A"), Column::left("B")], rows.collect())
}

fn outcome(outcome: Option<CheckOutcome>) -> Cell {
    let Some(CheckOutcome { verdict, passed_tests, failed_tests, .. }) = outcome else {
        return Cell::new("not run").styled(style::FAINT);
    };
    let (tests, colour) = match verdict {
        Verdict::Passed => (passed_tests, style::SUCCESS),
        Verdict::Failed => (failed_tests, style::FAILURE),
        Verdict::Undecided => (None, style::WARNING),
    };
    let tests = tests.filter(|tests| *tests > 0).map(|tests| format!("{tests} "));
    Cell::new(format!("{}{verdict}", tests.unwrap_or_default())).styled(colour)
}
