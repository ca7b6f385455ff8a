//! What every database works out in the same way from a session's steps.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use wakeline_ledger::arrange;
use wakeline_model::{Digest, Document, Step, StepId, StepStatus};

use crate::{Checks, Result};

/// An agent is written again as it goes on, and so may come after all of its steps.
pub(crate) fn with_parents(
    mut steps: Vec<Step>,
    find: impl Fn(&StepId) -> Result<Option<Step>>,
) -> Result<Vec<Step>> {
    let mut known = HashSet::<_>::from_iter(steps.iter().map(|step| step.id.clone()));
    let mut parents = Vec::from_iter(steps.iter().filter_map(|step| step.parent_id.clone()));
    while let Some(id) = parents.pop() {
        if known.insert(id.clone())
            && let Some(parent) = find(&id)?
        {
            parents.extend(parent.parent_id.clone());
            steps.push(parent);
        }
    }
    Ok(arrange(steps))
}

/// `runs` are in order of start. `None` with no hard check, or with one that is undecided.
pub(crate) fn standing_of_checks(
    runs: &[Step],
    start_of_work: Option<Timestamp>,
    content: impl Fn(Digest) -> Result<Option<Vec<u8>>>,
) -> Result<Option<Checks>> {
    let mut hard = Vec::new();
    for last in HashMap::<_, _>::from_iter(runs.iter().map(|it| (&it.name, it))).into_values() {
        if is_hard(last, &content)? {
            hard.push(last);
        }
    }
    if hard.iter().any(|check| check.status == StepStatus::Error) {
        return Ok(Some(Checks::Failed));
    }
    // A run checks the workspace before its agent starts, which says nothing of the work.
    let passes = |it: &&Step| it.status == StepStatus::Ok && Some(it.started_at) >= start_of_work;
    Ok((!hard.is_empty() && hard.iter().all(passes)).then_some(Checks::Passed))
}

/// It is, unless its details say otherwise. The fold does not read those.
fn is_hard(check: &Step, content: impl Fn(Digest) -> Result<Option<Vec<u8>>>) -> Result<bool> {
    for digest in &check.remarks.details {
        let document = content(*digest)?.map(|it| serde_json::from_slice(&it));
        if let Some(Document::Details(details)) = document.transpose()?
            && let Some(is_hard) = details.attributes.get("hard")
        {
            return Ok(*is_hard != false);
        }
    }
    Ok(true)
}
