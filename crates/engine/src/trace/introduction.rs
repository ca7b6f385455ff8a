//! Which session a traced agent is, and what was recorded of it before.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use wakeline_ebpf::sighting::{Agent, ProcessId};
use wakeline_model::{Labels, SessionId};

use super::users::Account;
use crate::record::Introduction;
use crate::recording::Recording;
use crate::run::workspace_labels;
use crate::{Home, Intake, holder};

const CLAIMS: &str = "traced";

pub(super) struct Host {
    intake: Intake,
    run: Option<SessionId>,
    labels: Labels,
    /// This boot and this PID namespace, in which a [`ProcessId`] is unique.
    era: String,
}

/// Keeps a second tracer from recording the same agent into the same store.
pub(super) struct Claim(Option<(PathBuf, File)>);

impl Host {
    pub(super) fn new(recording: &Recording, is_run: bool) -> Self {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
        Self {
            intake: recording.intake.clone(),
            run: is_run.then(|| recording.id.clone()),
            labels: recording.labels.clone(),
            era: format!("{boot} {}", namespace.display()),
        }
    }

    pub(super) fn home(&self) -> &Home {
        self.intake.home()
    }

    /// `None` if a tracer has the agent, or a tree that it is in. A home that cannot be written is
    /// no reason to refuse.
    pub(super) fn claim(&self, agent: &Agent) -> Option<Claim> {
        let Ok(folder) = self.home().folder(CLAIMS) else { return Some(Claim(None)) };
        let path = |process| folder.join(self.name(process).as_str());
        let is_held = |path| File::open(path).is_ok_and(|file| file.try_lock_shared().is_err());
        let is_within = agent.ancestors.iter().copied().map(path).any(is_held);
        match (!is_within).then(|| File::create(path(agent.root)))? {
            Ok(file) => file.try_lock().ok().map(|()| Claim(Some((path(agent.root), file)))),
            Err(_) => Some(Claim(None)),
        }
    }

    pub(super) fn introduce(&self, agent: &Agent) -> Introduction {
        let run_above =
            || agent.ancestors.iter().find_map(|it| holder::held_by(self.home(), it.pid));
        let session = self.run.clone().or_else(run_above).unwrap_or_else(|| self.name(agent.root));
        let earlier = agent.joined_at.and_then(|_| self.intake.session(&session).ok()?);
        let vitals = earlier.as_ref().and_then(|session| session.vitals.clone());
        let seen_at = earlier.map(|it| it.last_seen_at).max(vitals.as_ref().map(|it| it.at));
        let gap = agent.joined_at.map(|to| (seen_at.unwrap_or(agent.started_at), to));
        Introduction { session, labels: self.labels_of(agent), gap, vitals }
    }

    fn labels_of(&self, agent: &Agent) -> Labels {
        let place = agent.place.clone();
        // A container's folder is not the one of that name here.
        let own_folder = agent.folder.as_deref().filter(|_| place.container.is_none());
        let mut labels = Labels {
            agent: agent.name.clone(),
            guessed_agent: Some(agent.program.clone()),
            user: Some(Account::of_uid(agent.uid).name),
            host: whoami::hostname().ok(),
            folder: agent.folder.clone(),
            branch: own_folder.and_then(|folder| workspace_labels(Path::new(folder)).branch),
            unit: place.unit,
            container: place.container,
            pod: place.pod,
            pid: Some(agent.root.pid),
            ..Labels::default()
        };
        labels.update(&self.labels);
        labels
    }

    /// Every tracer gives it the same name, so that one carries on another's session.
    fn name(&self, ProcessId { pid, start_ticks }: ProcessId) -> SessionId {
        SessionId::generated(&format!("{} {pid} {start_ticks}", self.era).into())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.0 {
            let _ = fs::remove_file(path);
        }
    }
}
