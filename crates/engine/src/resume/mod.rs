//! Plans how a session that `run` recorded is carried on, by another run.
//!
//! An agent that can take up its own `conversation` gets a new `command` with a short prompt. Any
//! other is started as before, and its model gets a summary. `briefing` words both.

mod briefing;
mod command;
mod conversation;
mod runs;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rustix::process::{Pid, test_kill_process};
use serde::Serialize;
use wakeline_model::{Exit, Keep, Labels, Session, SessionId, Step, StepKind};

use self::briefing::Briefing;
pub(crate) use self::command::recorded_command;
use self::command::{Native, Words};
pub(crate) use self::runs::EarlierRun;
use crate::checkpoints::Recap;
use crate::config::Settings;
use crate::layers::Note;
use crate::read::{Reader, Trace};
use crate::run::{Environment, has_piped_input};
use crate::{Home, holder};

/// A session that has ended, in a folder that is still there.
pub struct Resumable {
    trace: Trace,
    /// Not empty.
    runs: Vec<EarlierRun>,
    folder: PathBuf,
}

pub struct Plan {
    /// Not empty.
    pub command: Vec<OsString>,
    /// The agent's own id for what it takes up.
    pub conversation: Option<String>,
    /// What the model is told.
    pub note: String,
    pub warnings: Vec<String>,
    pub resumption: Resumption,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// The agent's own resume.
    Conversation,
    /// The same command, from the start.
    Summary,
}

/// What makes a run the next one of a session.
pub struct Resumption {
    pub(crate) earlier_run: SessionId,
    pub way: Way,
    /// Unless it is the prompt.
    pub(crate) note: Option<Note>,
}

impl Resumable {
    pub fn find(home: &Home, reader: &Reader, session: Session) -> Result<Self> {
        let (id, runs) = (&session.id, EarlierRun::all(reader.observations(&session.id)?)?);
        let Some(folder) = runs.last().and_then(|run| run.labels.folder.as_ref()) else {
            bail!(
                "session {id} was not recorded by `wakeline run`, so its command is not known; \
                 start its agent yourself, as in `wakeline run -- claude --resume`"
            );
        };
        if runs.iter().any(|run| holder::is_live(home, &run.id)) {
            bail!(
                "session {id} is still running; stop it first, as with `wakeline steer {id} stop`"
            );
        }
        let folder = PathBuf::from(folder);
        if !folder.is_dir() {
            bail!(
                "the folder of session {id} is gone: {}; put it back, or link it to its new place",
                folder.display()
            );
        }
        Ok(Self { trace: reader.trace(session)?, runs, folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The name that the user gave the agent, by which a payload policy may go.
    pub fn labels(&self) -> Labels {
        Labels { agent: self.last().labels.agent.clone(), ..Labels::default() }
    }

    /// Whether the last run kept less than `settings` would, as under `--content metadata`.
    pub fn was_stricter_than(&self, settings: &Settings) -> bool {
        let Labels { agent, guessed_agent, .. } = &self.last().labels;
        let names = Vec::from_iter([agent, guessed_agent].into_iter().filter_map(Option::as_deref));
        self.last().withheld_messages() && settings.policy(&names).messages == Keep::Full
    }

    /// `given`, unless it is empty, stands in for the recorded command.
    pub fn plan(
        &self,
        reader: &Reader,
        given: &[OsString],
        environment: &Environment,
        files: &Recap,
    ) -> Result<Plan> {
        let progress = &reader.progress(&self.trace, files.as_of)?;
        let had_rollback = self
            .trace
            .steps
            .iter()
            .any(|step| step.kind == StepKind::StateChange && step.name == Step::ROLLBACK);
        let briefing = Briefing { exit: self.last().exit, progress, files, had_rollback };
        let words = |run| match given {
            [] => Words::recorded(run),
            _ => Ok(Words::given(given.to_vec())),
        };
        let prompt = briefing.prompt();
        match words(self.last())?.native(&self.runs, &prompt, environment, &self.folder) {
            Native::Possible { words, conversation } => {
                let plan = self.plan_of(words.whole()?, Way::Conversation, prompt);
                Ok(Plan { conversation: Some(conversation), ..plan })
            }
            Native::Impossible(why) => {
                let command = words(self.last_with_task())?.whole()?;
                let mut plan = self.plan_of(command, Way::Summary, briefing.summary());
                plan.warnings
                    .extend(why.map(|why| format!("{why}, so it starts again with a summary")));
                plan.warnings.extend(self.lost_input());
                Ok(plan)
            }
        }
    }

    fn plan_of(&self, command: Vec<OsString>, way: Way, note: String) -> Plan {
        let mut calls = self.runs.iter().flat_map(EarlierRun::calls);
        let needs_tools = calls.any(|call| call.uses_tools() && call.lineage.tools.is_some());
        let is_prompt = command.iter().any(|word| *word == *note);
        let added = Note { name: Some("resume note"), text: note.clone(), needs_tools };
        let earlier_run = self.last().id.clone();
        let resumption = Resumption { earlier_run, way, note: (!is_prompt).then_some(added) };
        let waits = (way == Way::Conversation && !is_prompt).then(|| {
            "the agent will wait for your next message, and the note goes with that".into()
        });
        let warnings = self.orphan().into_iter().chain(waits).collect();
        Plan { command, conversation: None, note, warnings, resumption }
    }

    fn last(&self) -> &EarlierRun {
        &self.runs[self.runs.len() - 1]
    }

    /// The last whose command the user wrote.
    fn last_with_task(&self) -> &EarlierRun {
        self.runs.iter().rfind(|run| !run.launch.is_rewritten).unwrap_or(self.last())
    }

    fn lost_input(&self) -> Option<String> {
        let advice = "standard input was a pipe or a file, and is not recorded; if the task came \
            that way, send it again, as in `wakeline resume SESSION < FILE`";
        (self.last_with_task().launch.has_piped_input && !has_piped_input()).then(|| advice.into())
    }

    /// An agent outlives a Wakeline that is killed.
    fn orphan(&self) -> Option<String> {
        let pid = self.last().labels.pid.filter(|_| self.last().exit == Exit::Unseen)?;
        test_kill_process(Pid::from_raw(pid.try_into().ok()?)?).ok()?;
        Some(format!("the last run's end was not seen, and its agent may still be process {pid}"))
    }
}
