//! Notices that an agent is stuck, and says what to do about it.
//!
//! A [`Replanner`] follows one conversation. A *turn* is a reply and the results of its calls.

mod case;
mod history;
mod lookout;
mod review;
mod settings;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use wakeline_analyze::signs::{self, Output};
use wakeline_model::{
    Act, CallSummary, Detail, DigestKey, FileSigns, Mark, Part, Project, ReplySigns, Signs,
    StepKind, StepStatus, ToolCall, ToolResult, ToolUse, Tuning,
};

pub use self::case::Case;
use self::history::{History, KEPT_BYTES, clip};
use self::lookout::Lookout;
pub use self::lookout::{Trigger, Trouble};
pub use self::review::{Review, Verdict};
pub use self::settings::{Program, Replan, Reviewer};
use self::trial::{Trial, Turn};
use crate::Outcome;

/// How long a reviewer who saw no trouble is not asked again.
const EXCUSED_TURNS: u32 = 10;
const REMEMBERED_PROMPTS: usize = 4;

pub struct Replanner {
    settings: Replan,
    key: DigestKey,
    lookout: Lookout,
    history: History,
    prompts: VecDeque<Mark>,
    /// Of the user's words that the next reply answers.
    answered: Option<Mark>,
    /// How the turn before ended, and how this one has so far.
    endings: [Option<Ending>; 2],
    tests_fail: bool,
    trial: Option<Trial>,
    /// Since the agent last tried anything that was no trouble.
    replans: u32,
    cooling_turns: u32,
}

/// The last call of a turn, and what kind of turn that makes it if it shows no trouble.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ending {
    arguments: Mark,
    result: Mark,
    turn: Turn,
}

#[derive(Debug, Default)]
pub struct Decision {
    /// Of the last replan, if there is news of it.
    pub outcome: Option<Outcome>,
    pub remedy: Option<Remedy>,
}

#[derive(Debug)]
pub enum Remedy {
    Replan(Box<Case>),
    /// With the reason, in a sentence.
    HandOver(String),
}

impl Replanner {
    pub fn new(settings: Replan, tuning: &Tuning) -> Self {
        Self {
            settings,
            // Its marks never leave it.
            key: DigestKey::new(b"", &Project::default()),
            lookout: Lookout::new(tuning),
            history: History::default(),
            prompts: VecDeque::new(),
            answered: None,
            endings: [None; 2],
            tests_fail: false,
            trial: None,
            replans: 0,
            cooling_turns: 0,
        }
    }

    /// New words set a new task. Those that keep coming are a program's, and part of a loop.
    pub fn see_prompt(&mut self, words: &str) {
        let mark = *self.answered.insert(self.key.mark([words]));
        if !self.prompts.contains(&mark) {
            self.prompts.truncate(REMEMBERED_PROMPTS - 1);
            self.prompts.push_front(mark);
            self.history.task = clip(words, KEPT_BYTES);
            self.lookout.begin_task();
            (self.endings, self.replans, self.cooling_turns, self.trial) = Default::default();
        }
    }

    pub fn see_reply(&mut self, reply: &[Part], time: Range<Timestamp>) {
        let (said, answered) = (signs::reply(&self.key, reply), self.answered.take());
        let text = said.text.map(|text| Mark(text.0 ^ answered.map_or(0, |it| it.0)));
        let signs =
            Signs { reply: Some(Arc::new(ReplySigns { text, ..said })), ..Signs::default() };
        let call = Box::new(CallSummary::between(time.start, time.end));
        let detail = Detail::Model { call, observations: Vec::new() };
        self.lookout.see("The model", time, StepStatus::Ok, detail, signs);
    }

    /// After a reply that calls no tool. Returns any news of the last replan.
    pub fn see_end(&mut self) -> Option<Outcome> {
        let turn = if self.is_troubled() { Turn::Troubled } else { Turn::Ended };
        self.trial.as_mut()?.see(turn, self.tests_fail)
    }

    /// `delegates` says that the tool is known to start a sub-agent.
    pub fn see_tool(
        &mut self,
        call: &ToolCall,
        result: &ToolResult,
        delegates: bool,
        time: Range<Timestamp>,
    ) {
        let output = Output::of(result);
        let has_failed = output.tells_of_failure();
        let intent = signs::intent(&self.key, &call.name, &call.arguments, delegates);
        let result = output.signs(&self.key, has_failed);
        if intent.runs_tests(result.tests) {
            self.tests_fail = result.tests.map_or(has_failed, |run| run.failed > 0);
        }
        let arguments = self.mark_of(call.arguments.clone());
        let turn = match intent.act {
            _ if has_failed || result.complaint.is_some() => Turn::Failed,
            Act::Note => Turn::Idle,
            _ => Turn::Succeeded,
        };
        self.endings[1] = Some(Ending { arguments, result: result.gist, turn });
        self.history.push(call, &output);

        let detail =
            Detail::Tool(ToolUse { arguments_mark: Some(arguments), ..ToolUse::default() });
        let (intent, result) = (Some(Arc::new(intent)), Some(Arc::new(result)));
        let status = if has_failed { StepStatus::Error } else { StepStatus::Ok };
        let signs = Signs { intent, result, ..Signs::default() };
        self.lookout.see(&call.name, time, status, detail, signs);
    }

    /// It may come after the step that made the change.
    pub fn see_files(&mut self, change: FileSigns) {
        let signs = Signs { files: Some(Arc::new(change)), ..Signs::default() };
        let detail = Detail::Plain(StepKind::StateChange);
        self.lookout.see("files", change.at..change.at, StepStatus::Ok, detail, signs);
    }

    /// By what it has seen of this turn so far.
    pub fn is_troubled(&mut self) -> bool {
        self.trouble().is_some()
    }

    /// Ends the turn.
    pub fn decide(&mut self) -> Decision {
        if !self.lookout.has_news() {
            return Decision::default();
        }
        let trouble = self.trouble();
        let untroubled = self.endings[1].map_or(Turn::Idle, |last| last.turn);
        let turn = if trouble.is_some() { Turn::Troubled } else { untroubled };
        let outcome = self.trial.as_mut().and_then(|trial| trial.see(turn, self.tests_fail));
        let is_cooling = self.cooling_turns > 0;
        self.end_turn(turn);
        Decision { outcome, remedy: trouble.filter(|_| !is_cooling).map(|it| self.remedy(it)) }
    }

    /// A reviewer has found the last trouble to be none, so it was no replan.
    pub fn excuse(&mut self) {
        self.replans = self.replans.saturating_sub(1);
        self.cooling_turns = self.cooling_turns.max(EXCUSED_TURNS);
        self.trial = None;
    }

    fn mark_of(&self, mut arguments: serde_json::Value) -> Mark {
        arguments.sort_all_objects();
        self.key.mark([arguments.to_string()])
    }

    fn trouble(&mut self) -> Option<Trouble> {
        let is_repeat = matches!(self.endings, [Some(before), Some(now)] if before == now);
        let troubles = self.lookout.troubles(is_repeat);
        troubles.filter(|it| self.settings.triggers.contains(&it.trigger)).min()
    }

    fn end_turn(&mut self, turn: Turn) {
        self.lookout.end_turn();
        self.endings = [self.endings[1], None];
        self.cooling_turns = self.cooling_turns.saturating_sub(1);
        if matches!(turn, Turn::Succeeded | Turn::Failed) {
            self.replans = 0;
        }
    }

    fn remedy(&mut self, trouble: Trouble) -> Remedy {
        let Replan { max_replans, cool_down, summary_tokens, .. } = self.settings;
        self.cooling_turns = cool_down;
        if self.replans >= max_replans {
            // If a person lets it go on, it has all its replans again.
            (self.replans, self.trial) = (0, None);
            let finding = trouble.finding;
            return Remedy::HandOver(format!("{finding}, and no replan is left of {max_replans}"));
        }
        self.replans += 1;
        self.trial = Some(Trial::of(trouble.trigger));
        let (number, history) = (self.replans, self.history.clone());
        Remedy::Replan(Box::new(Case { trouble, number, summary_tokens, history }))
    }
}
