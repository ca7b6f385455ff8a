use anyhow::{Context as _, Result};
use serde::Serialize;
use wakeline_engine::checkpoints::{Checkpoints, StepFiles};
use wakeline_engine::read::insights::CallInsight;
use wakeline_engine::read::{Reader, Trace};
use wakeline_model::StepKind;

use super::Context;
use crate::ui;
use crate::ui::processes::Listed;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An id, the start of one, or `last`: the latest, in this folder if it has any
    #[arg(default_value = "last")]
    session: String,
    /// Show this step in full: its prompt, reasoning and output. A number or an id
    #[arg(long, value_name = "N")]
    step: Option<String>,
    /// List every traced process, file and connection, however many one tool has
    #[arg(long, conflicts_with = "step")]
    processes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct StepInContext<'a> {
    #[serde(flatten)]
    trace: &'a Trace,
    context: Option<CallInsight>,
    /// With their diffs.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<StepFiles>,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let settings = context.settings()?;
    let reader = context.reader_with(&settings)?;
    let session = reader.resolve(&args.session, &context.workspace)?;
    ui::retention::about_pruned([&session]);
    let mut trace = reader.trace(session.clone())?;
    if let Some(reference) = &args.step {
        reader.narrow_to_step(&mut trace, reference)?;
        let changes = Checkpoints::open(&context.home, &settings)
            .and_then(|checkpoints| checkpoints.files_with_diffs(&reader, session, reference))
            .inspect_err(|error| ui::warn(format!("cannot show its files: {error:#}")));
        return show_step(&reader, &trace, changes.unwrap_or_default(), args.json);
    }
    reader.fill_in(&mut trace)?;
    if args.json {
        return ui::print_json(&trace);
    }
    let listed = if args.processes { Listed::All } else { Listed::Few };
    ui::print(&ui::session::render(&trace, listed))?;
    ui::notices::about_totals(&trace.session.totals, trace.session.dropped_calls);
    Ok(())
}

fn show_step(reader: &Reader, trace: &Trace, changes: Option<StepFiles>, json: bool) -> Result<()> {
    let step = trace.steps.first().context("the step is gone")?;
    let context = match step.kind {
        StepKind::Model => reader.context_of(&trace.session.id, step.id.as_str())?,
        _ => None,
    };
    if json {
        return ui::print_json(&StepInContext { trace, context, changes });
    }
    ui::print(&ui::step::render(step, &trace.interruptions))?;
    if let Some(changes) = changes.filter(|_| step.kind != StepKind::Model) {
        ui::print(&ui::files::of_step(&changes))?;
    }
    context.map_or(Ok(()), |context| ui::print(&ui::insights::call::brief(&context)))
}
