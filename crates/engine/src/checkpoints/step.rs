//! Changes to files as steps. The ledger gets their paths, and never their content.

use jiff::Timestamp;
use serde_json::{Map, json};
use wakeline_checkpoint::{Checkpoint, DatedChange, Entry};
use wakeline_model::{
    ActivitySummary, Details, ObservationKey, SessionId, Step, StepId, StepKind, StepStatus,
};

use super::Happening;
use crate::record::OwnStep;

const MOST_LISTED: usize = 100;
const MOST_NAMED: usize = 6;

/// Of the step that tells of the checkpoint's changes, if it has any.
pub(super) fn id(checkpoint: &Checkpoint) -> StepId {
    StepId::of(&key(checkpoint))
}

/// `None` if no change is worth a line.
pub(super) fn of_changes(
    name: &str,
    checkpoint: &Checkpoint,
    at: Timestamp,
    changes: &[DatedChange],
) -> Option<OwnStep> {
    let changes = Vec::from_iter(changes.iter().filter(|it| it.change.is_visible()));
    let files = changes.iter().map(|it| (&it.change.path, Happening::of(&it.change)));
    let named = files.clone().take(MOST_NAMED).map(|(path, it)| format!("{} {path}", it.letter()));
    let others = changes.len().checked_sub(MOST_NAMED).filter(|others| *others > 0);
    let line = Vec::from_iter(named.chain(others.map(|it| format!("and {it} more")))).join(", ");
    let listed = files.take(MOST_LISTED).map(|(path, it)| json!({ "path": path, "change": it }));
    let attributes = Map::from_iter([
        ("checkpoint".to_owned(), checkpoint.id.as_str().into()),
        ("files".to_owned(), listed.collect()),
        ("total".to_owned(), changes.len().into()),
    ]);
    let outcome = |dated: &&DatedChange| {
        let content = match &dated.change.after {
            Some(Entry::File { content, .. }) => content.to_string(),
            other => json!(other).to_string(),
        };
        (dated.change.path.to_string(), content, dated.at.map_or(at, |it| it.min(at)))
    };
    (!changes.is_empty()).then(|| OwnStep {
        key: key(checkpoint),
        summary: summary(name, at),
        details: Details { output: line.into(), attributes, ..Details::default() },
        changes: changes.iter().map(outcome).collect(),
    })
}

pub(super) fn of_failure(run: &SessionId, at: Timestamp, cause: &str) -> OwnStep {
    let error = Some(format!("no checkpoint was taken: {cause}"));
    let summary = summary(Step::FILES, at);
    OwnStep {
        key: format!("{run}-no-checkpoint-{at}").into(),
        summary: ActivitySummary { status: StepStatus::Error, error, ..summary },
        details: Details::default(),
        changes: Vec::new(),
    }
}

fn key(checkpoint: &Checkpoint) -> ObservationKey {
    format!("checkpoint-{}", checkpoint.id.as_str()).into()
}

fn summary(name: &str, at: Timestamp) -> ActivitySummary {
    ActivitySummary::new(StepKind::StateChange, Some(name.to_owned()), at, at)
}
