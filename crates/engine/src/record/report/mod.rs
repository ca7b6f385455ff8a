//! Records what another source than the wire reports.

mod activity;
mod call;
mod commands;
mod content;
mod native;
mod sampling;
mod splice;

use std::collections::HashSet;

use hashlink::LruCache;
use wakeline_model::redact::{Redaction, Redactor, Rule};
use wakeline_model::{
    DigestKey, Event, Input, Keep, Labels, Note, Observation, ObservationKey, PayloadPolicy,
    Project, Report, SessionId, SessionName, Subject,
};
use wakeline_store::Batch;

use self::call::{Conversation, ReportedCallRecorder};
use self::splice::Transcripts;
use super::history::ParallelCalls;
use super::names::{
    redact_event, redact_keys, redact_placement, redact_reported_labels, redact_session,
};
use super::pieces::{PieceCache, Pieces};
use super::request::title;
use super::signs::Examiner;
use crate::config::Settings;
use crate::projects::ProjectKey;

/// How many recent calls a later one can continue.
const CONTINUABLE_CALLS: usize = 8 * 1024;

/// What the receiver adds to every report.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stamp {
    /// The run that the reports belong to.
    pub(crate) run: Option<SessionName>,
    /// They win over the reports' own.
    pub(crate) labels: Labels,
    /// Names that a replay's reports must not go by.
    pub(crate) shunned: Vec<SessionId>,
}

pub(crate) struct Scribe {
    settings: Settings,
    /// The most that the store has room for.
    room: PayloadPolicy,
    stamp: Stamp,
    project: Project,
    key: DigestKey,
    redactor: Redactor,
    cache: PieceCache,
    examiner: Examiner,
    parallel: ParallelCalls,
    conversations: LruCache<ObservationKey, Conversation>,
    pub(crate) transcripts: Transcripts,
}

impl Scribe {
    pub(crate) fn new(stamp: Stamp, settings: Settings, rules: Vec<Rule>, key: ProjectKey) -> Self {
        let ProjectKey { project, digests: key } = key;
        Self {
            project,
            examiner: Examiner::new(&settings),
            settings,
            room: PayloadPolicy::default(),
            stamp,
            redactor: Redactor::new(key.clone(), rules),
            key,
            cache: PieceCache::default(),
            parallel: ParallelCalls::default(),
            conversations: LruCache::new(CONTINUABLE_CALLS),
            transcripts: Transcripts::default(),
        }
    }

    /// The store knows reports only by these keys, so this comes before anything else.
    pub(crate) fn redact_keys(&self, reports: &mut [Report]) {
        reports.iter_mut().for_each(|report| redact_keys(report, self.redactor.with(&[])));
    }

    /// Content is in a batch only the first time that it is seen, so none of it may be lost.
    pub(crate) fn record(&mut self, report: Report, batch: &mut Batch) {
        let report = report.within_time_range();
        let mut report = sampling::sample(report, self.settings.share_of_thoughts());
        let policy = self.policy(&report.labels);
        let (key, redaction) = (&self.key, self.redactor.with(&[]));
        commands::redact(&mut report, redaction);
        let (cache, blobs) = (&mut self.cache, &mut batch.blobs);
        let mut pieces =
            Pieces { policy, key, redaction, cache, examiner: &mut self.examiner, blobs };
        let observed_at = report.at();
        let mut details = report.details;
        if matches!(report.subject, Subject::Call(_)) {
            details = details.into_attributes();
        }
        let event = match report.subject {
            Subject::Call(call) => {
                let recorder = ReportedCallRecorder {
                    pieces: &mut pieces,
                    labels: &report.labels,
                    parallel: &mut self.parallel,
                    conversations: &mut self.conversations,
                    transcripts: &mut self.transcripts,
                };
                Event::ModelCall(Box::new(recorder.record(&report.key, *call)))
            }
            Subject::Activity(reported) => Event::Activity(Box::new(pieces.activity(*reported))),
            Subject::Request(request) => Event::UnknownRequest(request),
            Subject::Note(_, note) => {
                Event::Note(Note { title: kept_title(note.title, policy, redaction), ..note })
            }
            Subject::Exit(_, exit) => Event::RunEnded(exit),
        };
        let mut observation = Observation {
            project: self.project.clone(),
            revision: report.revision,
            channel: report.channel,
            names: report.names,
            labels: report.labels,
            placement: report.placement,
            details: pieces.details(details),
            tuning: pieces.examiner.tuning.clone(),
            ..Observation::new(report.source, report.key, observed_at, event)
        };
        if observation.is_afterwards() {
            // The detectors stay as the session's own recorder has set them.
            observation.tuning = None;
        }
        if let Some(task) = &mut observation.placement.task {
            task.title = kept_title(task.title.take(), policy, redaction);
        }
        redact_event(&mut observation.event, redaction);
        redact_placement(&mut observation.placement, redaction);
        self.stamp.apply_to(&mut observation, redaction);
        batch.observations.push(observation);
    }

    /// The calls that these reports continue, and that are neither among them nor remembered.
    pub(crate) fn forgotten_calls<'r>(&mut self, reports: &'r [Report]) -> Vec<&'r ObservationKey> {
        let mut coming = HashSet::new();
        let mut forgotten = Vec::new();
        for report in reports {
            if let Some(Input::Continued { after, .. }) = report.call().map(|call| &call.input) {
                let earlier = after.as_ref().filter(|key| !coming.contains(key));
                forgotten.extend(earlier.filter(|key| self.conversations.get(*key).is_none()));
                coming.insert(&report.key);
            }
        }
        forgotten
    }

    /// Lets later calls continue one that an earlier process has stored.
    pub(crate) fn recall(&mut self, stored: Observation, batch: &mut Batch) {
        let Event::ModelCall(call) = stored.event else { return };
        let Some(mut conversation) = call.context else { return };
        let (policy, redaction) = (self.policy(&stored.labels), self.redactor.with(&[]));
        let (key, cache, blobs) = (&self.key, &mut self.cache, &mut batch.blobs);
        let mut pieces =
            Pieces { policy, key, redaction, cache, examiner: &mut self.examiner, blobs };
        call.reply.into_iter().for_each(|reply| pieces.push(&mut conversation.messages, reply));
        self.conversations.insert(stored.key, conversation);
    }

    /// See [`Lookout::news`](crate::retention::Lookout::news).
    pub(crate) fn start_afresh(&mut self, room: PayloadPolicy) {
        self.room = room;
        self.cache = PieceCache::default();
        self.conversations.clear();
        self.transcripts = Transcripts::default();
    }

    fn policy(&self, labels: &Labels) -> PayloadPolicy {
        let names = [labels, &self.stamp.labels].map(|it| [&it.agent, &it.guessed_agent]);
        self.settings
            .policy(&Vec::from_iter(names.into_iter().flatten().filter_map(Option::as_deref)))
            .stricter(self.room)
    }
}

impl Stamp {
    fn apply_to(&self, observation: &mut Observation, redaction: Redaction<'_>) {
        let Observation { names, labels, .. } = observation;
        names.retain(|name| !name.id.as_str().trim().is_empty());
        names.iter_mut().for_each(|name| redact_session(&mut name.id, redaction));
        names.retain(|name| !self.shunned.contains(&name.id));
        match &self.run {
            // The start of the run has given its labels to the session.
            Some(run) => names.push(run.clone()),
            None => labels.update(&self.labels),
        }
        redact_reported_labels(labels, redaction);
    }
}

fn kept_title(
    text: Option<String>,
    policy: PayloadPolicy,
    redaction: Redaction<'_>,
) -> Option<String> {
    text.filter(|_| policy.messages == Keep::Full).map(|text| title(&redaction.text(&text)))
}
