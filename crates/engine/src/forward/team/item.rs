//! What goes to a server: one JSON item to a line, content before the observations that refer to it.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_model::{
    BlobKind, Digest, DigestKey, Document, Keep, Observation, ObservationKey, Project, SessionName,
};
use wakeline_store::{Blob, Remains};

/// Its digests are the sender's own. Other versions read it, so only ever add to it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Item {
    Observation(Box<Observation>),
    Document {
        digest: Digest,
        body: Document,
    },
    Branch {
        digest: Digest,
        children: Vec<Digest>,
    },
    Media {
        digest: Digest,
        base64: String,
    },
    /// Ends a request that stops short of an observation, as erased content must stay out too.
    Upcoming(Owner),
}

/// What a tombstone knows an observation by.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Owner {
    key: ObservationKey,
    names: Vec<SessionName>,
    user: Option<String>,
    observed_at: Timestamp,
}

impl Owner {
    pub(super) fn of(observation: &Observation) -> Self {
        let Observation { key, names, labels, observed_at, .. } = observation;
        Self {
            key: key.clone(),
            names: names.clone(),
            user: labels.user.clone(),
            observed_at: *observed_at,
        }
    }

    pub(super) fn remains(&self, project: &Project) -> Remains {
        Remains::new(project, &self.key, &self.names, self.user.as_deref(), self.observed_at)
    }
}

impl Item {
    pub(super) fn of(blob: &Blob) -> Result<Self> {
        let (digest, bytes) = (blob.digest, blob.bytes()?);
        Ok(match blob.kind {
            BlobKind::Document => {
                let body = serde_json::from_slice(&bytes).context("a stored message is damaged")?;
                Self::Document { digest, body }
            }
            BlobKind::Branch => Self::Branch { digest, children: blob.kind.references(&bytes) },
            BlobKind::Media => Self::Media { digest, base64: BASE64_STANDARD.encode(bytes) },
        })
    }

    /// Of content, `metadata` leaves only the shape of a history, and figures.
    pub(super) fn allowed_by(self, keep: Keep) -> Option<Self> {
        match self {
            _ if keep == Keep::Full => Some(self),
            Self::Observation(mut observation) => {
                observation.withhold_text();
                observation.details = observation.details.map(of_figures);
                Some(Self::Observation(observation))
            }
            Self::Document { digest, body: Document::Details(details) } => Some(Self::Document {
                digest: of_figures(digest),
                body: Document::Details(details.without_text()),
            }),
            Self::Branch { .. } | Self::Upcoming(_) => Some(self),
            Self::Document { .. } | Self::Media { .. } => None,
        }
    }

    pub(super) fn line(&self) -> Result<Vec<u8>> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        Ok(line)
    }
}

/// Under the digest of the whole, they would keep the whole out if it were sent later.
fn of_figures(details: Digest) -> Digest {
    DigestKey::new(b"figures", &Project::default()).digest([details.0])
}
