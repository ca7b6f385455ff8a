//! Who had which agent call which model, tool or process, and what people did themselves.

mod deeds;
mod kind;

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use wakeline_model::{
    Detail, ProcessView, Session, SessionId, Source, Step, StepId, StepStatus, Totals, Usage,
};

pub use self::kind::AuditKind;
use super::{Reader, SessionFilter, Whereabouts};

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub user: Option<String>,
    pub host: Option<String>,
    pub agent: Option<String>,
    pub agent_id: Option<String>,
    /// The step's own process, or else the agent's.
    pub pid: Option<u32>,
    pub folder: Option<String>,
    #[serde(flatten)]
    pub place: Whereabouts,
    /// Only a deed can lack one, and no deed has a step.
    pub session_id: Option<SessionId>,
    pub step_id: Option<StepId>,
    pub step_number: Option<usize>,
    /// A kind of step, or `deed` for what a person did.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: AuditKind,
    pub name: String,
    pub status: StepStatus,
    pub duration_ms: Option<i64>,
    /// A tool's arguments, the title of a model call's task, what any other step says, or what a
    /// deed was done to.
    pub input: Value,
    /// Of a step that the kernel saw.
    pub process: Option<ProcessView>,
    pub usage: Usage,
    pub cost_usd: Option<f64>,
    pub sources: Vec<Source>,
    #[serde(skip)]
    pub totals: Totals,
}

struct Found<'a> {
    session: &'a Session,
    steps: Arc<[Step]>,
    number: usize,
}

/// A step's content is read only once it is known to be on the page.
enum Row<'a> {
    Step(Found<'a>),
    Deed(Box<AuditEntry>),
}

impl Found<'_> {
    fn step(&self) -> &Step {
        &self.steps[self.number - 1]
    }
}

impl Reader {
    /// The latest first. The filter's period, model, process and limit apply to the entries.
    pub fn audit(&self, filter: SessionFilter, kinds: &[AuditKind]) -> Result<Vec<AuditEntry>> {
        let step_kinds = kinds.iter().filter_map(AuditKind::of_step).collect();
        let mut sessions =
            self.matching(SessionFilter { limit: None, step_kinds, ..filter.clone() })?;
        sessions.sort_by_key(|session| Reverse(session.last_seen_at));
        let with_steps =
            sessions.iter().map(|session| (session, || Ok(self.steps(&session.id)?.into())));
        self.audit_among(with_steps, &filter, kinds, 0)
    }

    /// `sessions` have the one that was seen last first, each with a way to get its steps. The
    /// `skipped` entries count towards the limit.
    pub(super) fn audit_among<'a>(
        &self,
        sessions: impl Iterator<Item = (&'a Session, impl FnOnce() -> Result<Arc<[Step]>>)>,
        filter: &SessionFilter,
        kinds: &[AuditKind],
        skipped: usize,
    ) -> Result<Vec<AuditEntry>> {
        let step_kinds = kinds.iter().filter_map(AuditKind::of_step).collect();
        let steps = self.latest_steps(sessions, &SessionFilter { step_kinds, ..filter.clone() })?;
        let deeds = kinds.contains(&AuditKind::Deed).then(|| self.audited_deeds(filter));
        let deeds =
            deeds.transpose()?.into_iter().flatten().map(|it| (it.at, Row::Deed(it.into())));
        let steps = steps.into_iter().map(|found| (found.step().started_at, Row::Step(found)));
        let mut rows = Vec::from_iter(deeds.chain(steps));
        rows.sort_by_key(|(at, _)| Reverse(*at));
        let page = rows.into_iter().take(filter.limit.unwrap_or(usize::MAX)).skip(skipped);
        page.map(|(_, row)| match row {
            Row::Step(found) => self.entry(&found),
            Row::Deed(entry) => Ok(*entry),
        })
        .collect()
    }

    /// As many as the limit, or more.
    fn latest_steps<'a>(
        &self,
        sessions: impl Iterator<Item = (&'a Session, impl FnOnce() -> Result<Arc<[Step]>>)>,
        filter: &SessionFilter,
    ) -> Result<Vec<Found<'a>>> {
        let limit = filter.limit.unwrap_or(usize::MAX);
        let latest_first = |found: &Found<'_>| Reverse((found.step().started_at, found.number));
        let mut found: Vec<Found<'_>> = Vec::new();
        for (session, steps) in sessions.take_while(|_| !filter.step_kinds.is_empty()) {
            if found.len() >= limit {
                found.sort_by_key(latest_first);
                found.truncate(limit);
                // No step of this session, or of those after it, is late enough.
                if found.last().is_some_and(|last| last.step().started_at > session.last_seen_at) {
                    break;
                }
            }
            found.extend(self.audited_steps(session, &steps()?, filter)?);
        }
        found.sort_by_key(latest_first);
        Ok(found)
    }

    fn audited_steps<'a>(
        &self,
        session: &'a Session,
        steps: &Arc<[Step]>,
        filter: &SessionFilter,
    ) -> Result<Vec<Found<'a>>> {
        let mut calls_of_model = Vec::new();
        if filter.model.is_some() {
            let of_session = SessionFilter {
                session: Some(session.id.clone()),
                now: self.now,
                ..self.scoped(filter)
            };
            self.store
                .visit_calls(&of_session, &mut |_, call| calls_of_model.push(call.id.clone()))?;
            calls_of_model.sort();
        }
        let is_wanted = |step: &Step| {
            filter.step_kinds.contains(&step.kind())
                && filter.period.contains(step.started_at)
                && (filter.pid.is_none()
                    || [step.remarks.pid, session.labels.pid].contains(&filter.pid))
                && (filter.model.is_none() || calls_of_model.binary_search(&step.id).is_ok())
        };
        let wanted = steps.iter().zip(1..).filter(|(step, _)| is_wanted(step));
        Ok(wanted.map(|(_, number)| Found { session, steps: Arc::clone(steps), number }).collect())
    }

    fn entry(&self, found: &Found<'_>) -> Result<AuditEntry> {
        let (session, step) = (found.session, found.step());
        let (labels, totals) = (&session.labels, self.totals(step));
        Ok(AuditEntry {
            at: step.started_at,
            user: labels.user.clone(),
            host: labels.host.clone(),
            agent: labels.agent_name().map(str::to_owned),
            agent_id: labels.agent_id.clone(),
            pid: step.remarks.pid.or(labels.pid),
            folder: labels.folder.clone(),
            place: Whereabouts::of(labels),
            session_id: Some(session.id.clone()),
            step_number: Some(found.number),
            kind: AuditKind::Step(step.kind()),
            status: step.status,
            duration_ms: step.duration().map(|duration| duration.as_millis() as i64),
            input: self.input_of(step)?,
            process: step.process().map(Into::into),
            usage: totals.usage,
            cost_usd: totals.cost_usd,
            totals,
            step_id: Some(step.id.clone()),
            name: step.name.clone(),
            sources: step.sources.clone(),
        })
    }

    fn input_of(&self, step: &Step) -> Result<Value> {
        let contents = self.contents();
        Ok(match &step.detail {
            Detail::Model { .. } => step.task.as_ref().and_then(|task| task.title.clone()).into(),
            Detail::Tool(tool) => contents.arguments(tool)?,
            Detail::Approval { decision, .. } => decision.map(|it| it.to_string()).into(),
            _ => {
                let details = contents.details(&step.remarks.details)?;
                if details.input.is_null() { details.output } else { details.input }
            }
        })
    }
}
