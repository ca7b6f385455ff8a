//! The context of one call.

use anyhow::Result;
use wakeline_engine::read::insights::{CacheMiss, CallInsight, Change, ChangeKind, Difference};

use super::{about, about_dollars, context, reduction, title};
use crate::ui::style::{self, paint};
use crate::ui::{self, format, text};

/// Of the changes that are more than an addition or a loss, `show` names only so many.
const MOST_IN_BRIEF: usize = 4;

pub(crate) fn print(call: &CallInsight) -> Result<()> {
    let model = text::line(call.model.as_deref().unwrap_or("unknown model"));
    let heading = paint(style::STRONG, format!("Step {}: {model}", call.step.number));
    let sections = [
        Some(format!("{heading} · {}\n", input(call))),
        context::composition("Context", &call.composition),
        Some(call.difference.as_ref().map_or_else(|| no_difference(call), difference)),
        call.cache_miss.as_ref().map(|miss| title("Cache miss") + &indented([cache_miss(miss)])),
        call.compaction.map(|it| title("Compacted") + &indented([reduction(it)])),
    ];
    ui::print(&String::from_iter(sections.into_iter().flatten()))?;
    if call.has_context && !call.has_content {
        ui::note(
            "\nSome or all of its content was not kept: withheld by the payload policy, or pruned.",
        );
    }
    Ok(())
}

/// A section for `show --step`. Empty if there is nothing to say.
pub(crate) fn brief(call: &CallInsight) -> String {
    let shares = context::named(&call.composition).into_iter().filter(|_| call.has_content);
    let shares = shares.map(|(name, share)| format!("{name} {}", about(share.estimated_tokens)));
    let mut lines = Vec::from_iter(shares.reduce(|all, next| all + ", " + &next));
    if let Some(difference) = &call.difference {
        lines.push(format!("{}: {}", since(difference), context::counts(difference)));
        lines.extend(difference.tools.as_ref().map(ToString::to_string));
        let is_edit = |change: &&Change| change.from.is_some() && change.to.is_some();
        let edits = difference.changes.iter().filter(is_edit).take(MOST_IN_BRIEF);
        lines.extend(edits.map(ToString::to_string));
    }
    lines.extend(call.cache_miss.as_ref().map(|miss| format!("Cache miss: {}", cache_miss(miss))));
    lines.extend(call.compaction.map(|it| format!("Compacted: {}", reduction(it))));
    if lines.is_empty() {
        return String::new();
    }
    format!("\n{}\n{}", paint(style::ACCENT, "Context"), indented(lines))
}

fn input(call: &CallInsight) -> String {
    let Some(input) = call.input_tokens else { return "no usage reported".to_owned() };
    let read = call.cache_read_tokens.map(format::number);
    let read = read.map(|tokens| format!(", {tokens} of them read from the cache"));
    format!("{} in{}", format::count(input, "token"), read.unwrap_or_default())
}

fn no_difference(call: &CallInsight) -> String {
    let why = match call.has_context {
        true => "There is no earlier context to compare it with.",
        false => "No source gave its context.",
    };
    format!("\n{why}\n")
}

fn since(difference: &Difference) -> String {
    let aside = if difference.new_conversation { ", of another conversation" } else { "" };
    format!("Since step {}{aside}", difference.since.number)
}

fn difference(difference: &Difference) -> String {
    let heading = format!("{}: {}", since(difference), context::counts(difference));
    let settings = difference.settings.iter().map(|name| format!("the setting {name} changed"));
    let setup = difference.tools.iter().map(ToString::to_string).chain(settings);
    title(&heading) + &indented(setup) + &String::from_iter(difference.changes.iter().map(change))
}

fn change(change: &Change) -> String {
    let style = match change.kind {
        ChangeKind::Added => style::SUCCESS,
        ChangeKind::Dropped => style::FAILURE,
        _ => style::WARNING,
    };
    let places = match (change.from, change.to) {
        (Some(from), Some(to)) if from != to => format!("{from} → {to}"),
        (from, to) => from.or(to).map(|place| place.to_string()).unwrap_or_default(),
    };
    let tokens = match (change.estimated_tokens_before, change.estimated_tokens_after) {
        (Some(before), Some(after)) if before != after => {
            Some(format!("{} → {} tokens", about(before), about(after)))
        }
        (before, after) => before.or(after).map(|it| format!("~{}", format::count(it, "token"))),
    };
    let tool = change.tool.as_ref().map(|tool| format!("result of {tool}"));
    let facts = Vec::from_iter([Some(places), tool, tokens].into_iter().flatten()).join(", ");
    let quoted = if change.lines.is_empty() { change.excerpt.as_slice() } else { &change.lines };
    let quoted =
        quoted.iter().map(|it| format!("{:13}{}\n", "", paint(style::FAINT, text::line(it))));
    let kind = paint(style, format!("{:10}", change.kind));
    format!("  {kind} {}\n{}", text::line(&facts), String::from_iter(quoted))
}

fn cache_miss(miss: &CacheMiss) -> String {
    let cost = miss.estimated_cost_usd;
    let cost = cost.0.map(|_| format!(", which cost {} more", about_dollars(cost)));
    format!(
        "{} tokens of step {} were not read{}: {}",
        about(miss.estimated_tokens),
        miss.since.number,
        cost.unwrap_or_default(),
        miss.summary
    )
}

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("  {}\n", text::line(&line))).collect()
}
