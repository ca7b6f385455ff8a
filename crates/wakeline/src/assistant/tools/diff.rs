use anyhow::Result;
use serde_json::{Value, json};

use crate::assistant::answer::{Cursor, brief, joined};
use crate::assistant::ledger::Ledger;
use crate::ui;

#[derive(clap::Args)]
pub(in crate::assistant) struct Args {
    /// The session to compare with: an id, `current` or `last`
    #[arg(long)]
    a: String,
    /// The other session. Changes are from `a` to `b`
    #[arg(long, default_value = "last")]
    b: String,
    /// List every step, tool, file and check, and fold nothing
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    cursor: Cursor,
}

pub(super) fn answer(ledger: &Ledger, args: &Args) -> Result<Value> {
    let sessions = [ledger.session(&args.a)?, ledger.session(&args.b)?];
    let diff = ledger.reader.diff(sessions, Some(&ledger.checkpoints()?))?;
    let parting = diff.parting.as_ref().map(|at| json!({"a": at.a, "b": at.b}));
    let facts = json!({"a": diff.a.session.id, "b": diff.b.session.id, "part_at_steps": parting});
    Ok(joined([brief(facts), args.cursor.page(&ui::diff::render(&diff, args.all))?]))
}
