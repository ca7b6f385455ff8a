use std::iter;
use std::path::Path;

use gix_ref::Target;
use gix_ref::file::{ReferenceExt, Store};
use serde::{Deserialize, Serialize};

use super::{Config, Repository};

/// As many symbolic references in a row as git follows.
const MOST_HOPS: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitPosition {
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
}

impl GitPosition {
    /// That of the repository which holds `folder`.
    pub fn of(folder: &Path) -> Option<Self> {
        let repository = Repository::holding(folder)?;
        let hash = Config::read(Some(&repository), None).hash;
        let Repository { git_folder, common_folder, .. } = repository;
        let references = Store::for_linked_worktree(git_folder, common_folder, hash);
        let head = references.find("HEAD").ok()?;
        let branch = branch(&head.target);
        let hops = iter::successors(Some(head), |it| it.follow(&references)?.ok());
        let head = hops.take(MOST_HOPS).find_map(|it| Some(it.target.try_id()?.to_string()));
        Some(Self { branch, head })
    }
}

fn branch(head: &Target) -> Option<String> {
    let name = head.try_name()?.as_bstr().strip_prefix(b"refs/heads/")?;
    Some(String::from_utf8_lossy(name).into_owned())
}
