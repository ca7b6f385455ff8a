//! A session, as it is printed.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_model::{
    DatedAnnotation, Labels, Session, SessionId, SessionStatus, StepId, Tags, Totals, Vitals,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct SessionView {
    pub id: SessionId,
    pub agent: Option<String>,
    pub agent_id: Option<String>,
    pub title: Option<String>,
    pub status: SessionStatus,
    pub exit_code: Option<i32>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub last_seen_at: Timestamp,
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub user: Option<String>,
    pub host: Option<String>,
    pub pid: Option<u32>,
    #[serde(flatten)]
    pub place: Whereabouts,
    /// The latest sample of a traced agent.
    pub vitals: Option<VitalsView>,
    pub forked_from: Option<SessionId>,
    /// The session that this is a replay of.
    pub replay_of: Option<SessionId>,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub tags: Tags,
    pub pinned: bool,
    /// The earliest first.
    pub notes: Vec<NoteView>,
    pub scripted: bool,
    pub tool_calls: u64,
    pub dropped_calls: u64,
    /// Set if retention has deleted its content up to this time.
    pub pruned_until: Option<Timestamp>,
    /// The `thought` events that sampling left out.
    pub skipped_thoughts: u64,
    #[serde(flatten)]
    pub totals: Totals,
}

/// What a person has written of a session.
#[derive(Debug, Serialize, ToSchema)]
pub struct NoteView {
    pub id: StepId,
    pub at: Timestamp,
    pub text: String,
    pub author: Option<String>,
}

/// Where on its machine an agent runs.
#[derive(Debug, Serialize, ToSchema)]
pub struct Whereabouts {
    /// Of systemd.
    pub unit: Option<String>,
    pub container: Option<String>,
    pub pod: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct VitalsView {
    #[serde(flatten)]
    pub vitals: Vitals,
    /// Whether the agent still runs, and is still traced. A quiet one may, whatever its status.
    pub alive: bool,
}

impl SessionView {
    pub(in crate::read) fn new(
        session: Session,
        totals: Totals,
        tool_calls: u64,
        now: Timestamp,
    ) -> Self {
        Self {
            agent: session.labels.agent_name().map(str::to_owned),
            status: session.status(now),
            ended_at: session.ended_at(now),
            place: Whereabouts::of(&session.labels),
            vitals: VitalsView::of(&session, now),
            id: session.id,
            agent_id: session.labels.agent_id,
            pid: session.labels.pid,
            forked_from: session.forked_from,
            replay_of: session.labels.replay_of,
            title: session.title,
            exit_code: session.exit_code,
            started_at: session.started_at,
            last_seen_at: session.last_seen_at,
            folder: session.labels.folder,
            branch: session.labels.branch,
            user: session.labels.user,
            host: session.labels.host,
            tags: session.labels.tags,
            pinned: session.pinned,
            notes: session.annotations.into_iter().filter_map(NoteView::of).collect(),
            scripted: session.labels.scripted,
            tool_calls,
            dropped_calls: session.dropped_calls,
            pruned_until: session.pruned_until,
            skipped_thoughts: session.skipped_thoughts,
            totals,
        }
    }
}

impl NoteView {
    fn of(DatedAnnotation { id, at, annotation }: DatedAnnotation) -> Option<Self> {
        Some(Self { id, at, text: annotation.note?, author: annotation.author })
    }
}

impl Whereabouts {
    pub(in crate::read) fn of(labels: &Labels) -> Self {
        let Labels { unit, container, pod, .. } = labels;
        Self { unit: unit.clone(), container: container.clone(), pod: pod.clone() }
    }
}

impl VitalsView {
    pub(in crate::read) fn of(session: &Session, now: Timestamp) -> Option<Self> {
        let vitals = session.vitals.clone()?;
        let alive = vitals.processes > 0
            && now.duration_since(vitals.at) < Session::IDLE_AFTER
            && session.verdict.is_none_or(|verdict| verdict == SessionStatus::Running);
        Some(Self { vitals, alive })
    }
}
