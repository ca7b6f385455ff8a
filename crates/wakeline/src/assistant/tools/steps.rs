use anyhow::Result;
use serde_json::{Value, json};
use wakeline_engine::read::catalogue::Excerpt;
use wakeline_engine::read::{StepView, Trace};
use wakeline_model::{StepKind, StepStatus, ThreadKind};

use crate::args::one_of;
use crate::assistant::answer::{Paging, brief, joined};
use crate::assistant::ledger::{Ledger, SessionArg};

/// In characters.
const EXCERPT: usize = 200;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Only steps of these kinds
    #[arg(long, value_parser = one_of::<StepKind>())]
    kind: Vec<StepKind>,
    /// Only steps that failed
    #[arg(long)]
    failed: bool,
    /// Begin with the latest
    #[arg(long)]
    latest_first: bool,
    #[command(flatten)]
    paging: Paging,
}

pub(super) fn answer(ledger: &Ledger, args: &Args) -> Result<Value> {
    let trace = ledger.reader.trace(ledger.session(&args.session.session)?)?;
    let mut steps = Vec::from_iter(trace.steps.iter().filter(|step| args.takes(step)));
    if args.latest_first {
        steps.reverse();
    }
    let page = args.paging.page("steps", &steps, |page| rows(ledger, &trace, page))?;
    Ok(joined([brief(json!({"session": trace.session.id, "total": steps.len()})), page]))
}

impl Args {
    fn takes(&self, step: &StepView) -> bool {
        (self.kind.is_empty() || self.kind.contains(&step.kind))
            && (!self.failed || step.status == StepStatus::Error)
    }
}

pub(super) fn rows(ledger: &Ledger, trace: &Trace, steps: &[&StepView]) -> Result<Vec<Value>> {
    let ids = Vec::from_iter(steps.iter().map(|step| step.id.clone()));
    let excerpts = ledger.catalogue.excerpts(&trace.session.id, &ids, EXCERPT)?;
    let row = |step: &&StepView| {
        let excerpt = excerpts.iter().find(|excerpt| excerpt.id == step.id);
        joined([facts(step)].into_iter().chain(excerpt.map(texts)).chain(spending(step)))
    };
    Ok(steps.iter().map(row).collect())
}

fn facts(step: &StepView) -> Value {
    json!({
        "step": step.number,
        "kind": step.kind,
        "name": step.name,
        "status": step.status,
        "thread": step.thread.as_ref().map(|it| it.kind).filter(|it| *it != ThreadKind::Main),
        "replayed": (step.totals.replayed_calls > 0).then_some(true),
        "duration_ms": step.duration_ms,
        "error": step.error,
        "problem": step.problem,
    })
}

fn texts(excerpt: &Excerpt) -> Value {
    let [prompt, result] = [&excerpt.prompt, &excerpt.result].map(|clip| {
        clip.as_ref().map(|clip| format!("{}{}", clip.text, if clip.is_cut { "…" } else { "" }))
    });
    json!({"prompt": prompt, "gist": excerpt.headline, "result": result})
}

fn spending(step: &StepView) -> Option<Value> {
    let (tokens, cost) = (step.totals.usage.total_tokens(), step.totals.cost_usd);
    (step.kind == StepKind::Model).then(|| json!({"total_tokens": tokens, "cost_usd": cost}))
}
