//! What tracing adds to a session's view. Its JSON is a public interface: only ever add to it.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_model::{Labels, Session, SessionStatus, Vitals};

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

impl Whereabouts {
    pub(super) fn of(labels: &Labels) -> Self {
        let Labels { unit, container, pod, .. } = labels;
        Self { unit: unit.clone(), container: container.clone(), pod: pod.clone() }
    }
}

impl VitalsView {
    pub(super) fn of(session: &Session, now: Timestamp) -> Option<Self> {
        let vitals = session.vitals.clone()?;
        let alive = vitals.processes > 0
            && now.duration_since(vitals.at) < Session::IDLE_AFTER
            && session.verdict.is_none_or(|verdict| verdict == SessionStatus::Running);
        Some(Self { vitals, alive })
    }
}
