//! One thing in full: facts, and sections under headings.

use super::style::{self, paint};
use super::text;

#[derive(Default)]
pub(super) struct Page(pub(super) String);

impl Page {
    /// The body is indented, so that no recorded line can pass for a heading.
    pub(super) fn section(&mut self, heading: &str, body: &str) {
        self.line(&format!("\n{}", paint(style::ACCENT, heading)));
        text::block(body).lines().for_each(|line| self.line(format!("  {line}").trim_end()));
    }

    /// A line for each item, and nothing if there is none.
    pub(super) fn list(&mut self, heading: &str, items: impl Iterator<Item = String>) {
        let lines = Vec::from_iter(items.map(|item| text::line(&item)));
        if !lines.is_empty() {
            self.section(heading, &lines.join("\n"));
        }
    }

    pub(super) fn fact(&mut self, name: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            let name = paint(style::FAINT, format!("{name:16}"));
            self.line(&format!("  {name} {}", text::line(&value.to_string())));
        }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.0.extend([line, "\n"]);
    }
}
