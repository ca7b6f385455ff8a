//! How far a session had come at some moment: what whoever carries on needs to know.

mod checks;
mod todos;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wakeline_model::{Event, Message, Observation, Part, Role, StepStatus, ThreadKind};

pub use self::checks::Check;
use self::checks::Checks;
use self::todos::Todos;
pub use self::todos::{Todo, in_script as todos_in_script};
use super::gist::gist;
use super::{Reader, StepDetail, StepView, Trace};
use crate::agents;

#[derive(Debug, Default, Serialize)]
pub struct Progress {
    /// The user's latest turn, unless the payload policy withheld it.
    pub task: Option<String>,
    /// The agent's own list, as it last wrote it.
    pub todos: Vec<Todo>,
    /// Every tool call but those that keep the list, the earliest first.
    pub commands: Vec<Command>,
    /// The latest run of each test command, the earliest first.
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Command {
    pub step_number: usize,
    pub tool: String,
    /// The command line, or else what the tool acted on, unless the payload policy withheld it.
    pub text: Option<String>,
    pub status: StepStatus,
}

impl Reader {
    /// Of the steps that had started by `until`, each with the outcome that it came to. The trace
    /// need not be filled in.
    pub fn progress(&self, trace: &Trace, until: Option<Timestamp>) -> Result<Progress> {
        let had_started = |step: &StepView| until.is_none_or(|until| step.started_at <= until);
        let steps = &trace.steps[..trace.steps.partition_point(had_started)];
        let contents = self.contents();
        let observations = self.observations(&trace.session.id)?;
        let (mut checks, ends) = (Checks::new(&observations), ends_of_runs(&observations));
        let (mut todos, mut commands) = (Todos::default(), Vec::new());
        for step in steps {
            let StepDetail::Tool(tool) = &step.detail else { continue };
            let arguments = contents.arguments(&tool.stored)?;
            todos
                .see(step, &arguments, || Ok(tool.stored_result(&contents)?.unwrap_or_default()))?;
            if !todos::is_for_list(&step.name) {
                let (text, status) = (gist(&arguments), outcome(step, &ends));
                let command =
                    Command { step_number: step.number, tool: step.name.clone(), text, status };
                checks.see(&command, &tool.stored);
                commands.push(command);
            }
        }
        let task = self.latest_task(steps)?;
        Ok(Progress { task, todos: todos.into_list(), commands, checks: checks.into_list() })
    }

    fn latest_task(&self, steps: &[StepView]) -> Result<Option<String>> {
        // A process that one task left running goes on in the next.
        let own_moves = || steps.iter().filter(|step| step.process.is_none());
        let main = || own_moves().filter(|step| is_in(step, ThreadKind::Main));
        let Some(task) = main().rev().find_map(|step| step.task.as_ref()) else { return Ok(None) };
        let mut own = main().filter(|step| step.task.as_ref().is_some_and(|it| it.id == task.id));
        let first_call = own.find_map(|step| match &step.detail {
            StepDetail::Model(model) => Some(model.observations.as_slice()),
            _ => None,
        });
        let sightings = self.sightings(first_call.unwrap_or_default())?;
        let calls = Vec::from_iter(sightings.iter().filter_map(Observation::model_call));
        let request = self.contents().request(&calls)?;
        let words = request.and_then(|request| request.messages.iter().rev().find_map(user_words));
        Ok(words.or_else(|| task.title.clone()))
    }
}

fn ends_of_runs(observations: &[Observation]) -> Vec<Timestamp> {
    let own = observations.iter().filter(|it| it.source.is_wire());
    own.filter(|it| matches!(it.event, Event::RunEnded(_))).map(|end| end.observed_at).collect()
}

/// A resumed agent makes up a result for the tool that it was cut off in.
fn outcome(tool: &StepView, ends_of_runs: &[Timestamp]) -> StepStatus {
    let span = tool.started_at..tool.ended_at.unwrap_or(tool.started_at);
    let was_cut_off = ends_of_runs.iter().any(|end| span.contains(end));
    if was_cut_off { StepStatus::Unanswered } else { tool.status }
}

fn is_in(step: &StepView, kind: ThreadKind) -> bool {
    step.thread.as_ref().is_some_and(|thread| thread.kind == kind)
}

fn user_words(message: &Message) -> Option<String> {
    let texts = message.parts.iter().filter_map(Part::as_text).filter_map(agents::user_words);
    let words = Vec::from_iter(texts).join("\n");
    (message.role == Role::User && !words.is_empty()).then_some(words)
}
