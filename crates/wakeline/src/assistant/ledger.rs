//! The ledger as it stands when a question comes.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use wakeline_engine::Home;
use wakeline_engine::checkpoints::Checkpoints;
use wakeline_engine::config::Settings;
use wakeline_engine::read::Reader;
use wakeline_engine::read::catalogue::Catalogue;
use wakeline_model::{Session, SessionId};

/// Where an assistant asks from.
#[derive(Clone)]
pub(crate) struct Asker {
    pub(crate) home: Home,
    pub(crate) workspace: PathBuf,
    /// The run that records the assistant itself.
    pub(crate) run: Option<SessionId>,
}

pub(super) struct Ledger {
    pub(super) reader: Reader,
    pub(super) catalogue: Catalogue,
    pub(super) current: Option<Session>,
    settings: Settings,
    asker: Asker,
}

#[derive(clap::Args)]
pub(super) struct SessionArg {
    /// An id or the start of one; `current`, your own session; or `last`, the latest other one
    #[arg(long, default_value = "last")]
    pub(super) session: String,
}

impl Ledger {
    pub(super) fn open(asker: Asker) -> Result<Self> {
        let Asker { home, workspace, run } = &asker;
        let settings = Settings::load(home, workspace)?;
        let reader = Reader::open(home, &settings)?;
        let current = run.as_ref().and_then(|run| reader.resolve(run.as_str(), workspace).ok());
        let catalogue = Catalogue::new(home.clone(), settings.clone());
        Ok(Self { reader, catalogue, settings, asker, current })
    }

    pub(super) fn checkpoints(&self) -> Result<Checkpoints> {
        Checkpoints::open(&self.asker.home, &self.settings)
    }

    pub(super) fn session(&self, reference: &str) -> Result<Session> {
        let (workspace, current) = (&self.asker.workspace, self.current.as_ref());
        match reference {
            "current" => current.cloned().context(
                "there is no `current` session, as `wakeline run` did not start you; \
                 give `last`, or an id from list_sessions",
            ),
            "last" => self.reader.last_but(current.map(|it| &it.id), workspace),
            _ => self.reader.resolve(reference, workspace),
        }
    }

    /// For a filter that may be limited to one session.
    pub(super) fn session_id(&self, reference: Option<&str>) -> Result<Option<SessionId>> {
        reference.map(|reference| Ok(self.session(reference)?.id)).transpose()
    }
}
