//! A whole session: who ran it, its tree, and what went wrong.

use wakeline_engine::read::{SessionView, Trace};
use wakeline_model::{Interruption, format_tag};

use super::format::{self, count};
use super::processes::{self, Listed};
use super::style::{self, paint};
use super::{interruptions, marks, text, tree};

const MOST_PROBLEMS: usize = 10;

pub(crate) fn render(trace: &Trace, listed: Listed) -> String {
    let mut lines = heading(&trace.session);
    lines.extend(marks::notes(&trace.session));
    if !trace.steps.is_empty() {
        lines.extend([String::new(), tree::render(&trace.steps, listed)]);
    }
    lines.extend(problems(trace));
    if !trace.interruptions.is_empty() {
        lines.extend([String::new(), paint(style::STRONG, "Interruptions")]);
    }
    for found in &trace.interruptions {
        let grade = found.interruption.severity;
        let grade = match found.ruling() {
            Some(ruling) => paint(style::FAINT, format!("{:8}", interruptions::word(ruling))),
            None => paint(style::of_severity(grade), format!("{grade:8}")),
        };
        lines.push(format!("  {grade}  {}", text::line(&interruption(trace, &found.interruption))));
    }
    lines.join("\n") + "\n"
}

fn problems(trace: &Trace) -> Vec<String> {
    let mut found = trace.steps.iter().filter_map(|it| Some((it.number, it.problem.as_ref()?)));
    let line =
        |(number, problem): (usize, &String)| format!("  step {number}: {}", text::line(problem));
    let mut lines: Vec<String> = found.by_ref().take(MOST_PROBLEMS).map(line).collect();
    if let more @ 1.. = found.count() {
        lines.push(format!("  and {more} more"));
    }
    if !lines.is_empty() {
        lines.splice(..0, [String::new(), paint(style::STRONG, "Problems")]);
    }
    lines
}

fn heading(session: &SessionView) -> Vec<String> {
    let elapsed = session.last_seen_at.duration_since(session.started_at).as_millis() as i64;
    let exit = session.exit_code.filter(|code| *code != 0).map(|code| format!(" (exit {code})"));
    let status = format!("{}{}", session.status, exit.unwrap_or_default());
    let identity = [
        Some(text::line(session.id.as_str())),
        session.agent.as_deref().map(text::line),
        Some(paint(style::of_session(session.status), status)),
        session.forked_from.as_ref().map(|id| format!("forked from {}", text::line(id.as_str()))),
        session.replay_of.as_ref().map(|id| format!("replay of {}", text::line(id.as_str()))),
        session.pinned.then(|| "pinned".to_owned()),
        session.pruned_until.map(|_| "content pruned".to_owned()),
        (session.skipped_thoughts > 0)
            .then(|| format!("{} sampled out", count(session.skipped_thoughts, "thought"))),
        session.scripted.then(|| "scripted model".to_owned()),
    ];
    let circumstances = [
        Some(format!("{} for {}", format::time(session.started_at), format::duration(elapsed))),
        session.folder.as_deref().map(format::folder),
        session.branch.clone(),
        session.user.clone(),
        processes::place(&session.place),
    ];
    let circumstances =
        circumstances.into_iter().flatten().chain(session.tags.iter().map(format_tag));
    let title = session.title.as_deref().map(|title| paint(style::STRONG, text::line(title)));
    let lines = [
        Vec::from_iter(identity.into_iter().flatten()).join(" · "),
        text::line(&Vec::from_iter(circumstances).join(" · ")),
        figures(session),
    ];
    title.into_iter().chain(lines).chain(session.vitals.as_ref().map(processes::health)).collect()
}

pub(super) fn figures(session: &SessionView) -> String {
    let totals = &session.totals;
    let cached = totals.usage.cache_read_tokens.filter(|tokens| *tokens > 0);
    let replayed = Some(totals.replayed_calls).filter(|calls| *calls > 0);
    format!(
        "{}{}, {}, tokens {} in{} and {} out, cost {}",
        count(totals.model_calls, "model call"),
        replayed.map(|calls| format!(" ({} replayed)", format::number(calls))).unwrap_or_default(),
        count(session.tool_calls, "tool call"),
        format::tokens(totals, |usage| usage.input_tokens),
        cached.map(|tokens| format!(" ({} cached)", format::number(tokens))).unwrap_or_default(),
        format::output_tokens(totals),
        format::cost(totals),
    )
}

pub(crate) fn interruption(trace: &Trace, interruption: &Interruption) -> String {
    let step = trace.steps.iter().find(|step| interruption.step.as_ref() == Some(&step.id));
    let place = step.map(|step| format!(" at step {}", step.number)).unwrap_or_default();
    let extent =
        interruptions::extent(interruption).map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{}{place}{extent}: {}", interruption.kind, interruption.summary)
}
