//! The tool step of one command.

use std::process::Command;

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use wakeline_decode::{Membership, Setup};
use wakeline_model::{
    ActivitySummary, Exit, Note, Observation, ObservationKey, Part, Phase, Report,
    ReportedActivity, SessionStatus, Source, StepId, StepKind, StepStatus, Subject, ToolResult,
};

use super::excerpt::Excerpt;
use crate::recorder::Decoder;

pub(super) struct Step {
    setup: Setup,
    activity: ReportedActivity,
    attributes: Map<String, Value>,
}

pub(crate) enum News {
    Started { pid: u32 },
    Retry(Box<Report>),
    NotStarted { reason: String, code: i32 },
    Ended { exit: Exit, outputs: Vec<(&'static str, Excerpt)> },
}

impl Step {
    pub(super) fn new(tool: String, command: &Command, setup: Setup) -> Self {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let now = Timestamp::now();
        let summary = ActivitySummary::new(StepKind::Tool, Some(tool), now, now);
        let arguments = Some(json!({ "command": shell_words::join(words) }));
        let activity = ReportedActivity { summary, arguments, result: None };
        Self { setup, activity, attributes: Map::new() }
    }

    fn keep_outputs(&mut self, outputs: Vec<(&'static str, Excerpt)>) {
        let mut content = Vec::new();
        for (name, excerpt) in outputs {
            self.attributes.insert(format!("process.{name}.bytes"), excerpt.length.into());
            if !excerpt.is_whole() {
                self.attributes.insert(format!("process.{name}.truncated"), true.into());
            }
            content.extend((excerpt.length > 0).then(|| Part::text(excerpt.into_text())));
        }
        self.activity.result = Some(ToolResult { content, ..ToolResult::default() });
    }

    fn end(&mut self, exit: Exit, reason: Option<String>, at: Timestamp) -> Vec<Report> {
        let (status, verdict, error) = match exit {
            Exit::Code(0) => (StepStatus::Ok, SessionStatus::Succeeded, None),
            Exit::Code(code) => {
                (StepStatus::Error, SessionStatus::Failed, Some(format!("exit code {code}")))
            }
            Exit::Signal(signal) => (
                StepStatus::Error,
                SessionStatus::Failed,
                Some(format!("killed by signal {signal}")),
            ),
            Exit::OutOfMemory => {
                (StepStatus::Error, SessionStatus::Crashed, Some("ran out of memory".to_owned()))
            }
            Exit::Stopped(0) => (StepStatus::Ok, SessionStatus::Stopped, None),
            Exit::Stopped(_) => (StepStatus::Cancelled, SessionStatus::Stopped, None),
            Exit::Unseen => (StepStatus::Unanswered, SessionStatus::Ended, None),
        };
        (self.activity.summary.status, self.activity.summary.error) = (status, reason.or(error));
        self.activity.result.iter_mut().for_each(|it| it.is_error = status == StepStatus::Error);
        self.attributes.insert("process.exit.code".to_owned(), exit.code().into());
        let mut reports = vec![self.report(Phase::Whole, at)];
        reports.extend(self.note(Some(verdict), at));
        reports
    }

    fn report(&self, phase: Phase, at: Timestamp) -> Report {
        let mut activity = self.activity.clone();
        (activity.summary.phase, activity.summary.ended_at) = (phase, at);
        let part = if phase == Phase::Begin { "begin" } else { "end" };
        let mut report = self.adopt(part, activity.into());
        report.placement.id = Some(StepId::of(&self.key("step")));
        report.details.attributes.clone_from(&self.attributes);
        report
    }

    fn note(&self, verdict: Option<SessionStatus>, at: Timestamp) -> Option<Report> {
        let title = self.activity.summary.name.as_ref().map(|tool| format!("Tool {tool}"));
        let note = Note { title, verdict, ..Note::default() };
        let part = if verdict.is_some() { "verdict" } else { "title" };
        (self.setup.membership == Membership::Own)
            .then(|| self.adopt(part, Subject::Note(at, note)))
    }

    /// A channel of its own lets it join the same call as told by the user's events.
    fn adopt(&self, part: &str, subject: Subject) -> Report {
        let report = Report::new(Source::Event, self.key(part), subject);
        self.setup.adopt(Report { channel: Observation::EXEC.to_owned(), ..report })
    }

    fn key(&self, part: &str) -> ObservationKey {
        format!("exec/{}/{part}", self.setup.id).into()
    }
}

impl Decoder for Step {
    type News = News;

    fn see(&mut self, news: News, at: Timestamp) -> Vec<Report> {
        match news {
            News::Started { pid } => {
                self.activity.summary.pid = Some(pid);
                [self.report(Phase::Begin, at)].into_iter().chain(self.note(None, at)).collect()
            }
            News::Retry(step) => vec![self.setup.adopt(*step)],
            News::NotStarted { reason, code } => self.end(Exit::Code(code), Some(reason), at),
            News::Ended { exit, outputs } => {
                self.keep_outputs(outputs);
                self.end(exit, None, at)
            }
        }
    }

    /// Its few pieces of news always fit.
    fn skip(&mut self, _: &str, _: Timestamp) -> Vec<Report> {
        Vec::new()
    }
}
