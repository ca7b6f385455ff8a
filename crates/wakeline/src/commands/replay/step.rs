//! `replay --step`: one call again.

use std::process::ExitCode;

use anyhow::Result;
use wakeline_engine::replay::resend::{Changes, Resend};
use wakeline_engine::run::Environment;
use wakeline_model::StepStatus;

use super::Args;
use crate::commands::{Context, block_on};
use crate::recording::stop::StopRequests;
use crate::ui;

pub(super) fn execute(
    context: &Context,
    args: &Args,
    session: &str,
    step: &str,
) -> Result<ExitCode> {
    let system_prompt = args.live.system_prompt()?;
    let changes =
        Changes { model: args.live.model.as_deref(), system_prompt: system_prompt.as_deref() };
    let settings = context.settings()?.with_flags(args.flags.settings());
    let reader = context.reader_with(&settings)?;
    let origin = reader.resolve(session, &context.workspace)?;
    let call = Resend::prepare(&reader, origin, step, changes, &Environment::inherited())?;
    if call.holds_placeholder() {
        ui::warn("a secret in the request was redacted, so the model sees a placeholder for it");
    }
    let resent = block_on(async {
        let mut stop = StopRequests::listen()?;
        ui::note(format!("Sending step {} to {}.", call.step(), call.host()));
        call.send(&context.home, &settings, args.flags.record.labels(), stop.next()).await
    })?;

    if let Some(variable) = &resent.wanted_key {
        ui::warn(format!("the call went without a key; set {variable}"));
    }
    ui::notices::about_ended_recording(&resent.health);
    if resent.health.dropped_calls == 0 {
        ui::note(format!("Recorded as session {}.", ui::format::short_id(&resent.session_id)));
    }
    if args.live.json { ui::print_json(&resent) } else { ui::print(&ui::resent::render(&resent)) }?;
    Ok(if resent.new.status == StepStatus::Ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
