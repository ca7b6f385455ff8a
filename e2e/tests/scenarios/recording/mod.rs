//! Runs a command under Wakeline, and reads back what was recorded.

mod audit;
mod deeds;
mod json;
mod log;
mod outline;
mod reported;
mod server;

use std::process::Command;

use serde::de::DeserializeOwned;

use self::json::{Kind, ModelCall, Session, Shown, Step, TokenReport, ToolRun, Totals};
pub(crate) use self::log::import;
pub(crate) use self::reported::Counts;
pub(crate) use self::server::{SERVER_URL, Service, report_to_server};
use crate::lab::{self, Lab, tools};
use crate::usage::Usage;

/// The one session in a lab's store.
pub(crate) struct Recording {
    pub(crate) session: Session,
    steps: Vec<Step>,
    interruptions: Vec<serde_json::Value>,
    /// Over the whole store, from `wakeline token`.
    totals: Totals,
}

/// `wakeline run -- COMMAND`, in the command's own environment and with no flags.
pub(crate) fn under_wakeline(lab: &Lab, command: &Command) -> Command {
    with_flags(lab, &[], command)
}

pub(crate) fn with_flags(lab: &Lab, flags: &[&str], command: &Command) -> Command {
    let mut wrapped = lab.wrap(tools::wakeline(), command);
    wrapped.arg("run").args(flags).arg("--").arg(command.get_program()).args(command.get_args());
    wrapped
}

/// Runs `command` under Wakeline, to a successful end.
pub(crate) fn record(lab: &Lab, command: &Command) -> Recording {
    print!("{}", lab::run(&mut under_wakeline(lab, command)));
    Recording::read(lab)
}

impl Recording {
    pub(crate) fn read(lab: &Lab) -> Self {
        let sessions: Vec<Session> = query(lab, &["sessions"]);
        let [session] = sessions.try_into().expect("a run should be one session");
        let Shown { steps, interruptions } = query(lab, &["show", "last"]);
        let TokenReport { total } = query(lab, &["token", "--period", "all"]);
        // Shown only if the scenario fails.
        print!("{}", wakeline(lab, &["show", "last"]));
        Self { session, steps, interruptions, totals: total }
    }

    pub(crate) fn title(&self) -> &str {
        self.session.title.as_deref().unwrap_or_default()
    }

    pub(crate) fn step(&self, name: &str) -> &Step {
        let step = self.steps.iter().find(|step| step.name == name);
        step.unwrap_or_else(|| panic!("no step is named {name}"))
    }

    pub(crate) fn model_calls(&self) -> impl Iterator<Item = &ModelCall> {
        self.steps.iter().filter_map(Step::as_model)
    }

    pub(crate) fn model_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.as_model().is_some())
    }

    pub(crate) fn usages(&self) -> Vec<Usage> {
        self.model_calls().map(|call| call.usage.unwrap_or_default()).collect()
    }

    /// What healing did, in order.
    pub(crate) fn actions(&self) -> Vec<&str> {
        let actions = self.steps.iter().filter(|step| matches!(step.kind, Kind::Heal));
        actions.map(|step| step.name.as_str()).collect()
    }

    fn tool_runs(&self) -> impl Iterator<Item = &ToolRun> {
        self.steps.iter().filter_map(Step::as_tool)
    }

    fn children<'a>(&'a self, parent: Option<&'a str>) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().filter(move |step| step.parent_id.as_deref() == parent)
    }
}

pub(crate) fn query<T: DeserializeOwned>(lab: &Lab, arguments: &[&str]) -> T {
    let json = wakeline(lab, &[arguments, &["--json"]].concat());
    serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error} in {json}"))
}

pub(crate) fn wakeline(lab: &Lab, arguments: &[&str]) -> String {
    lab::run(lab.command(tools::wakeline()).args(arguments))
}
