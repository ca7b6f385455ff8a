//! What a user should know beside a result: what it leaves out, why, and what to do about it.

use std::cmp::Reverse;

use wakeline_engine::Health;
use wakeline_engine::read::{Reader, Trace};
use wakeline_engine::run::Unrecorded;
use wakeline_model::{GeneratedNames, Totals};

use super::format::{self, count};
use super::{note, session, warn};

const MOST_INTERRUPTIONS: usize = 3;
const MOST_HOSTS: usize = 8;

pub(crate) fn about_totals(totals: &Totals, dropped_calls: u64) {
    if totals.unreported_calls() > 0 {
        note(format!("No usage was reported for {}.", count(totals.unreported_calls(), "call")));
    }
    if let Some(estimate) = totals.estimated_usage.and_then(|usage| usage.total_tokens()) {
        note(format!(
            "About {} are estimated (~) and left out of the sums. To get usage from a stream, send \
             stream_options.include_usage; in LangChain, set stream_usage=True.",
            count(estimate, "token")
        ));
    }
    if totals.partial_calls > 0 {
        let calls = count(totals.partial_calls, "call");
        note(format!("{calls} ended before the final count (+), so more may have been billed."));
    }
    if totals.unpriced_calls > 0 {
        note(format!(
            "No price is known for {}. `wakeline token` names the model; set its price under [prices.models] in wakeline.toml.",
            count(totals.unpriced_calls, "call")
        ));
    }
    if dropped_calls > 0 {
        warn(format!("dropped {} that the recorder had no room for", count(dropped_calls, "call")));
    }
}

pub(crate) fn about_other_projects(reader: &Reader) -> anyhow::Result<()> {
    let mut others = reader.projects()?;
    others.retain(|project| project != reader.project());
    if !others.is_empty() {
        let names = Vec::from_iter(others.iter().map(|project| project.as_str())).join(", ");
        note(format!(
            "This is the project {}. `--project` reads another: {names}.",
            reader.project()
        ));
    }
    Ok(())
}

pub(crate) fn about_agent_names<'a>(names: impl Iterator<Item = &'a str>) {
    let mut seen = GeneratedNames::default();
    names.filter_map(|name| seen.see(name)).for_each(|pattern| warn(pattern.to_string()));
}

/// `calls` is how many the run recorded: a resumed session has more, and others may be apart.
pub(crate) fn about_run(trace: &Trace, calls: u64) {
    let session = &trace.session;
    let id = format::short_id(&session.id);
    note(format!("\nwakeline: session {id} {}: {}", session.status, session::figures(session)));
    let mut gravest = Vec::from_iter(&trace.interruptions);
    gravest.sort_by_key(|found| Reverse(found.interruption.severity));
    for found in gravest.iter().take(MOST_INTERRUPTIONS) {
        note(format!("  {}", session::interruption(trace, &found.interruption)));
    }
    if let Some(others @ 1..) = trace.interruptions.len().checked_sub(MOST_INTERRUPTIONS) {
        note(format!("  and {}", count(others as u64, "other interruption")));
    }
    if let Some(apart @ 1..) = calls.checked_sub(session.totals.model_calls) {
        note(format!("{} named other sessions: see `wakeline sessions`.", count(apart, "call")));
    }
    about_totals(&session.totals, 0);
    note(format!("See it with: wakeline show {id}"));
}

pub(crate) fn about_no_calls(unrecorded: &Unrecorded) {
    warn("no model call was seen. What to try:");
    let list = |hosts: &std::collections::BTreeSet<String>| {
        Vec::from_iter(hosts.iter().map(String::as_str).take(MOST_HOSTS)).join(", ")
    };
    if !unrecorded.distrusted.is_empty() {
        note(format!(
            "  - It hung up on the run's certificate for {}. Have it trust SSL_CERT_FILE, or use --base-urls always.",
            list(&unrecorded.distrusted)
        ));
    }
    if !unrecorded.tunnelled.is_empty() {
        note(format!(
            "  - It reached {}. If one is its model, record that with --model-host HOST.",
            list(&unrecorded.tunnelled)
        ));
    }
    note(
        "  - If it ignores HTTPS_PROXY, use --base-urls always.\n  \
         - For a local model, put its address in OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST.\n  \
         - If it has an address in its own settings, point that at `wakeline proxy --upstream URL`.",
    );
}

pub(crate) fn about_live_recording(health: &Health) {
    let cause = health.store_error.as_deref().unwrap_or("the recorder has no room");
    let waiting = count(health.waiting_calls(), "call");
    warn(format!("{cause}: {waiting} waiting to be stored, {} dropped", health.dropped_calls));
}

pub(crate) fn about_ended_recording(health: &Health) {
    if let Some(error) = &health.store_error {
        warn(error);
    }
    if health.waiting_calls() > 0 {
        let kept = count(health.waiting_calls(), "call");
        warn(format!("kept {kept} aside, for the next wakeline command to store"));
    }
    if health.dropped_calls > 0 {
        let seen = count(health.seen_calls, "call");
        warn(format!("dropped {} of {seen}: seen, but not recorded", health.dropped_calls));
    }
}
