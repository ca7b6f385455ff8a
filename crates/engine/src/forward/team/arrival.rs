//! The server's side. It trusts no sender with a project, a digest or a command.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use wakeline_decode::check_values;
use wakeline_model::{BlobKind, Digest, Event, Keep, Note, Observation, Sequence};
use wakeline_store::{Appended, Batch, Blob, Remains, Store};

use super::item::{Item, Owner};
use crate::Intake;
use crate::projects::ProjectKey;
use crate::retention::is_full;

/// About a thousand years. Times further from 1970 leave no room to reckon with them.
const FURTHEST_SECOND: i64 = 1 << 35;
/// Bounds the receipt. A sender halves a request that has more.
const MOST_REJECTIONS: usize = 100;
/// A parser quotes what it does not know.
const LONGEST_ERROR: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("over {MOST_REJECTIONS} lines cannot be read; this route is for `wakeline push`")]
pub struct NoPush;

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = PushReceipt)]
pub struct Receipt {
    /// Observations that are stored now, or were before.
    pub accepted: u64,
    pub rejected: Vec<Rejection>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = PushRejection)]
pub struct Rejection {
    pub line: usize,
    pub error: String,
}

struct Arrival<'a> {
    key: ProjectKey,
    sender: &'a str,
    keep: Keep,
    parcels: Vec<Parcel>,
    /// Until it is known whose it is.
    content: Vec<Blob>,
}

/// An observation with the content that came just before it, and so is its own.
struct Parcel {
    addressee: Addressee,
    content: Vec<Blob>,
}

enum Addressee {
    Arrived(Box<Observation>),
    /// A later request brings it.
    Upcoming(Owner),
}

impl Intake {
    /// Stores all that may be stored of a request's body, or none of it. `sender` names its token.
    pub fn take_pushed(&self, body: &[u8], sender: &str) -> Result<(Receipt, Appended)> {
        self.make_room();
        let home = self.home();
        let keep = if is_full(home) { Keep::Metadata } else { self.settings().keep_of_pushes() };
        let (parcels, content) = Default::default();
        let mut arrival = Arrival { key: home.project_key()?, sender, keep, parcels, content };
        let receipt = arrival.read(body)?;
        let mut turn = self.store_turn();
        let batch = turn.with(|store| arrival.unburied(store))?;
        Ok((receipt, turn.append(&batch)?))
    }
}

impl Arrival<'_> {
    fn read(&mut self, body: &[u8]) -> Result<Receipt> {
        let lines = body.split(|byte| *byte == b'\n').zip(1..);
        let mut rejected = Vec::new();
        for (text, line) in lines.filter(|(text, _)| !text.trim_ascii().is_empty()) {
            if let Err(error) = self.take(text) {
                ensure!(rejected.len() < MOST_REJECTIONS, NoPush);
                let error = format!("{error:#}").chars().take(LONGEST_ERROR).collect();
                rejected.push(Rejection { line, error });
            }
        }
        let has_arrived = |parcel: &&Parcel| matches!(parcel.addressee, Addressee::Arrived(_));
        let observations = self.parcels.iter().filter(has_arrived);
        Ok(Receipt { accepted: observations.count() as u64, rejected })
    }

    /// The store would ignore what was erased, but not its content.
    fn unburied(self, store: &dyn Store) -> Result<Batch> {
        let remains = |parcel: &Parcel| match &parcel.addressee {
            Addressee::Arrived(observation) => Remains::of(observation),
            Addressee::Upcoming(owner) => owner.remains(&self.key.project),
        };
        let unburied = Remains::keep_unburied(self.parcels, remains, |it| store.tombstones(it))?;
        let mut batch = Batch { blobs: self.content, ..Batch::default() };
        for Parcel { addressee, content } in unburied {
            batch.blobs.extend(content);
            if let Addressee::Arrived(observation) = addressee {
                batch.observations.push(*observation);
            }
        }
        Ok(batch)
    }

    fn take(&mut self, line: &[u8]) -> Result<()> {
        check_values(line)?;
        let item: Item = serde_json::from_slice(line)
            .context("it cannot be read, as if a newer Wakeline than the server's had made it")?;
        match item.allowed_by(self.keep) {
            Some(Item::Observation(observation)) => self.take_observation(observation)?,
            Some(Item::Document { digest, body }) => {
                self.take_content(digest, BlobKind::Document, serde_json::to_vec(&body)?);
            }
            Some(Item::Branch { digest, children }) => {
                ensure!(children.len() <= Sequence::LONGEST_RUN, "a branch has too many children");
                let bytes = children.iter().flat_map(|child| child.0).collect();
                self.take_content(digest, BlobKind::Branch, bytes);
            }
            Some(Item::Media { digest, base64 }) => {
                let bytes = BASE64_STANDARD.decode(base64).context("media must be in base64")?;
                self.take_content(digest, BlobKind::Media, bytes);
            }
            Some(Item::Upcoming(owner)) => self.close_parcel(Addressee::Upcoming(owner)),
            None => {}
        }
        Ok(())
    }

    fn take_observation(&mut self, mut observation: Box<Observation>) -> Result<()> {
        check(&observation)?;
        observation.forwarded_by = Some(self.sender.to_owned());
        // Whether this store pushes on is its own affair.
        observation.labels.push_limits.clear();
        // To pin, or to write as someone else, is not for whoever may only send.
        if let Event::Note(Note { annotation: Some(annotation), .. }) = &mut observation.event {
            (annotation.pinned, annotation.author) = (None, Some(self.sender.to_owned()));
        }
        self.key.adopt(&mut observation);
        self.close_parcel(Addressee::Arrived(observation));
        Ok(())
    }

    fn close_parcel(&mut self, addressee: Addressee) {
        self.parcels.push(Parcel { addressee, content: std::mem::take(&mut self.content) });
    }

    /// Content is stored by its digest alone, which only the sender can check. Under the project's
    /// key, it cannot stand for another project's content, nor lead to any.
    fn take_content(&mut self, digest: Digest, kind: BlobKind, bytes: Vec<u8>) {
        self.content.push(self.key.adopt_content(digest, kind, bytes));
    }
}

/// For what a recorder sees to, and the fold relies on.
fn check(observation: &Observation) -> Result<()> {
    let ended_at = match &observation.event {
        Event::ModelCall(call) => call.summary.ended_at,
        Event::Activity(activity) => activity.summary.ended_at,
        Event::UnknownRequest(request) => request.ended_at,
        _ => observation.observed_at,
    };
    let is_near = |time: &Timestamp| time.as_second().abs() < FURTHEST_SECOND;
    let times = [observation.started_at(), ended_at, observation.observed_at];
    ensure!(times.iter().all(is_near), "a time is out of range");
    ensure!(!observation.tells_of_pruning(), "what a store has pruned is its own affair");
    ensure!(!observation.key.as_str().is_empty(), "an observation needs a key");
    let is_blank = |name: &str| name.trim().is_empty();
    ensure!(!observation.names.iter().any(|it| is_blank(it.id.as_str())), "a name is blank");
    Ok(observation.tuning.iter().try_for_each(|tuning| tuning.check())?)
}
