//! What a rollback will do, what stops it, and what it did.

use std::fmt::Display;
use std::path::Path;

use anstyle::Style;
use wakeline_engine::checkpoints::{Choices, Preview};

use super::format::{self, count};
use super::page::Page;
use super::style::{self, paint};
use super::{note, text, warn};

/// Of the paths that it leaves alone. Those that it touches are all shown.
const MOST_UNTOUCHED: usize = 20;
const MOST_NAMED_CONFLICTS: usize = 5;

pub(crate) fn preview(preview: &Preview, choices: Choices) -> String {
    let folder = text::line(&format::folder(&preview.folder));
    let mut page = Page(match (preview.write.len(), preview.delete.len()) {
        (0, 0) => format!("There is nothing to write or delete in {folder}.\n"),
        _ => format!("In {folder}:\n"),
    });
    list(&mut page, style::SUCCESS, "Write", &preview.write, usize::MAX);
    list(&mut page, style::FAILURE, "Delete", &preview.delete, usize::MAX);

    let conflicts = preview.conflicts.iter().map(|it| format!("{}: {}", it.path, it.why));
    let heading = if choices.skip_conflicts { "In conflict, and kept" } else { "In conflict" };
    list(&mut page, style::WARNING, heading, conflicts, usize::MAX);
    let unsure = preview.unsure.iter().map(|it| format!("{}: {}", it.path, it.why));
    let heading = match choices.include_unsure {
        true => "Perhaps not the session's, and undone as asked",
        false => "Perhaps not the session's, and kept unless you add --include-unsure",
    };
    list(&mut page, style::WARNING, heading, unsure, usize::MAX);
    let heading = "Changed while none of the session's tools was open, and kept";
    list(&mut page, style::ACCENT, heading, &preview.spared, MOST_UNTOUCHED);
    let left = preview.left.iter().map(|it| format!("{}: {}", it.path, it.why));
    list(&mut page, style::ACCENT, "Left alone", left, MOST_UNTOUCHED);

    page.line("");
    for remark in switch(preview).map(|it| format!("The {it}.")).iter().chain(&preview.notes) {
        page.line(&text::line(remark));
    }
    page.0
}

pub(crate) fn obstacle(preview: &Preview, choices: Choices) -> String {
    if let Some(switch) = switch(preview).filter(|_| !choices.any_branch) {
        return format!(
            "conflict: the {switch}, so nothing was changed; switch back, or add --any-branch"
        );
    }
    let named = preview.conflicts.iter().take(MOST_NAMED_CONFLICTS).map(|it| it.path.to_string());
    let more = (preview.conflicts.len() > MOST_NAMED_CONFLICTS).then(|| "…".to_owned());
    let named = Vec::from_iter(named.chain(more)).join(", ");
    format!(
        "conflict in {named}, so nothing was changed; --skip-conflicts undoes any other changes"
    )
}

pub(crate) fn about_done(preview: &Preview, here: &Path, was_undo: bool) {
    let Some(done) = &preview.done else { return };
    let [written, deleted] = [&preview.write, &preview.delete].map(|it| it.len() as u64);
    let place = match Path::new(&preview.folder) == here {
        true => String::new(),
        false => format!(", in {}", text::line(&format::folder(&preview.folder))),
    };
    note(format!(
        "\nWrote {} and deleted {deleted}. Checkpoint {} holds them as they were.\n\
         To {}{place}: wakeline rollback --undo",
        count(written, "file"),
        done.safety_id,
        if was_undo { "roll back again" } else { "take this back" },
    ));
    if let Some(problem) = &done.problem {
        warn(format!("the rollback is done, but is not recorded as a step: {problem}"));
    }
}

fn switch(preview: &Preview) -> Option<String> {
    let switch = preview.switched_branch.as_ref()?;
    let [from, to] =
        [&switch.from, &switch.to].map(|it| it.as_deref().unwrap_or("a detached HEAD"));
    Some(format!("branch was switched from {from} to {to}"))
}

fn list<I>(page: &mut Page, style: Style, heading: &str, lines: I, most: usize)
where
    I: IntoIterator<Item: Display, IntoIter: ExactSizeIterator>,
{
    let lines = lines.into_iter();
    let total = lines.len();
    if total > 0 {
        page.line(&format!("\n{}", paint(style, format!("{heading} ({total})"))));
    }
    for line in lines.take(most) {
        page.line(&format!("  {}", text::line(&line.to_string())));
    }
    if total > most {
        page.line(&format!("  and {} more, which --json lists", total - most));
    }
}
