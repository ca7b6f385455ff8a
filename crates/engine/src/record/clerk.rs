//! Makes observations of what this process has seen itself, in order, for whichever agent.

use jiff::{SignedDuration, Timestamp};
use wakeline_decode::{Endpoint, endpoint};
use wakeline_model::redact::{Redactor, Rule};
use wakeline_model::{
    ActivitySummary, Details, DigestKey, Event, Exchange, Labels, Observation, Part, PayloadPolicy,
    Project, SessionId, SessionName, Source, UnknownRequest,
};
use wakeline_store::Batch;

use super::attribution::Attribution;
use super::call::{self, CallRecorder};
use super::headers;
use super::history::ParallelCalls;
use super::names::redact_event;
use super::pieces::{PieceCache, Pieces};
use super::signs::Examiner;
use crate::agents;
use crate::config::Settings;
use crate::projects::ProjectKey;

pub(super) struct Clerk {
    /// Of the recording process. It keeps its keys apart from any other's.
    id: SessionId,
    project: Project,
    settings: Settings,
    /// The most that the store has room for.
    room: PayloadPolicy,
    pub(super) key: DigestKey,
    pub(super) redactor: Redactor,
    cache: PieceCache,
    examiner: Examiner,
    parallel: ParallelCalls,
    count: u64,
    last_observed_at: Timestamp,
}

impl Clerk {
    pub(super) fn new(
        id: SessionId,
        settings: Settings,
        rules: Vec<Rule>,
        key: ProjectKey,
    ) -> Self {
        let ProjectKey { project, digests: key } = key;
        Self {
            id,
            project,
            examiner: Examiner::new(&settings),
            settings,
            room: PayloadPolicy::default(),
            redactor: Redactor::new(key.clone(), rules),
            key,
            cache: PieceCache::default(),
            parallel: ParallelCalls::default(),
            count: 0,
            last_observed_at: Timestamp::MIN,
        }
    }

    /// Also returns what the model said, which is not redacted.
    pub(super) fn exchange(
        &mut self,
        source: Source,
        attribution: &mut Attribution,
        exchange: &Exchange,
    ) -> (Batch, Vec<Part>) {
        let request = &exchange.request;
        let credentials = headers::credentials(request);
        let redaction = self.redactor.with(&credentials);
        let labels = attribution.labels(&request.headers, redaction);
        let mut blobs = Vec::new();
        let (mut event, names, reply) = match endpoint(&request.method, &request.url) {
            Endpoint::Housekeeping => return Default::default(),
            Endpoint::Unknown => {
                let identity = agents::identify(&request.headers, &serde_json::Value::Null);
                let names = attribution.names(&request.headers, &identity, redaction);
                let event = Event::UnknownRequest(UnknownRequest {
                    started_at: exchange.started_at,
                    ended_at: call::ended_at(exchange),
                    method: request.method.to_string(),
                    url: headers::public_url(&request.url),
                    http_status: exchange.response.as_ref().map(|it| it.status.as_u16()),
                });
                let names = if names.is_empty() { vec![attribution.own_name()] } else { names };
                (event, names, Vec::new())
            }
            Endpoint::Model(api) => {
                let policy = self.policy(attribution, &labels);
                let (key, cache, examiner) = (&self.key, &mut self.cache, &mut self.examiner);
                let pieces = Pieces { policy, key, redaction, cache, examiner, blobs: &mut blobs };
                let (labels, parallel) = (&labels, &mut self.parallel);
                let (call, identity, reply) = CallRecorder {
                    api,
                    exchange,
                    pieces,
                    labels,
                    parallel,
                    is_replay: attribution.is_replay(),
                }
                .record();
                let names = attribution.names(&request.headers, &identity, redaction);
                (Event::ModelCall(Box::new(call)), names, reply)
            }
        };
        redact_event(&mut event, redaction);
        let labels = attribution.complete(labels, &names, redaction);
        (Batch { blobs, ..Batch::of(self.observe(source, names, labels, event)) }, reply)
    }

    /// `amend` may add to the observation, whose event is an activity.
    pub(super) fn step(
        &mut self,
        source: Source,
        attribution: &Attribution,
        (summary, details): (ActivitySummary, Details),
        amend: impl FnOnce(&mut Observation),
    ) -> Batch {
        let policy = self.policy(attribution, &Labels::default());
        let (key, cache, examiner) = (&self.key, &mut self.cache, &mut self.examiner);
        let (redaction, mut blobs) = (self.redactor.with(&[]), Vec::new());
        let mut pieces = Pieces { policy, key, redaction, cache, examiner, blobs: &mut blobs };
        let mut event = Event::Activity(pieces.activity(summary.into()).into());
        redact_event(&mut event, redaction);
        let details = pieces.details(details);
        let mut observation = Observation { details, ..self.event(source, attribution, event) };
        amend(&mut observation);
        Batch { blobs, ..Batch::of(observation) }
    }

    pub(super) fn event(&mut self, source: Source, of: &Attribution, event: Event) -> Observation {
        self.observe(source, vec![of.own_name()], Labels::default(), event)
    }

    pub(super) fn policy(&self, attribution: &Attribution, labels: &Labels) -> PayloadPolicy {
        self.settings.policy(&attribution.agents(labels)).stricter(self.room)
    }

    pub(super) fn start_afresh(&mut self, room: PayloadPolicy) {
        self.room = room;
        self.forget_content();
    }

    pub(super) fn forget_content(&mut self) {
        self.cache = PieceCache::default();
    }

    fn observe(
        &mut self,
        source: Source,
        names: Vec<SessionName>,
        labels: Labels,
        event: Event,
    ) -> Observation {
        self.count += 1;
        let key = format!("{}-{:08x}", self.id, self.count).into();
        // The order of observations must hold even when the clock is set back.
        let next = self.last_observed_at + SignedDuration::from_nanos(1);
        self.last_observed_at = Timestamp::now().max(next);
        Observation {
            project: self.project.clone(),
            names,
            labels,
            tuning: self.examiner.tuning.clone(),
            ..Observation::new(source, key, self.last_observed_at, event)
        }
    }
}
