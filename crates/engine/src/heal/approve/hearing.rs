//! Puts a reply's doubtful calls to a person, and records the wait. A reply passes whole or not at
//! all, so they are one question.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Map;
use wakeline_heal::Length;
use wakeline_heal::approve::{Doubt, Ruling};
use wakeline_model::{ActivitySummary, Decision, Details, Phase, Report, StepKind, StepStatus};

use super::lobby::Pending;
use crate::heal::control::{Approval, Notice};
use crate::heal::{Healer, Subject};
use crate::home::random;

struct Hearing {
    healer: Arc<Healer>,
    subject: Arc<Subject>,
    approval: Approval,
    doubts: Vec<Doubt>,
}

impl Healer {
    /// It goes on whether or not the agent waits.
    pub(super) fn hear(
        self: &Arc<Self>,
        subject: &Arc<Subject>,
        doubts: &[Doubt],
        timeout: Length,
    ) -> Pending {
        let (asked_at, timeout) = (Timestamp::now(), Duration::from(timeout));
        let approval = Approval {
            id: hex::encode(random::<4>()),
            session_id: self.name_of(subject),
            agent: subject.labels.agent_name().map(str::to_owned),
            tool: tools(doubts),
            command: Vec::from_iter(doubts.iter().map(|it| it.command.as_str())).join("\n\n"),
            rule: distinct(doubts.iter().map(|it| it.rule.as_str())),
            asked_at,
            expires_at: asked_at + timeout,
        };
        let (healer, subject, doubts) = (Arc::clone(self), Arc::clone(subject), doubts.to_vec());
        let hearing = Hearing { healer, subject, approval, doubts };
        let pending = Pending::default();
        let ruled = Arc::clone(&pending);
        tokio::spawn(async move { ruled.set((hearing.hold(timeout).await, Instant::now())) });
        pending
    }
}

impl Hearing {
    async fn hold(&self, timeout: Duration) -> Ruling {
        let deadline = tokio::time::sleep(timeout);
        let (approval, ()) = tokio::join!(self.redacted(), self.record(None));
        let answer = self.healer.desk.put(approval.clone());
        self.healer.announce(Notice::Waiting(approval));
        let ruling = tokio::select! {
            biased;
            () = self.subject.stopped() => Ruling::Withdrawn,
            Ok(ruling) = answer => ruling,
            () = deadline => Ruling::TimedOut,
        };
        self.record(Some(&ruling)).await;
        ruling
    }

    /// It is shown in logs, and to whoever may read the store.
    async fn redacted(&self) -> Approval {
        let mut approval = self.approval.clone();
        if let Ok(redactor) = self.healer.redactor().await {
            redactor.with(&[]).in_place(&mut approval.command);
        }
        approval
    }

    async fn record(&self, ruling: Option<&Ruling>) {
        for (position, doubt) in self.doubts.iter().enumerate() {
            let key = format!("approval-{}-{}-{position}", self.healer.holder, self.approval.id);
            let report =
                self.subject.report(self.summary(doubt, ruling), self.details(doubt, ruling));
            let revision = ruling.is_some().into();
            self.healer.record(Report { key: key.into(), revision, ..report }).await;
        }
    }

    fn summary(&self, doubt: &Doubt, ruling: Option<&Ruling>) -> ActivitySummary {
        let (name, asked_at) = (Some(doubt.tool.clone()), self.approval.asked_at);
        let mut summary =
            ActivitySummary::new(StepKind::Approval, name, asked_at, Timestamp::now());
        summary.call_id.clone_from(&doubt.call_id);
        match ruling {
            None => summary.phase = Phase::Begin,
            Some(Ruling::Withdrawn) => summary.status = StepStatus::Cancelled,
            Some(Ruling::Approved { .. }) => summary.decision = Some(Decision::Approved),
            Some(_) => summary.decision = Some(Decision::Denied),
        }
        summary
    }

    fn details(&self, doubt: &Doubt, ruling: Option<&Ruling>) -> Details {
        let facts = [("approval_id", &self.approval.id), ("rule", &doubt.rule)];
        Details {
            input: doubt.command.as_str().into(),
            output: ruling.map(Ruling::sentence).into(),
            attributes: Map::from_iter(facts.map(|(name, it)| (name.into(), it.as_str().into()))),
        }
    }
}

pub(super) fn tools(doubts: &[Doubt]) -> String {
    distinct(doubts.iter().map(|it| it.tool.as_str()))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(hashlink::LinkedHashSet::<_>::from_iter(names)).join(", ")
}
