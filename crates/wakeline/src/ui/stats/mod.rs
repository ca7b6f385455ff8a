//! The reports of `stats` and `status`.

mod columns;
mod plans;
mod status;

use anstyle::Style;
use wakeline_engine::read::stats::{Breakdown, Group, Line, Stats, Summary, Version};

use self::columns::Figure;
pub(crate) use self::plans::{about_billing, windows};
pub(crate) use self::status::status_line;
use super::table::{Cell, Column, Table};
use super::{format, style};

/// One line of each table.
struct Entry<'a> {
    name: String,
    /// `None` for a group that only the period before has.
    summary: Option<&'a Summary>,
    style: Style,
}

/// `limit` is on the groups that only the period before has; 0 lists all.
pub(crate) fn render(stats: &Stats, limit: usize) -> String {
    let previous = stats.previous.as_deref();
    let against =
        previous.map(|it| format!(", against {}", format::period(it.period))).unwrap_or_default();
    let by = stats.by.to_string().replace('_', " ");
    let heading = format!("By {by}: {}{against}", format::period(stats.period));
    let entries = entries(stats, if limit == 0 { usize::MAX } else { limit });
    let tables = [columns::outcomes(stats.by), columns::times(stats.by)];
    let tables =
        tables.into_iter().filter_map(|figures| table(&by.to_uppercase(), figures, &entries));
    let tables = tables.chain(changes(stats)).map(|table| format!("\n{}", table.render()));
    let tables: String = tables.collect();
    format!("{}\n{tables}{}", style::paint(style::STRONG, heading), windows(&stats.usage_windows))
}

fn entries(stats: &Stats, limit: usize) -> Vec<Entry<'_>> {
    let entry = |name: String, summary, style| Entry { name, summary, style };
    let before = |summary| entry("  before".to_owned(), Some(summary), style::FAINT);
    let earlier = stats.previous.as_ref().map_or(&[][..], |previous| &previous.groups);
    let mut entries = Vec::new();
    for group in &stats.groups {
        entries.push(entry(name(group), Some(&group.summary), style::PLAIN));
        entries.extend(earlier.iter().find(|it| is_same(it, group)).map(|it| before(&it.summary)));
    }
    // Where groups were left out, one that is missing need not be gone.
    let is_gone =
        |old: &&Group| stats.more_groups == 0 && !stats.groups.iter().any(|it| is_same(it, old));
    for gone in earlier.iter().filter(is_gone).take(limit) {
        let name = match (&gone.version, &gone.key) {
            (Some(version), Some(_)) => format!("{} (gone)", line(&version.of)),
            _ => name(gone),
        };
        entries.extend([entry(name, None, style::PLAIN), before(&gone.summary)]);
    }
    entries.push(entry("Total".to_owned(), Some(&stats.total), style::STRONG));
    entries.extend(stats.previous.as_ref().map(|previous| before(&previous.total)));
    entries
}

/// Leaves out the columns in which nothing is known.
fn table(heading: &str, figures: &[Figure], entries: &[Entry<'_>]) -> Option<Table> {
    let show = |figure: &Figure, entry: &Entry<'_>| (figure.show)(entry.summary?);
    let is_known = |figure: &&Figure| entries.iter().any(|entry| show(figure, entry).is_some());
    let figures: Vec<&Figure> = figures.iter().filter(is_known).collect();
    let columns = figures.iter().map(|figure| figure.column());
    let mut table = Table::new([Column::flexible(heading)].into_iter().chain(columns));
    for entry in entries {
        let cell = |figure: &&Figure| show(figure, entry).unwrap_or(format::UNKNOWN.to_owned());
        let cells = [entry.name.clone()].into_iter().chain(figures.iter().map(cell));
        table.row(cells.map(|text| Cell::new(text).styled(entry.style)));
    }
    (!figures.is_empty()).then_some(table)
}

fn changes(stats: &Stats) -> Option<Table> {
    let mut table = Table::new([
        Column::flexible(if stats.by == Breakdown::Prompt { "PROMPT" } else { "TOOL VERSION" }),
        Column::left("FIRST SEEN"),
        Column::left("LAST SEEN").optional(),
        Column::flexible("TEXT, OR WHAT CHANGED"),
    ]);
    let mut is_empty = true;
    for group in &stats.groups {
        let Some(Version { number: Some(_), change, wordings, .. }) = &group.version else {
            continue;
        };
        let seen = [group.summary.first_seen_at, group.summary.last_seen_at];
        let [first, last] = seen.map(|time| time.map(format::time).unwrap_or_default());
        let mut change = change.clone().unwrap_or_else(|| "(not kept)".to_owned());
        if *wordings > 1 {
            change += &format!(" (filled in {} ways)", format::number(*wordings as u64));
        }
        table.row([name(group), first, last, change].map(Cell::new));
        is_empty = false;
    }
    (!is_empty).then_some(table)
}

fn name(group: &Group) -> String {
    match &group.version {
        Some(Version { of, number: Some(number), .. }) => format!("{} v{number}", line(of)),
        Some(Version { of, .. }) => format!("{} (text not seen)", line(of)),
        None => group.key.clone().unwrap_or_else(|| "(none)".to_owned()),
    }
}

fn line(Line { agent, role, tool }: &Line) -> String {
    let names: Vec<&str> = [agent, role, tool].into_iter().filter_map(Option::as_deref).collect();
    if names.is_empty() { "unnamed agent".to_owned() } else { names.join(": ") }
}

fn is_same(one: &Group, other: &Group) -> bool {
    one.key == other.key
        && one.version.as_ref().map(|it| &it.of) == other.version.as_ref().map(|it| &it.of)
}
