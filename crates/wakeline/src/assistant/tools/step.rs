use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use wakeline_engine::read::StepDetail;
use wakeline_model::Session;

use crate::assistant::answer::{Cursor, brief, joined};
use crate::assistant::ledger::{Ledger, SessionArg};
use crate::ui;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Its number or its id
    #[arg(long)]
    step: String,
    /// For a model call, also all that the model was sent, which is often very long
    #[arg(long)]
    with_context: bool,
    #[command(flatten)]
    cursor: Cursor,
}

pub(super) fn answer(ledger: &Ledger, args: &Args) -> Result<Value> {
    let session = ledger.session(&args.session.session)?;
    let mut trace = ledger.reader.trace(session.clone())?;
    ledger.reader.narrow_to_step(&mut trace, &args.step)?;
    let mut step = trace.steps.pop().context("the step is gone")?;
    let files = match &mut step.detail {
        StepDetail::Model(model) => {
            model.content.iter_mut().for_each(|it| _ = it.request.take_if(|_| !args.with_context));
            String::new()
        }
        _ => changed_files(ledger, session, &args.step)
            .unwrap_or_else(|error| format!("\nIts files cannot be shown: {error:#}\n")),
    };
    let page = args.cursor.page(&(ui::step::render(&step, &trace.interruptions) + &files))?;
    Ok(joined([brief(json!({"session": trace.session.id, "step": step.number})), page]))
}

fn changed_files(ledger: &Ledger, session: Session, step: &str) -> Result<String> {
    let files = ledger.checkpoints()?.files_with_diffs(&ledger.reader, session, step)?;
    Ok(files.as_ref().map(ui::files::of_step).unwrap_or_default())
}
