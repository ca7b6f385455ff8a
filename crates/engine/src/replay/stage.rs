//! What all who serve a replay share: how texts compare, and whether the replay goes on.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wakeline_analyze::likeness::Likeness;
use wakeline_model::Api;
use wakeline_model::redact::Redactor;
use wakeline_proxy::Response;

use super::renames::Renames;
use super::responses::refuse;
use super::{Divergence, Fork};
use crate::heal::{Course, Healer, Subject};

pub(super) struct Stage {
    pub(super) likeness: Likeness,
    /// The recording is redacted, so what is compared with it must be.
    pub(super) redactor: Redactor,
    pub(super) renames: Mutex<Renames>,
    pub(super) fork: Option<Fork>,
    pub(super) healer: Arc<Healer>,
    pub(super) subject: Arc<Subject>,
    pub(super) is_live: AtomicBool,
    /// The tool calls of the MCP servers that have been stood in for. They will not really run.
    pub(super) served_steps: Mutex<HashSet<usize>>,
    pub(super) divergence: OnceLock<Divergence>,
}

impl Stage {
    /// Whether a fork has left its recording, so that nothing is a divergence any more.
    pub(super) fn is_live(&self) -> bool {
        self.is_live.load(Ordering::Relaxed)
    }

    pub(super) fn is_live_at(&self, step: usize) -> bool {
        self.fork.as_ref().is_some_and(|fork| step >= fork.step)
    }

    pub(super) fn go_live(&self) {
        self.is_live.store(true, Ordering::Relaxed);
    }

    /// Stops the run. Returns the first divergence, which is the one that is reported.
    pub(super) async fn diverge(&self, divergence: Divergence) -> &Divergence {
        let first = self.divergence.get_or_init(|| divergence);
        self.healer.steer(&self.subject, Course::Stopped(first.sentence.clone())).await;
        first
    }

    /// The same, with an answer for the call that is waiting.
    pub(super) async fn stop(&self, api: Api, divergence: Divergence) -> Response {
        refuse(api, &self.diverge(divergence).await.sentence)
    }
}
