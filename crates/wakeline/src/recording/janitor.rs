//! Pruning, beside a command that records.

use wakeline_engine::Intake;
use wakeline_engine::config::Settings;
use wakeline_engine::retention::{Janitor, Notice};

use crate::commands::Context;
use crate::ui;

pub(crate) fn start(context: &Context, settings: &Settings) -> Janitor {
    Janitor::start(&context.home, settings, ui::retention::tell)
}

/// The intake's senders wait while room is made.
pub(crate) fn beside(intake: &Intake, context: &Context, settings: &Settings) -> Janitor {
    let janitor = start(context, settings);
    janitor.attend(intake);
    janitor
}

/// While an agent has the terminal, it speaks only of what the user has to act on.
pub(crate) fn quiet(context: &Context, settings: &Settings) -> Janitor {
    Janitor::start(&context.home, settings, |notice| {
        if !matches!(notice, Notice::Pruned(_) | Notice::Relieved) {
            ui::retention::tell(notice);
        }
    })
}
