//! Turns what was captured into observations and content: decode, then redact. No I/O.

mod attribution;
mod call;
mod clerk;
mod command;
mod headers;
mod history;
mod lineage;
mod linker;
pub(crate) mod media;
mod names;
mod pieces;
mod prose;
mod report;
mod request;
mod response;
mod signs;
mod summary;
mod tools;
#[cfg(target_os = "linux")]
mod traced;

use std::sync::Arc;

use jiff::Timestamp;
use wakeline_analyze::signs::files as signs_of_files;
use wakeline_model::redact::{Redactor, Rule};
use wakeline_model::{
    ActivitySummary, CallIds, CallSummary, Details, Event, Exchange, Keep, Labels, Launch,
    NameOrigin, Observation, ObservationKey, Part, PayloadPolicy, SessionId, SessionName, Source,
};
use wakeline_store::Batch;

use self::attribution::Attribution;
pub(crate) use self::attribution::Owner;
pub(crate) use self::call::reply_message;
use self::clerk::Clerk;
pub(crate) use self::command::{command_line, redact_command, redact_script, redact_terms};
pub(crate) use self::headers::{redact_variable, trace};
pub(crate) use self::linker::Linker;
pub(crate) use self::prose::action as prose_action;
pub(crate) use self::report::{Scribe, Stamp};
pub(crate) use self::request::forces_tool;
#[cfg(target_os = "linux")]
pub(crate) use self::traced::{Introduction, Witness};
use crate::Home;
use crate::config::Settings;
use crate::projects::ProjectKey;

pub(crate) struct Start {
    pub(crate) launch: Launch,
    pub(crate) pid: u32,
    /// The run whose session this one carries on.
    pub(crate) earlier_run: Option<SessionId>,
}

/// For the calls that pass a proxy, and for the run or the gateway that it belongs to.
pub(crate) struct Recorder {
    clerk: Clerk,
    attribution: Attribution,
}

pub(crate) struct OwnStep {
    pub(crate) key: ObservationKey,
    pub(crate) summary: ActivitySummary,
    pub(crate) details: Details,
    /// For [`signs_of_files`].
    pub(crate) changes: Vec<(String, String, Timestamp)>,
}

pub(crate) struct Answered {
    pub(crate) summary: CallSummary,
    /// Whatever the payload policy keeps of it, and not redacted.
    pub(crate) output: Vec<Part>,
}

impl Recorder {
    pub(crate) fn new(owner: Owner, settings: Settings, rules: Vec<Rule>, key: ProjectKey) -> Self {
        let clerk = Clerk::new(owner.id.clone(), settings, rules, key);
        Self { clerk, attribution: Attribution::new(owner) }
    }

    /// Content is in the batch only the first time that it is seen, so no batch may be lost.
    pub(crate) fn exchange(&mut self, exchange: &Exchange) -> Batch {
        self.clerk.exchange(Source::Proxy, &mut self.attribution, exchange).0
    }

    /// The call joins the recorder's own session alone: the request still names the agent's
    /// conversation, and a cache may answer with the original's id.
    pub(crate) fn resent(&mut self, exchange: &Exchange) -> (Batch, Option<Answered>) {
        let (mut batch, output) =
            self.clerk.exchange(Source::Proxy, &mut self.attribution, exchange);
        let summary = batch.observations.first_mut().and_then(|observation| {
            observation.names = vec![self.attribution.own_name()];
            observation.labels = self.attribution.own_labels(self.clerk.redactor.with(&[]));
            let Event::ModelCall(call) = &mut observation.event else { return None };
            call.ids = CallIds::default();
            Some(call.summary.clone())
        });
        (batch, summary.map(|summary| Answered { summary, output }))
    }

    /// See [`Lookout::news`](crate::retention::Lookout::news).
    pub(crate) fn start_afresh(&mut self, room: PayloadPolicy) {
        self.clerk.start_afresh(room);
    }

    /// For when the store may not hold the content of earlier batches.
    pub(crate) fn forget_content(&mut self) {
        self.clerk.forget_content();
    }

    /// The start of the agent's process, which gives the session its labels.
    pub(crate) fn start(&mut self, Start { mut launch, pid, earlier_run }: Start) -> Batch {
        let redaction = self.clerk.redactor.with(&[]);
        let labels = Labels { pid: Some(pid), ..self.attribution.own_labels(redaction) };
        if self.clerk.policy(&self.attribution, &labels).messages == Keep::Metadata {
            launch.withhold_text();
        }
        launch.terms = launch.terms.and_then(|terms| redact_terms(&terms, redaction).ok());
        redact_command(&mut launch.command, redaction);
        let mut start = self.clerk.event(Source::Run, &self.attribution, Event::RunStarted(launch));
        start.names.extend(earlier_run.map(|id| SessionName { origin: NameOrigin::Run, id }));
        Batch::of(Observation { labels, ..start })
    }

    /// Something else that happened to the recording process itself, or to its agent.
    pub(crate) fn event(&mut self, event: Event) -> Batch {
        let mut observation = self.clerk.event(Source::Run, &self.attribution, event);
        if matches!(observation.event, Event::RunEnded(_)) {
            observation.key = end_key(self.attribution.own_name().id.as_str());
        }
        Batch::of(observation)
    }

    /// A step that the run itself takes.
    pub(crate) fn own_step(
        &mut self,
        OwnStep { key, summary, details, changes }: OwnStep,
    ) -> Batch {
        let files = signs_of_files(&self.clerk.key, &changes).map(Arc::new);
        self.clerk.step(Source::Run, &self.attribution, (summary, details), |observation| {
            observation.key = key;
            if let Event::Activity(activity) = &mut observation.event {
                activity.signs.files = files;
            }
        })
    }
}

/// What a person writes into the store is redacted as recordings are.
pub fn redact(home: &Home, settings: &Settings, text: &str) -> anyhow::Result<String> {
    Ok(redactor(home, settings)?.with(&[]).text(text).into_owned())
}

pub(crate) fn redactor(home: &Home, settings: &Settings) -> anyhow::Result<Redactor> {
    Ok(Redactor::new(home.project_key()?.digests, settings.redaction_rules()?))
}

/// A run ends once, whether it says so itself or another process finds it gone.
pub(crate) fn end_key(run: &str) -> ObservationKey {
    format!("{run}-end").into()
}

/// The credentials in a request's headers and query, for fuzzing.
pub fn credentials(request: &wakeline_model::CapturedRequest) -> Vec<String> {
    headers::credentials(request)
}
