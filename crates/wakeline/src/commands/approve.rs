use anyhow::Result;
use wakeline_engine::control::{ApprovalAnswer, Person};

use super::Context;
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The approval to answer [default: list those that wait]
    id: Option<String>,
    /// Do not let it run; the model is told, and asked again
    #[arg(long, requires = "id")]
    deny: bool,
    /// Why; it is recorded, and the model is told that of a denial
    #[arg(long, value_name = "TEXT", requires = "id")]
    reason: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(context: &Context, Args { id, deny, reason, json }: Args) -> Result<()> {
    let person = Person::at(&context.home);
    let Some(id) = id else { return list(&person, json) };
    let approval = person.answer(id, ApprovalAnswer { approve: !deny, reason })?;
    if json {
        return ui::print_json(&approval);
    }
    let answered = if deny { "Denied" } else { "Approved" };
    ui::note(format!("{answered} the call of {}.", ui::text::line(&approval.tool)));
    Ok(())
}

fn list(person: &Person<'_>, json: bool) -> Result<()> {
    let approvals = person.approvals();
    if json {
        return ui::print_json(&approvals);
    }
    if approvals.is_empty() {
        ui::note("Nothing waits for approval.");
    }
    ui::print(&ui::steering::approvals(&approvals))
}
