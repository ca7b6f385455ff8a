//! The run that this process was started under.

use std::path::{Path, PathBuf};

use wakeline_model::SessionId;

use super::{Terms, signpost};
use crate::Home;

pub struct EnclosingRun {
    pub(crate) folder: PathBuf,
    pub(super) terms: Terms,
}

impl EnclosingRun {
    /// By the environment, or else among the parent processes.
    pub fn find() -> Option<Self> {
        let named = std::env::var_os("WAKELINE_RUN").filter(|folder| !folder.is_empty());
        let folder = named.map(Into::into).or_else(signpost::nearest_run)?;
        let terms = Terms::read(&folder).ok()?;
        (!asks_for_other_home(terms.home().path())).then_some(Self { folder, terms })
    }

    pub fn id(&self) -> &SessionId {
        &self.terms.run
    }

    pub fn home(&self) -> Home {
        self.terms.home()
    }
}

/// As a project's own tests do, when an agent runs them.
fn asks_for_other_home(of_run: &Path) -> bool {
    std::env::var_os("WAKELINE_HOME").is_some_and(|own| {
        let own = Path::new(&own);
        own.is_absolute() && own.canonicalize().ok() != of_run.canonicalize().ok()
    })
}
