//! Forwarding, beside a command that records.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use wakeline_engine::config::Settings;
use wakeline_engine::forward::team::Server;
use wakeline_engine::forward::{Destination, Forwarder, Tally};

use crate::args::ForwardArgs;
use crate::commands::Context;
use crate::ui;
use crate::ui::format::count;

/// How long a command that someone waits for goes on sending before it exits.
const PATIENCE: Duration = Duration::from_secs(10);
/// An import can bring months of steps, and sending them is part of its job.
const PATIENCE_OF_AN_IMPORT: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Beside {
    /// Says nothing while the agent has the terminal.
    Run,
    Import,
    Service,
}

/// Sends what is left when it is dropped.
pub(crate) struct Forwarding {
    forwarders: Vec<(Forwarder, Receiver)>,
    beside: Beside,
}

/// How the user is told of one.
#[derive(Clone)]
pub(crate) struct Receiver {
    name: String,
    /// What it is sent.
    unit: &'static str,
}

impl Forwarding {
    /// To the OTLP endpoint and the team server, as far as they are set.
    pub(crate) fn start(
        context: &Context,
        settings: &Settings,
        args: &ForwardArgs,
        beside: Beside,
    ) -> Result<Self> {
        let own_folder: Option<&Path> = (beside == Beside::Run).then_some(&context.workspace);
        let destination = settings.destination(args.settings()?, own_folder)?;
        let server = settings.team(args.team.settings(), own_folder)?;
        let (home, mut forwarders) = (&context.home, Vec::new());
        if let Some(server) = server {
            let receiver = Receiver::team(&server);
            let report = receiver.clone().reporter(beside);
            forwarders.push((Forwarder::to_team(home, server, report)?, receiver));
        }
        if let Some(destination) = destination {
            let receiver = Receiver::endpoint(&destination);
            let report = receiver.clone().reporter(beside);
            forwarders
                .push((Forwarder::to_endpoint(home, settings, destination, report)?, receiver));
        }
        Ok(Self { forwarders, beside })
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        let patience = if self.beside == Beside::Import { PATIENCE_OF_AN_IMPORT } else { PATIENCE };
        for (forwarder, receiver) in self.forwarders.drain(..) {
            match forwarder.finish(patience) {
                Ok(tally) => receiver.sum_up(&tally),
                Err(error) => ui::error(&error),
            }
        }
    }
}

impl Receiver {
    pub(crate) fn endpoint(destination: &Destination) -> Self {
        Self { name: destination.to_string(), unit: "span" }
    }

    pub(crate) fn team(server: &Server) -> Self {
        Self { name: server.to_string(), unit: "record" }
    }

    pub(crate) fn sum_up(&self, tally: &Tally) {
        let Self { name, unit } = self;
        if tally.sent > 0 {
            ui::note(format!("Sent {} to {name}.", count(tally.sent, unit)));
        }
        about_shrunk(tally);
        if tally.rejected > 0 {
            ui::warn(self.rejection(tally));
        }
        if let Some(trouble) = &tally.trouble {
            ui::warn(format!("cannot send to {name}: {trouble}"));
            ui::note("The rest is kept, and the next command that sends there takes it along.");
        }
    }

    pub(crate) fn rejection(&self, tally: &Tally) -> String {
        format!("{} rejected {}: {}", self.name, count(tally.rejected, self.unit), tally.rejection)
    }

    fn reporter(self, beside: Beside) -> impl FnMut(&Tally) + Send + 'static {
        let mut last = Tally::default();
        move |tally| {
            if beside == Beside::Service {
                self.tell_of_change(&std::mem::replace(&mut last, tally.clone()), tally);
            }
        }
    }

    fn tell_of_change(&self, before: &Tally, now: &Tally) {
        let name = &self.name;
        match &now.trouble {
            trouble if *trouble == before.trouble => {}
            Some(trouble) => {
                ui::warn(format!("cannot send to {name}, and will try again: {trouble}"))
            }
            None => ui::note(format!("Sending to {name} works again.")),
        }
        if now.rejection != before.rejection {
            ui::warn(self.rejection(now));
        }
    }
}

pub(crate) fn about_shrunk(tally: &Tally) {
    if tally.shrunk > 0 {
        let spans = count(tally.shrunk, "span");
        ui::warn(format!("sent {spans} without long attributes, which the endpoint refused"));
    }
}
