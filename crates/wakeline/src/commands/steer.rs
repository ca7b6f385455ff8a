use anyhow::Result;
use wakeline_engine::control::{Person, Steering, SteeringAction};

use super::Context;
use crate::args::one_of;
use crate::ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An id, the start of one, or `last`
    session: String,
    /// What to do [default: say how it stands]
    #[arg(value_parser = one_of::<SteeringAction>())]
    action: Option<SteeringAction>,
    /// The note, or the reason for a pause or a stop
    #[arg(required_if_eq("action", "note"))]
    text: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let (reader, person) = (context.reader()?, Person::at(&context.home));
    let session = reader.resolve(&args.session, &context.workspace)?.id;
    let state = match args.action {
        Some(action) => person.steer(&reader, &session, Steering { action, text: args.text })?,
        None => person.state(&reader, &session)?,
    };
    if args.json {
        return ui::print_json(&state);
    }
    if args.action == Some(SteeringAction::Note) {
        ui::note("The note goes with the agent's next call.");
    }
    ui::print(&ui::steering::state(&session, &state))
}
