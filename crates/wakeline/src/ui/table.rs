//! Columns that line up by display width, one line a row, and fit the terminal.

use std::fmt::Display;

use anstyle::Style;
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

use super::{style, text};

const GAP: &str = "  ";
const NARROWEST: usize = 14;
/// Keeps one long cell from pushing the rest out of sight, also in a pipe.
const WIDEST: usize = 100;

pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

pub(crate) struct Column {
    heading: String,
    fit: Fit,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Left,
    Right,
    CutEnd,
    CutStart,
}

#[derive(Default)]
pub(crate) struct Cell {
    text: String,
    style: Style,
}

impl Column {
    pub(crate) fn left(heading: &str) -> Self {
        Self { heading: heading.to_owned(), fit: Fit::Left, is_optional: false }
    }

    pub(crate) fn right(heading: &str) -> Self {
        Self { fit: Fit::Right, ..Self::left(heading) }
    }

    /// Loses its end if the table is too wide.
    pub(crate) fn flexible(heading: &str) -> Self {
        Self { fit: Fit::CutEnd, ..Self::left(heading) }
    }

    /// Loses its start if the table is too wide.
    pub(crate) fn path(heading: &str) -> Self {
        Self { fit: Fit::CutStart, ..Self::left(heading) }
    }

    /// Is left out, the last such first, if the table is too wide even when cut.
    pub(crate) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn can_shrink(&self) -> bool {
        matches!(self.fit, Fit::CutEnd | Fit::CutStart)
    }
}

impl Cell {
    pub(crate) fn new(content: impl Display) -> Self {
        Self { text: text::line(&content.to_string()), style: Style::new() }
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    fn render(&self, fit: Fit, width: usize) -> String {
        let text = match fit {
            Fit::CutStart => text::cut_start(&self.text, width),
            _ => text::cut_end(&self.text, width),
        };
        let alignment = if fit == Fit::Right { Alignment::Right } else { Alignment::Left };
        // Padding stays outside the style, so that the end of a line can be trimmed.
        let padded = text.unicode_pad(width, alignment, false);
        let content = padded.trim_end();
        let painted =
            if content.is_empty() { String::new() } else { style::paint(self.style, content) };
        painted + &padded[content.len()..]
    }
}

impl Table {
    pub(crate) fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        let columns: Vec<Column> = columns.into_iter().collect();
        let headings = columns.iter().map(|column| Cell::new(&column.heading).styled(style::FAINT));
        Self { rows: vec![headings.collect()], columns }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub(crate) fn render(&self) -> String {
        self.render_within(super::terminal_width())
    }

    pub(crate) fn render_within(&self, room: usize) -> String {
        let widths = self.widths(room);
        let line = |row: &Vec<Cell>| {
            let cells = row.iter().zip(&self.columns).zip(&widths);
            let cells = cells
                .filter_map(|((cell, column), width)| Some(cell.render(column.fit, (*width)?)));
            cells.collect::<Vec<_>>().join(GAP).trim_end().to_owned() + "\n"
        };
        self.rows.iter().map(line).collect()
    }

    /// `None` for a column that is left out. Of those that can shrink, the widest gives way first.
    fn widths(&self, room: usize) -> Vec<Option<usize>> {
        let natural = |index| {
            self.rows
                .iter()
                .filter_map(|row| row.get(index))
                .map(|cell: &Cell| cell.text.width())
                .max()
        };
        let mut widths: Vec<Option<usize>> = (0..self.columns.len()).map(natural).collect();
        for index in (0..widths.len()).rev().filter(|index| self.columns[*index].is_optional) {
            if self.needed(&widths, NARROWEST) > room {
                widths[index] = None;
            }
        }
        let fitting = (NARROWEST..=WIDEST).rfind(|cap| self.needed(&widths, *cap) <= room);
        self.capped(&widths, fitting.unwrap_or(NARROWEST)).collect()
    }

    fn needed(&self, widths: &[Option<usize>], cap: usize) -> usize {
        self.capped(widths, cap).flatten().map(|width| width + GAP.len()).sum::<usize>() - GAP.len()
    }

    fn capped(&self, widths: &[Option<usize>], cap: usize) -> impl Iterator<Item = Option<usize>> {
        let columns = widths.iter().zip(&self.columns);
        columns.map(move |(width, column)| {
            width.map(|it| if column.can_shrink() { it.min(cap) } else { it })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_text_lines_up_also_when_it_is_cut() {
        let mut table =
            Table::new([Column::flexible("TITLE"), Column::path("IN"), Column::right("N")]);
        table.row(
            ["修复登录页面的错误并添加测试", "/家/项目/很长的目录名字/网站", "7"].map(Cell::new),
        );
        table.row(["fix it", "/src", "1,200"].map(Cell::new));
        for room in [usize::MAX, 41, 37] {
            let rendered = anstream::adapter::strip_str(&table.render_within(room)).to_string();
            let widths: Vec<usize> = rendered.lines().map(UnicodeWidthStr::width).collect();
            assert_eq!(widths, [room.min(65); 3], "{rendered}");
            assert!(rendered.contains("修复登录") && rendered.contains("/网站"));
        }
    }

    #[test]
    fn optional_columns_go_before_a_row_wraps() {
        let columns =
            [Column::left("ONE").optional(), Column::left("TWO").optional(), Column::left("SIX")];
        let table = Table::new(columns);
        let shown = |room| anstream::adapter::strip_str(&table.render_within(room)).to_string();
        assert_eq!([13, 12, 7].map(shown), ["ONE  TWO  SIX\n", "ONE  SIX\n", "SIX\n"]);
    }
}
