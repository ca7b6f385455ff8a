//! A workspace with a vault and a home of its own.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wakeline_checkpoint::{Checkpoint, Entry, Fence, Limits, RelPath, Snapshot, Vault, Workspace};

pub(crate) struct Site {
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) vault: Vault,
    pub(crate) workspace: Workspace,
    /// Holds all of the above.
    pub(crate) outer: TempDir,
}

impl Site {
    pub(crate) fn new() -> Self {
        Self::with(Limits::default())
    }

    pub(crate) fn with(limits: Limits) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let [root, home] = ["work", "home"].map(|it| outer.path().canonicalize().unwrap().join(it));
        fs::create_dir(&root).and_then(|()| fs::create_dir(&home)).unwrap();
        let workspace = open(&root, &home, limits);
        Self { root, home, vault: workspace.vault().clone(), workspace, outer }
    }

    /// As another process would see a folder, through the same vault.
    pub(crate) fn reopen(&self, folder: &str, limits: Limits) -> Workspace {
        open(&self.root.join(folder), &self.home, limits)
    }

    /// Makes the folders that it needs.
    pub(crate) fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::write(self.make_way(path), bytes).unwrap();
    }

    pub(crate) fn link(&self, path: impl AsRef<Path>, target: impl AsRef<Path>) {
        symlink(target, self.make_way(path)).unwrap();
    }

    pub(crate) fn chmod(&self, path: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(self.root.join(path), Permissions::from_mode(mode)).unwrap();
    }

    pub(crate) fn remove(&self, path: impl AsRef<Path>) {
        let path = self.root.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }

    fn make_way(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.workspace.snapshot().unwrap()
    }

    pub(crate) fn keep(&self, series: Option<&str>) -> Checkpoint {
        self.workspace.keep(&self.snapshot(), series, &()).unwrap()
    }

    pub(crate) fn entry(&self, snapshot: &Snapshot, at: &str) -> Option<Entry> {
        self.vault.entry(snapshot.tree, &path(at)).unwrap()
    }

    /// Every entry, in order of path.
    pub(crate) fn entries(&self, snapshot: &Snapshot) -> Vec<(RelPath, Entry)> {
        let list = |folder: Option<&RelPath>| self.vault.list(snapshot.tree, folder).unwrap();
        let (mut waiting, mut entries) = (list(None), Vec::new());
        while let Some((path, entry)) = waiting.pop() {
            waiting.extend(list(Some(&path)));
            entries.push((path, entry));
        }
        entries.sort_by(|(one, _), (other, _)| one.cmp(other));
        entries
    }

    /// The paths of the files and links that it holds.
    pub(crate) fn held(&self, snapshot: &Snapshot) -> Vec<String> {
        let entries = self.entries(snapshot).into_iter();
        let held = entries.filter(|(_, entry)| !entry.is_folder() && entry.skipped().is_none());
        held.map(|(path, _)| path.to_string()).collect()
    }

    pub(crate) fn content(&self, snapshot: &Snapshot, at: &str) -> Vec<u8> {
        match self.entry(snapshot, at) {
            Some(Entry::File { content, .. }) => self.vault.read(content).unwrap(),
            other => panic!("{at} is {other:?}"),
        }
    }

    /// Runs git in the workspace, and returns what it prints.
    pub(crate) fn git(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.root);
        for setting in ["user.name=A", "user.email=a@example.com", "init.defaultBranch=main"] {
            git.args(["-c", setting]);
        }
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }
}

pub(crate) fn path(text: &str) -> RelPath {
    text.parse().unwrap()
}

pub(crate) fn open(root: &Path, home: &Path, limits: Limits) -> Workspace {
    let fence = Fence { home: Some(home.to_owned()), own: home.join("wakeline") };
    Vault::open(&fence.own.join("vault"), limits).unwrap().workspace(root, &fence).unwrap()
}

/// Waits until even the coarsest file clock has moved on.
pub(crate) fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(3100));
}

/// Bytes that do not compress.
pub(crate) fn noise(seed: &str, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(seed.as_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// Every path under a folder, in order.
pub(crate) fn everything_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), entry.metadata().unwrap())).collect()
}

pub(crate) fn bytes_in(folder: &Path) -> u64 {
    everything_in(folder).iter().filter(|(_, it)| it.is_file()).map(|(_, it)| it.len()).sum()
}

/// Starts the calling test again in a process of its own, in which [`role`] gives this folder.
pub(crate) fn rerun_for(folder: &Path) -> Command {
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--exact", std::thread::current().name().unwrap()]).env(ROLE, folder);
    test.stdout(std::process::Stdio::null());
    test
}

/// In a test's second process, the workspace of the first.
pub(crate) fn role() -> Option<Workspace> {
    let root = PathBuf::from(std::env::var_os(ROLE)?);
    Some(open(&root, &root.with_file_name("home"), Limits::default()))
}

const ROLE: &str = "WORKSPACE_OF_THE_TEST";
