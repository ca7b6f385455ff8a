//! The latest run of each test command. It rests on the signs that were read while recording, so
//! it is known where no content was kept.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use wakeline_model::{
    Event, Intent, Mark, Observation, PartRef, ResultSigns, StepStatus, TestRun, ToolUse,
};

use super::Command;

#[derive(Debug, Serialize)]
pub struct Check {
    #[serde(flatten)]
    pub command: Command,
    /// `None` if its output had no summary of a known test runner.
    pub tests: Option<TestRun>,
}

#[derive(Default)]
pub(super) struct Checks {
    /// By the mark of a call's arguments.
    intents: HashMap<Mark, Arc<Intent>>,
    summaries: HashMap<PartRef, TestRun>,
    /// Each with the mark of its suite.
    latest: Vec<(Option<Mark>, Check)>,
}

impl Checks {
    pub(super) fn new(observations: &[Observation]) -> Self {
        let mut checks = Self::default();
        for observation in observations {
            checks.learn(&observation.event);
        }
        checks
    }

    fn learn(&mut self, event: &Event) {
        let summary = |signs: &Option<Arc<ResultSigns>>| signs.as_ref()?.tests;
        match event {
            Event::ModelCall(call) => {
                let (calls, results) = (call.tool_calls.iter(), call.tool_results.iter());
                self.intents
                    .extend(calls.filter_map(|it| Some((it.arguments, it.intent.clone()?))));
                let summaries = results.filter_map(|it| Some((it.stored_at, summary(&it.signs)?)));
                self.summaries.extend(summaries);
            }
            Event::Activity(tool) => {
                self.intents.extend(tool.arguments_mark.zip(tool.signs.intent.clone()));
                self.summaries.extend(tool.result.zip(summary(&tool.signs.result)));
            }
            _ => {}
        }
    }

    /// A run that never came to an end does not replace one that did.
    pub(super) fn see(&mut self, command: &Command, tool: &ToolUse) {
        let Some(intent) = tool.arguments_mark.and_then(|it| self.intents.get(&it)) else { return };
        let tests = tool.result.and_then(|at| self.summaries.get(&at)).copied();
        if intent.runs_tests(tests) && matches!(command.status, StepStatus::Ok | StepStatus::Error)
        {
            let suite = intent.suite.or(tool.arguments_mark);
            self.latest.retain(|(earlier, _)| *earlier != suite);
            self.latest.push((suite, Check { command: command.clone(), tests }));
        }
    }

    pub(super) fn into_list(self) -> Vec<Check> {
        self.latest.into_iter().map(|(_, check)| check).collect()
    }
}
