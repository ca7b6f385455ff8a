//! What a run leaves in its folder, so that a child that outlives it can record as it would have.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use wakeline_model::{Labels, NameOrigin, Project, SessionId, SessionName};

use crate::Home;
use crate::config::{Layer, Retrying, Settings};
use crate::record::{Owner, Stamp};

const TERMS: &str = "terms.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(super) run: SessionId,
    home: PathBuf,
    #[serde(default)]
    project: Project,
    /// With its password.
    #[serde(default)]
    store: Option<String>,
    /// The agent's names choose the payload policy.
    labels: Labels,
    privacy: Vec<Layer>,
    #[serde(default)]
    pub(super) retrying: Retrying,
    #[serde(default)]
    shunned: Vec<SessionId>,
}

impl Terms {
    pub(crate) fn new(owner: &Owner, home: &Home, settings: &Settings) -> Self {
        let Owner { id: run, labels, shunned, .. } = owner.clone();
        let (agent, guessed_agent) = (labels.agent, labels.guessed_agent);
        let labels = Labels { agent, guessed_agent, ..Labels::default() };
        let (privacy, retrying) = (settings.privacy(), settings.retrying());
        let store = home.store_address().map(|address| address.reveal().to_owned());
        let (home, project) = (home.path().to_owned(), home.project().clone());
        Self { run, home, project, store, labels, privacy, retrying, shunned }
    }

    pub(super) fn read(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(TERMS))?)?)
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(TERMS), serde_json::to_vec(self)?)
    }

    pub(super) fn home(&self) -> Home {
        let store = self.store.as_deref().and_then(|address| address.parse().ok());
        Home::at(&self.home).with_store(store).in_project(self.project.clone())
    }

    pub(super) fn settings(&self) -> Settings {
        Settings::of_layers(self.privacy.clone())
    }

    pub(super) fn stamp(&self) -> Stamp {
        let run = SessionName { origin: NameOrigin::Run, id: self.run.clone() };
        Stamp { run: Some(run), labels: self.labels.clone(), shunned: self.shunned.clone() }
    }
}
