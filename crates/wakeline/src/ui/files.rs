//! Changed files, and their diffs.

use wakeline_engine::checkpoints::{By, FileChange, Happening, StepFiles};

use super::style::{self, paint};
use super::text;

pub(crate) fn of_step(StepFiles { round, total, files, .. }: &StepFiles) -> String {
    let title = match round.as_slice() {
        _ if files.is_empty() => return String::new(),
        [first, .., last] => format!("Changed by steps {first} to {last}, which ran together"),
        _ => "Changes".to_owned(),
    };
    let others = (*total > files.len()).then(|| format!("and {} more\n", total - files.len()));
    let body = String::from_iter(files.iter().map(with_diff).chain(others));
    format!("\n{}\n{}\n", paint(style::ACCENT, title), body.trim_end())
}

pub(crate) fn heading(file: &FileChange) -> String {
    let amount = file.diff.as_ref().and_then(|diff| match (diff.added, diff.removed) {
        _ if diff.is_binary => Some("binary".to_owned()),
        (0, 0) => None,
        (added, removed) => Some(format!("+{added} -{removed}")),
    });
    let remarks = [
        amount,
        file.mode.as_ref().map(|mode| format!("mode {} → {}", mode.before, mode.after)),
        (!file.is_held).then(|| "oversized or unreadable, and not held".to_owned()),
        (file.by == Some(By::Others)).then(|| "while no tool was open".to_owned()),
        (file.by == Some(By::Unsure)).then(|| "perhaps not by the agent".to_owned()),
    ];
    let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
    let colour = match file.change {
        Happening::Added => style::SUCCESS,
        Happening::Modified => style::WARNING,
        Happening::Deleted => style::FAILURE,
    };
    let (change, path) = (format!("{:8}", file.change), text::line(&file.path.to_string()));
    let remarks =
        if remarks.is_empty() { remarks } else { paint(style::FAINT, format!("  {remarks}")) };
    format!("{} {}{remarks}\n", paint(colour, change), paint(style::STRONG, path))
}

/// Every line of a hunk starts with a sign or a space, so none can pass for a heading.
pub(crate) fn with_diff(file: &FileChange) -> String {
    let hunks = text::block(file.diff.as_ref().map_or("", |diff| &diff.text));
    let lines = hunks.lines().map(|line| {
        let colour = match line.as_bytes().first() {
            Some(b'+') => style::SUCCESS,
            Some(b'-') => style::FAILURE,
            Some(b'@') => style::ACCENT,
            _ => style::PLAIN,
        };
        paint(colour, line) + "\n"
    });
    heading(file) + &String::from_iter(lines) + "\n"
}
