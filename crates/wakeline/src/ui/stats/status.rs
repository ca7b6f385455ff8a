//! One line for a status bar.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wakeline_engine::forward::team::Backlog;
use wakeline_engine::read::Total;
use wakeline_engine::read::stats::{CostBasis, Status, UsageWindow};
use wakeline_model::Severity;

use super::plans::of_use;
use crate::ui::{format, style, text};

pub(crate) fn status_line(status: &Status) -> String {
    let live = format!("{} live", format::number(status.live_sessions as u64));
    let windows = status.usage_windows.iter().map(|allowance| &allowance.window);
    let fullest = windows
        .max_by(|a, b| a.is_subscription.cmp(&b.is_subscription).then(a.used.total_cmp(&b.used)));
    let parts = [
        Some(live),
        Some(cost(&status.today)),
        interruptions(status),
        fullest.map(window),
        backlog(&status.team),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ") + "\n"
}

fn cost(Total { totals, billing, .. }: &Total) -> String {
    let basis = match billing.api_equivalent_usd.and(billing.cost_basis) {
        Some(CostBasis::ApiEquivalent) => " (API-equivalent)",
        Some(CostBasis::Mixed) => " (partly API-equivalent)",
        Some(CostBasis::ListPrice) | None => "",
    };
    match (totals.model_calls, totals.cost_usd) {
        (0, _) => "no calls today".to_owned(),
        (calls, None) => format!("{} today, cost unknown", format::count(calls, "call")),
        _ => format!("{} today{basis}", format::cost(totals)),
    }
}

fn interruptions(status: &Status) -> Option<String> {
    let (&worst, &count) = status.open_by_severity.last_key_value()?;
    let mut open = format::count(status.open_interruptions as u64, "open interruption");
    if worst >= Severity::High {
        open += &format!(" ({} {worst})", format::number(count as u64));
    }
    Some(style::paint(style::of_severity(worst), open))
}

/// Nothing while pushing works, when a session waits only for a moment.
fn backlog(queues: &[Backlog]) -> Option<String> {
    let stuck = queues.iter().filter(|queue| queue.error.is_some());
    let waiting = stuck.map(|queue| queue.waiting_sessions as u64).sum();
    let rejected = queues.iter().map(|queue| queue.rejected).sum();
    let words = match (waiting, rejected) {
        (0, 0) => return None,
        (0, _) => format!("{} rejected by the team server", format::count(rejected, "record")),
        _ => format!("{} not pushed", format::count(waiting, "session")),
    };
    Some(style::paint(style::of_severity(Severity::Medium), words))
}

fn window(window: &UsageWindow) -> String {
    let is_soon = window.resets_at.duration_since(Timestamp::now()).as_hours() < 24;
    let reset = window.resets_at.to_zoned(TimeZone::system());
    let reset = reset.strftime(if is_soon { "%H:%M" } else { "%b %-d %H:%M" });
    let used = style::paint(of_use(window.used), format::percent(window.used));
    format!("{} {used} used, resets {reset}", text::line(&window.name))
}
