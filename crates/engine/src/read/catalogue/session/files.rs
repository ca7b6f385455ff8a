//! A session's files, from its checkpoints. Their text is redacted on its way to a page.

use anyhow::Result;
use serde::Deserialize;
use utoipa::ToSchema;
use wakeline_model::{Session, SessionId};

use crate::checkpoints::{
    Aim, Checkpoints, Choices, FileDiff, History, Outdated, Place, Preview, RelPath, StepFiles,
};
use crate::read::Reader;
use crate::read::catalogue::{Catalogue, Missing};

const MOST_BYTES: usize = 1 << 20;

#[derive(Debug, Deserialize, ToSchema)]
pub struct RollbackOrder {
    /// The last step whose changes stay, by its id or number. With none, all are undone.
    pub step: Option<String>,
    /// Take back the last rollback in the session's folder instead.
    #[serde(default)]
    pub undo: bool,
    #[serde(flatten)]
    pub choices: Choices,
    /// The fingerprint of a preview. Without it, nothing is changed.
    pub confirm: Option<String>,
}

/// A rollback cannot be made as things stand.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Refused(anyhow::Error);

impl Catalogue {
    pub fn step_files(&self, session: &SessionId, step: &str) -> Result<StepFiles> {
        let (reader, checkpoints) = (self.readers.lend()?, self.checkpoints()?);
        let history = checkpoints.history_if_any(&reader, reader.listing(session)?.session)?;
        let Some(history) = history else { return Ok(StepFiles::default()) };
        let changed = checkpoints.changed_by(&reader, &history, step)?;
        StepFiles::new(&history, step, changed.files().len(), changed.files().map(Ok))
    }

    pub fn step_diff(&self, session: &SessionId, step: &str, path: &RelPath) -> Result<FileDiff> {
        let (reader, checkpoints) = (self.readers.lend()?, self.checkpoints()?);
        let history = history(&checkpoints, &reader, session)?;
        let diff = checkpoints.changed_by(&reader, &history, step)?.diff(path)?;
        let mut diff = diff.ok_or_else(|| Missing(format!("this step did not change {path}")))?;
        diff.is_cut = self.make_showable(&mut diff.text)?;
        Ok(diff)
    }

    pub fn place(&self, session: &SessionId, step: &str, path: Option<&RelPath>) -> Result<Place> {
        let (reader, checkpoints) = (self.readers.lend()?, self.checkpoints()?);
        let place =
            checkpoints.look(history(&checkpoints, &reader, session)?.after_step(step)?, path)?;
        let mut place = place.ok_or_else(|| Missing("nothing was at this path then".to_owned()))?;
        if let Some(text) = &mut place.text {
            place.is_cut = self.make_showable(text)?;
        }
        Ok(place)
    }

    pub fn roll_back(&self, session: &SessionId, order: RollbackOrder) -> Result<Preview> {
        let Self { readers, .. } = self;
        let (reader, checkpoints) =
            (Reader::open(&readers.home, &readers.settings)?, self.checkpoints()?);
        let history = history(&checkpoints, &reader, session)?;
        let aim = match order.undo {
            true => Aim::Undo(history.folder().to_owned()),
            false => Aim::Session { session: reader.listing(session)?.session, step: order.step },
        };
        let outcome = checkpoints.rollback(&reader, aim, order.choices).and_then(|rollback| {
            order.confirm.map_or_else(|| rollback.preview(), |it| rollback.apply_by_hand(&it))
        });
        outcome.map_err(|error| {
            if error.is::<Missing>() || error.is::<Outdated>() {
                error
            } else {
                Refused(error).into()
            }
        })
    }

    pub(super) fn has_checkpoints(&self, reader: &Reader, session: &Session) -> bool {
        // Only a run has a process, and the search for its name is not worth it for the others.
        let has_any = || self.checkpoints()?.has_any(reader, &session.id);
        session.labels.pid.is_some() && has_any().unwrap_or(false)
    }

    pub(super) fn checkpoints(&self) -> Result<Checkpoints> {
        Checkpoints::open(&self.readers.home, &self.readers.settings)
    }

    /// Returns whether it had to be cut.
    fn make_showable(&self, text: &mut String) -> Result<bool> {
        *text = crate::redact(&self.readers.home, &self.readers.settings, text)?;
        let is_cut = text.len() > MOST_BYTES;
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        Ok(is_cut)
    }
}

fn history(checkpoints: &Checkpoints, reader: &Reader, session: &SessionId) -> Result<History> {
    let history = checkpoints.history_if_any(reader, reader.listing(session)?.session)?;
    Ok(history.ok_or_else(|| Missing(format!("session `{session}` has no checkpoints")))?)
}
