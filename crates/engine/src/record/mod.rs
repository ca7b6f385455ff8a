//! Turns what was captured into observations and content: decode, then redact. No I/O.

mod attribution;
mod call;
mod headers;
mod history;
mod lineage;
pub(crate) mod media;
mod pieces;
mod prose;
mod report;
mod request;
mod response;
mod signs;
mod summary;
mod tools;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use wakeline_analyze::signs::files as signs_of_files;
use wakeline_decode::{Endpoint, endpoint};
use wakeline_model::redact::{Redactor, Rule};
use wakeline_model::{
    ActivitySummary, Details, DigestKey, Event, Exchange, Keep, Labels, Launch, NameOrigin,
    Observation, ObservationKey, Project, SessionId, SessionName, Source, UnknownRequest,
};
use wakeline_store::Batch;

use self::attribution::Attribution;
pub(crate) use self::attribution::Owner;
use self::call::CallRecorder;
pub(crate) use self::call::reply_message;
pub(crate) use self::headers::redact_variable;
use self::history::ParallelCalls;
use self::pieces::{PieceCache, Pieces};
pub(crate) use self::prose::action as prose_action;
pub(crate) use self::report::{Scribe, Stamp};
pub(crate) use self::request::forces_tool;
use self::signs::Examiner;
use crate::config::Settings;
use crate::{Home, agents};

pub(crate) struct Start {
    pub(crate) launch: Launch,
    pub(crate) pid: u32,
    /// The run whose session this one carries on.
    pub(crate) earlier_run: Option<SessionId>,
}

pub(crate) struct Recorder {
    settings: Settings,
    attribution: Attribution,
    key: DigestKey,
    redactor: Redactor,
    cache: PieceCache,
    examiner: Examiner,
    parallel: ParallelCalls,
    count: u64,
    last_observed_at: Timestamp,
}

pub(crate) struct OwnStep {
    pub(crate) key: ObservationKey,
    pub(crate) summary: ActivitySummary,
    pub(crate) details: Details,
    /// For [`signs_of_files`].
    pub(crate) changes: Vec<(String, String, Timestamp)>,
}

impl Recorder {
    pub(crate) fn new(owner: Owner, settings: Settings, rules: Vec<Rule>, secret: &[u8]) -> Self {
        let key = DigestKey::new(secret, &Project::default());
        Self {
            examiner: Examiner::new(&settings),
            settings,
            attribution: Attribution::new(owner),
            redactor: Redactor::new(key.clone(), rules),
            key,
            cache: PieceCache::default(),
            parallel: ParallelCalls::default(),
            count: 0,
            last_observed_at: Timestamp::MIN,
        }
    }

    /// Content is in the batch only the first time that it is seen, so no batch may be lost.
    pub(crate) fn exchange(&mut self, exchange: &Exchange) -> Batch {
        let request = &exchange.request;
        let credentials = headers::credentials(request);
        let redaction = self.redactor.with(&credentials);
        let labels = self.attribution.labels(&request.headers, redaction);
        let mut blobs = Vec::new();
        let (event, names) = match endpoint(&request.method, &request.url) {
            Endpoint::Housekeeping => return Batch::default(),
            Endpoint::Unknown => {
                let identity = agents::identify(&request.headers, &serde_json::Value::Null);
                let names = self.attribution.names(&request.headers, &identity, redaction);
                let event = Event::UnknownRequest(UnknownRequest {
                    started_at: exchange.started_at,
                    ended_at: call::ended_at(exchange),
                    method: request.method.to_string(),
                    url: headers::public_url(&request.url, redaction),
                    http_status: exchange.response.as_ref().map(|it| it.status.as_u16()),
                });
                (event, if names.is_empty() { vec![self.attribution.own_name()] } else { names })
            }
            Endpoint::Model(api) => {
                let policy = self.settings.policy(&self.attribution.agents(&labels));
                let (key, cache, examiner) = (&self.key, &mut self.cache, &mut self.examiner);
                let pieces = Pieces { policy, key, redaction, cache, examiner, blobs: &mut blobs };
                let (call, identity) = CallRecorder {
                    api,
                    exchange,
                    pieces,
                    labels: &labels,
                    parallel: &mut self.parallel,
                }
                .record();
                let names = self.attribution.names(&request.headers, &identity, redaction);
                (Event::ModelCall(Box::new(call)), names)
            }
        };
        let labels = self.attribution.complete(labels, &names);
        Batch {
            blobs,
            observations: vec![self.observe(Source::Proxy, names, labels, event)],
            ..Batch::default()
        }
    }

    /// For when the store may not hold the content of earlier batches.
    pub(crate) fn forget_content(&mut self) {
        self.cache = PieceCache::default();
    }

    /// The start of the agent's process, which gives the session its labels.
    pub(crate) fn start(&mut self, Start { mut launch, pid, earlier_run }: Start) -> Batch {
        let redaction = self.redactor.with(&[]);
        let labels = Labels { pid: Some(pid), ..self.attribution.own_labels(redaction) };
        if self.settings.policy(&self.attribution.agents(&labels)).messages == Keep::Metadata {
            launch.withheld_arguments = Some(launch.command.drain(1..).count());
        }
        headers::redact_arguments(&mut launch.command, redaction);
        let earlier = earlier_run.map(|id| SessionName { origin: NameOrigin::Run, id });
        let names = [self.attribution.own_name()].into_iter().chain(earlier).collect();
        Batch::of(self.observe(Source::Run, names, labels, Event::RunStarted(launch)))
    }

    /// Something else that happened to the recording process itself, or to its agent.
    pub(crate) fn event(&mut self, event: Event) -> Batch {
        let names = vec![self.attribution.own_name()];
        Batch::of(self.observe(Source::Run, names, Labels::default(), event))
    }

    /// A step that the run itself takes.
    pub(crate) fn own_step(&mut self, step: OwnStep) -> Batch {
        let policy = self.settings.policy(&self.attribution.agents(&Labels::default()));
        let (key, cache, examiner) = (&self.key, &mut self.cache, &mut self.examiner);
        let (redaction, mut blobs) = (self.redactor.with(&[]), Vec::new());
        let mut pieces = Pieces { policy, key, redaction, cache, examiner, blobs: &mut blobs };
        let mut activity = pieces.activity(step.summary.into());
        activity.signs.files = signs_of_files(key, &step.changes).map(Arc::new);
        let details = pieces.details(step.details);
        let (names, event) = (vec![self.attribution.own_name()], Event::Activity(activity.into()));
        let observed = self.observe(Source::Run, names, Labels::default(), event);
        Batch { blobs, ..Batch::of(Observation { key: step.key, details, ..observed }) }
    }

    fn observe(
        &mut self,
        source: Source,
        names: Vec<SessionName>,
        labels: Labels,
        event: Event,
    ) -> Observation {
        self.count += 1;
        let owner = self.attribution.own_name().id;
        let key = match event {
            Event::RunEnded(_) => end_key(owner.as_str()),
            _ => format!("{owner}-{:08x}", self.count).into(),
        };
        // The order of observations must hold even when the clock is set back.
        let next = self.last_observed_at + SignedDuration::from_nanos(1);
        self.last_observed_at = Timestamp::now().max(next);
        Observation {
            names,
            labels,
            tuning: self.examiner.tuning.clone(),
            ..Observation::new(source, key, self.last_observed_at, event)
        }
    }
}

/// What a person writes into the store is redacted as recordings are.
pub fn redact(home: &Home, settings: &Settings, text: &str) -> anyhow::Result<String> {
    Ok(redactor(home, settings)?.with(&[]).text(text).into_owned())
}

pub(crate) fn redactor(home: &Home, settings: &Settings) -> anyhow::Result<Redactor> {
    let key = DigestKey::new(&home.secret()?, &Project::default());
    Ok(Redactor::new(key, settings.redaction_rules()?))
}

/// A run ends once, whether it says so itself or another process finds it gone.
pub(crate) fn end_key(run: &str) -> ObservationKey {
    format!("{run}-end").into()
}
