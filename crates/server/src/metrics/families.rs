//! Every metric. Their names and labels are a public interface.

use std::fmt::Display;

use wakeline_engine::Queue;
use wakeline_engine::read::stats::{Allowance, Figures, Histogram, Meters, Series, Tally};

use super::exposition::{Labels, Page, seconds};

/// The metrics that one set of series has.
struct Families<'a> {
    page: &'a mut Page,
    series: Vec<(Labels, &'a Tally)>,
}

pub(super) fn page(meters: &Meters) -> String {
    let mut page = Page::default();
    let agents = meters.agents.iter().map(|(agent, tally)| (Labels::of("agent", agent), tally));
    of_agents(Families { page: &mut page, series: agents.collect() });
    of_models(Families { page: &mut page, series: pairs("model", &meters.models) });
    of_tools(Families { page: &mut page, series: pairs("tool", &meters.tools) });
    page.family("counter", "interruptions_total", "Detected failures, with their repeats.");
    for ((kind, severity), count) in &meters.interruptions {
        page.sample(&Labels::of("type", kind).with("severity", severity), count);
    }
    of_windows(&mut page, &meters.usage_windows);
    meters.queue.iter().for_each(|queue| of_queue(&mut page, queue));
    page.text
}

fn of_agents(mut add: Families<'_>) {
    add.counter("sessions_total", "Sessions.", |it| Some(it.sessions));
    add.counters("finished_sessions_total", "Sessions with a verdict.", "outcome", |it| {
        [("succeeded", Some(it.succeeded_sessions)), ("failed", Some(it.failed_sessions))]
    });
    add.counter("interrupted_sessions_total", "Sessions with an interruption.", |it| {
        Some(it.interrupted_sessions)
    });
    add.counter("dropped_calls_total", "Calls forwarded but not recorded.", |it| it.dropped_calls);
    add.counter("active_seconds_total", "Time in which anything was at work.", |it| {
        Some(seconds(it.time?.active_ms))
    });
    add.counter("sub_agent_seconds_total", "Time in which a sub-agent was at work.", |it| {
        Some(seconds(it.time?.sub_agent_ms))
    });
    add.counter("approvals_total", "Requests for permission.", |it| Some(it.figures.approvals));
    add.counter("denials_total", "Requests that were denied.", |it| Some(it.figures.denials));
    add.histogram("approval_wait_seconds", "From request to answer.", |it| &it.approval_wait);
}

fn of_models(mut add: Families<'_>) {
    let totals = |tally: &Tally| tally.figures.spend.totals;
    add.counter("model_calls_total", "Model calls.", |it| Some(totals(it).model_calls));
    add.counter("failed_calls_total", "Failed model calls.", |it| Some(it.figures.failed_calls));
    add.counters("uncosted_calls_total", "Calls that cost leaves out.", "reason", |it| {
        let totals = totals(it);
        [("no_usage", Some(totals.unreported_calls())), ("no_price", Some(totals.unpriced_calls))]
    });
    add.counters("tokens_total", "Input with cache, and output with reasoning.", "type", |it| {
        [("input", totals(it).usage.input_tokens), ("output", totals(it).usage.output_tokens)]
    });
    add.counters("cache_tokens_total", "Input that the cache gave or took.", "type", |it| {
        let usage = totals(it).usage;
        [("read", usage.cache_read_tokens), ("write", usage.cache_write_tokens)]
    });
    add.counter("reasoning_tokens_total", "Output that was reasoning.", |it| {
        totals(it).usage.reasoning_tokens
    });
    add.counter("cost_usd_total", "Cost at list prices.", |it| totals(it).cost_usd);
    add.counter("api_equivalent_usd_total", "The part of it under a subscription.", |it| {
        it.figures.spend.billing.api_equivalent_usd
    });
    add.histogram("model_call_duration_seconds", "Of calls that succeeded.", |it| {
        &it.model_latency
    });
    add.histogram("first_token_seconds", "Until a stream's first token.", |it| &it.first_token);
}

fn of_tools(mut add: Families<'_>) {
    add.counters("tool_calls_total", "Tool calls that have a result.", "outcome", |it| {
        [("ok", Some(it.figures.tool_successes)), ("error", Some(it.figures.tool_failures))]
    });
    add.counter("tool_retries_total", "Tool calls that follow a failure.", |it| {
        Some(it.figures.tool_retries)
    });
    add.histogram("tool_duration_seconds", "Of tool calls.", |it| &it.tool_latency);
}

fn of_windows(page: &mut Page, allowances: &[Allowance]) {
    let labels = |Allowance { user, window }: &Allowance| {
        let labels = Labels::of("provider", &window.provider).with("window", &window.name);
        labels.with("user", user.as_deref().unwrap_or_default())
    };
    page.family("gauge", "usage_window_used_ratio", "How much of a subscription's window is used.");
    allowances.iter().for_each(|it| page.sample(&labels(it), it.window.used));
    page.family("gauge", "usage_window_reset_timestamp_seconds", "When the window resets.");
    allowances.iter().for_each(|it| page.sample(&labels(it), it.window.resets_at.as_second()));
}

fn of_queue(page: &mut Page, queue: &Queue) {
    page.family("gauge", "queued_batches", "Batches that wait for the worker.");
    page.sample(&Labels::default(), queue.batches);
    page.family("gauge", "worker_up", "Whether the store has a worker.");
    page.sample(&Labels::default(), u8::from(queue.has_worker));
}

fn pairs<'a>(label: &str, series: &'a Series) -> Vec<(Labels, &'a Tally)> {
    let labels = |(agent, name): &(String, String)| Labels::of("agent", agent).with(label, name);
    series.iter().map(|(pair, tally)| (labels(pair), tally)).collect()
}

/// What is not known has no sample.
impl Families<'_> {
    fn counter<T: Display>(
        &mut self,
        name: &'static str,
        help: &str,
        count: impl Fn(&Tally) -> Option<T>,
    ) {
        self.page.family("counter", name, help);
        for (labels, tally) in &self.series {
            count(tally).into_iter().for_each(|count| self.page.sample(labels, count));
        }
    }

    /// With one more label.
    fn counters(
        &mut self,
        name: &'static str,
        help: &str,
        label: &str,
        counts: impl Fn(&Tally) -> [(&'static str, Option<u64>); 2],
    ) {
        self.page.family("counter", name, help);
        for (labels, tally) in &self.series {
            let known = counts(tally).into_iter().filter_map(|(value, it)| Some((value, it?)));
            known.for_each(|(value, count)| self.page.sample(&labels.with(label, value), count));
        }
    }

    fn histogram(&mut self, name: &'static str, help: &str, times: fn(&Figures) -> &Histogram) {
        self.page.family("histogram", name, help);
        for (labels, tally) in &self.series {
            self.page.histogram(labels, times(&tally.figures));
        }
    }
}
