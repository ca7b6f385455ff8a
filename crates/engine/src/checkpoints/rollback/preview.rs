//! What a rollback would do, or has done. Its JSON is a public interface: only ever add to it.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_checkpoint::{Change, GitPosition, Plan, RelPath};

use super::sorting::Sorted;
use crate::checkpoints::Doubt;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Preview {
    pub folder: String,
    /// A folder's path ends in `/`.
    pub write: Vec<String>,
    pub delete: Vec<String>,
    /// Changed while none of the session's tools was open, and so left as they are.
    #[schema(value_type = Vec<String>)]
    pub spared: Vec<RelPath>,
    /// Left as they are, unless `include_unsure` is chosen.
    pub unsure: Vec<Unsure>,
    /// They stop the rollback, unless `skip_conflicts` is chosen.
    pub conflicts: Vec<Exception>,
    /// What it would have to touch, and may not.
    pub left: Vec<Exception>,
    /// It stops the rollback, unless `any_branch` is chosen.
    pub switched_branch: Option<Switch>,
    /// What it cannot undo or tell.
    pub notes: Vec<String>,
    /// Whether there is anything to do, and nothing in the way.
    pub can_apply: bool,
    /// Stands for exactly these writes and deletions.
    pub fingerprint: String,
    pub done: Option<Done>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Unsure {
    #[schema(value_type = String)]
    pub path: RelPath,
    pub why: Doubt,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Exception {
    #[schema(value_type = String)]
    pub path: RelPath,
    pub why: String,
}

/// Null for a detached HEAD.
#[derive(Debug, Serialize, ToSchema)]
pub struct Switch {
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Done {
    /// The checkpoint of the files as they were just before.
    pub safety_id: String,
    /// What went wrong after the files were restored.
    pub problem: Option<String>,
}

impl Preview {
    pub(super) fn new(folder: &Path, plan: &Plan, sorted: Sorted) -> Result<Self> {
        let shown = |is_deletion: bool| {
            let edits = plan.edits.iter().filter(|edit| edit.is_visible());
            edits.filter(|edit| edit.after.is_none() == is_deletion).map(name).collect()
        };
        let both = "the session changed it, and so did someone else";
        let moved = "it was moved from where it cannot be put back, and may be the only copy";
        let contested = sorted.contested.iter().map(|path| Exception::new(path, &both));
        let blocked = plan.blocked.iter().map(|(path, why)| Exception::new(path, why));
        let left = plan.left.iter().map(|(path, why)| {
            match folder.join(path.as_path()).symlink_metadata() {
                Ok(_) => Exception::new(path, why),
                Err(_) => Exception::new(
                    path,
                    &format!("it is gone from there, and is not put back, as {why}"),
                ),
            }
        });
        Ok(Self {
            folder: folder.to_string_lossy().into(),
            write: shown(false),
            delete: shown(true),
            conflicts: contested.chain(blocked).collect(),
            left: left
                .chain(sorted.only_copies.iter().map(|it| Exception::new(it, &moved)))
                .collect(),
            spared: sorted.spared,
            unsure: sorted.unsure.into_iter().map(|(path, why)| Unsure { path, why }).collect(),
            fingerprint: blake3::hash(&serde_json::to_vec(&plan.edits)?).to_string(),
            ..Self::default()
        })
    }

    pub(super) fn compare_git(&mut self, then: &GitPosition, now: &GitPosition) {
        if then.branch != now.branch {
            self.switched_branch =
                Some(Switch { from: then.branch.clone(), to: now.branch.clone() });
        } else if then.head != now.head {
            let short =
                |git: &GitPosition| format!("{:.10}", git.head.as_deref().unwrap_or("none"));
            let (then, now) = (short(then), short(now));
            self.notes.push(format!("Commits are not undone: HEAD was {then}, and stays {now}."));
        }
    }
}

impl Exception {
    fn new(path: &RelPath, why: &impl ToString) -> Self {
        Self { path: path.clone(), why: why.to_string() }
    }
}

fn name(edit: &Change) -> String {
    let is_folder = edit.after.as_ref().or(edit.before.as_ref()).is_some_and(|it| it.is_folder());
    format!("{}{}", edit.path, if is_folder { "/" } else { "" })
}
