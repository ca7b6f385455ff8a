//! What `doctor` found.

use anyhow::Result;
use serde::Serialize;
use wakeline_engine::doctor::{Check, Status};

use super::{style, text};

const STATUS_WIDTH: usize = 9;
const NAME_WIDTH: usize = 14;

pub(crate) struct Area {
    pub(crate) name: &'static str,
    pub(crate) checks: Vec<Check>,
}

#[derive(Serialize)]
struct Row<'a> {
    area: &'static str,
    #[serde(flatten)]
    check: &'a Check,
}

pub(crate) fn print(areas: &[Area], json: bool) -> Result<()> {
    if json {
        return super::print_json(&areas.iter().flat_map(Area::rows).collect::<Vec<_>>());
    }
    let checked = areas.iter().filter(|area| !area.checks.is_empty());
    super::print(&checked.map(Area::render).collect::<String>())
}

impl Area {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.checks.iter().map(|check| Row { area: self.name, check })
    }

    fn render(&self) -> String {
        let checks: String = self.checks.iter().map(render).collect();
        format!("{}\n{checks}", style::paint(style::STRONG, self.name))
    }
}

fn render(check: &Check) -> String {
    let colour = match check.status {
        Status::Ok => style::SUCCESS,
        Status::Absent => style::FAINT,
        Status::Warning => style::WARNING,
        Status::Broken => style::FAILURE,
    };
    let status = style::paint(colour, format!("{:STATUS_WIDTH$}", <&str>::from(check.status)));
    let next_line = format!("\n  {}", " ".repeat(STATUS_WIDTH + NAME_WIDTH));
    let found = text::block(&check.found).replace('\n', &next_line);
    let fix = check.fix.iter().map(|fix| next_line.clone() + &style::paint(style::ACCENT, fix));
    format!("  {status}{:NAME_WIDTH$}{found}{}\n", check.name, fix.collect::<String>())
}
