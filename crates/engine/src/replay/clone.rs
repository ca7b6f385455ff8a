//! Gives a copy a repository of its own. The real one is only read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wakeline_checkpoint::{GitPosition, RelPath};

/// Each would point git at the real repository.
pub(super) const GIT_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
/// Those that show in git's output. With no remote's URL among them, nothing can be pushed.
const KEPT_SETTINGS: &str = r"^(user\.|branch\.|remote\..*\.fetch$|core\.(autocrlf|eol|filemode)$)";

/// Where the workspace stood in its repository as the run began.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Git {
    branch: Option<String>,
    head: Option<String>,
    at: Timestamp,
    /// The workspace, unless that is the top.
    pub(super) subfolder: Option<RelPath>,
}

struct Repository<'a>(&'a Path);

impl Git {
    /// `None` for a repository of the whole home folder, which is no project's.
    pub(super) fn new(position: GitPosition, at: Timestamp, workspace: &Path) -> Option<Self> {
        let top = top_of(workspace).unwrap_or(workspace);
        let subfolder = RelPath::new(workspace.strip_prefix(top).ok()?.to_str()?).ok();
        let is_home = std::env::home_dir().is_some_and(|home| home.starts_with(top));
        (!is_home).then_some(Self { branch: position.branch, head: position.head, at, subfolder })
    }

    /// Into `top`, which is empty, from the first of `sources` that has the commit. Returns a warning
    /// if none has. All is checked out but the workspace.
    pub(super) fn clone_into(&self, top: &Path, sources: &[PathBuf]) -> Result<Option<String>> {
        let copy = Repository(top);
        let commit = format!("{}^{{commit}}", self.head.as_deref().unwrap_or_default());
        let has_head = |it: &Repository<'_>| it.git(&["cat-file", "-e", "--", &commit]).is_ok();
        let source = sources.iter().map(|folder| Repository(folder)).find(has_head);
        match &source {
            Some(source) => source.mirror(&copy, self.at)?,
            None => _ = copy.git(&["init", "--quiet"])?,
        }
        if let Some(branch) = &self.branch {
            copy.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")])?;
        }
        let Some(head) = &self.head else { return Ok(None) };
        if source.is_none() {
            return Ok(Some(format!(
                "no repository here has commit {head}, so the copy's is empty; a shallow clone may lack it"
            )));
        }
        // `git status` tells by this message where HEAD was detached.
        let message = format!("checkout: moving from HEAD to {head}");
        let deref = if self.branch.is_some() { "--create-reflog" } else { "--no-deref" };
        copy.git(&["update-ref", "--create-reflog", "-m", &message, deref, "HEAD", &commit])?;
        copy.git(&["read-tree", "HEAD"])?;
        if let Some(subfolder) = &self.subfolder {
            copy.git(&["checkout-index", "--all"])?;
            let workspace = top.join(subfolder.as_path());
            workspace.exists().then(|| fs::remove_dir_all(&workspace)).transpose()?;
        }
        Ok(None)
    }
}

/// As far as HEAD has it.
pub(super) fn check_out(folder: &Path, path: &RelPath) {
    let _ = Repository(folder).git(&["--literal-pathspecs", "checkout", "--", &path.to_string()]);
}

/// Of the working tree that holds `folder`.
pub(super) fn top_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

impl Repository<'_> {
    fn mirror(&self, copy: &Self, as_of: Timestamp) -> Result<()> {
        let data = self.git(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?;
        // Git touches an object that it meets again, and a hard link would carry that over.
        copy.git(&["clone", "--quiet", "--mirror", "--no-hardlinks", "--", &data, ".git"])?;
        copy.git(&["--git-dir=.git", "config", "--replace-all", "core.bare", "false"])?;
        copy.git(&["config", "--remove-section", "remote.origin"])?;
        let settings = self.git(&["config", "--local", "--get-regexp", KEPT_SETTINGS]);
        for (name, value) in
            settings.unwrap_or_default().lines().filter_map(|it| it.split_once(' '))
        {
            copy.git(&["config", "--replace-all", name, value])?;
        }
        let data = Path::new(&data);
        if let Ok(excluded) = fs::read(data.join("info/exclude")) {
            fs::create_dir_all(copy.0.join(".git/info"))?;
            fs::write(copy.0.join(".git/info/exclude"), excluded)?;
        }
        copy.rewind(data, as_of)
    }

    /// Takes back what has happened to the references since, such as the agent's making a branch.
    /// `data` is the real repository's.
    fn rewind(&self, data: &Path, to: Timestamp) -> Result<()> {
        for name in self.git(&["for-each-ref", "--format=%(refname)"])?.lines() {
            let log = fs::read(data.join("logs").join(name)).unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            // A tag has no log.
            let written_at = fs::metadata(data.join(name)).and_then(|it| it.modified());
            let is_new_tag = name.starts_with("refs/tags/")
                && written_at.is_ok_and(|at| at > SystemTime::from(to));
            match log.lines().find_map(|line| moved_from(line, to)) {
                Some(old) if old.bytes().any(|it| it != b'0') => {
                    self.git(&["update-ref", name, old])
                }
                None if !is_new_tag => continue,
                _ => self.git(&["update-ref", "--no-deref", "-d", name]),
            }?;
        }
        Ok(())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.args(["-c", "core.hooksPath=/dev/null"]).args(arguments).current_dir(self.0);
        GIT_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
        let output = git.env("GIT_LFS_SKIP_SMUDGE", "1").stdin(Stdio::null()).output();
        let output = output.context("cannot start git")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git {}: {}", arguments[0], complaint.trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }
}

/// The old commit in a reflog's line, if that was written since.
fn moved_from(line: &str, since: Timestamp) -> Option<&str> {
    let mut fields = line.split('\t').next()?.split(' ');
    let (old, second) = (fields.next()?, fields.nth_back(1)?.parse::<i64>().ok()?);
    (second >= since.as_second()).then_some(old)
}
