use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use super::oracle::Survey;
use crate::restore::disk::Disk;
use crate::{
    Checkpoint, Fence, Limits, Plan, Protected, RelPath, Restore, Restorer, Result, Snapshot,
    Vault, Workspace,
};

pub(super) const FILE_BYTES: usize = 100;

/// A workspace, with a folder `outside` beside it.
pub(super) struct Site {
    pub(super) root: PathBuf,
    pub(super) outside: PathBuf,
    pub(super) workspace: Workspace,
    pub(super) protected: Protected,
    folder: TempDir,
}

/// What goes wrong at a restore's nth write.
#[derive(Debug, Clone, Copy)]
pub(super) enum Fault {
    None,
    Fails(usize),
    /// No later write happens either, not even to clean up.
    Killed(usize),
}

impl Site {
    /// In memory where that is offered, since restores sync a lot.
    pub(super) fn new() -> Self {
        Self::within(tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap())
    }

    pub(super) fn within(folder: TempDir) -> Self {
        obey_permissions();
        let [root, outside, own] = ["work", "outside", "vault"].map(|it| folder.path().join(it));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&outside).unwrap();
        fs::write(outside.join("a"), "outside").unwrap();
        let limits = Limits { file_bytes: FILE_BYTES as u64, ..Limits::default() };
        let vault = Vault::open(&own, limits).unwrap();
        let workspace = vault.workspace(&root, &Fence { home: None, own }).unwrap();
        Self { root, outside, workspace, protected: Protected::default(), folder }
    }

    pub(super) fn protect(&mut self, patterns: &[&str]) {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();
        self.protected = Protected::new(&patterns).unwrap();
    }

    pub(super) fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(super) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub(super) fn remove(&self, path: &str) {
        remove(&self.root.join(path)).unwrap();
    }

    pub(super) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.root.join(from), self.root.join(to)).unwrap();
    }

    pub(super) fn chmod(&self, path: &str, mode: u32) {
        chmod(&self.root.join(path), mode).unwrap();
    }

    pub(super) fn survey(&self) -> Survey {
        Survey::of(&self.root)
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        self.keep(&self.workspace.snapshot().unwrap())
    }

    pub(super) fn keep(&self, snapshot: &Snapshot) -> Checkpoint {
        self.workspace.keep(snapshot, None, &()).unwrap()
    }

    pub(super) fn last(&self) -> Option<Restore> {
        self.workspace.lock_for_restore().unwrap().last().unwrap()
    }

    /// The plan for a rollback, and its safety checkpoint.
    pub(super) fn plan(&self, wanted: &Checkpoint) -> (Plan, Checkpoint) {
        let safety = self.checkpoint();
        let (now, wanted) = (&safety.snapshot, wanted.snapshot.tree);
        (Plan::for_tree(&self.workspace, now, wanted, &self.protected).unwrap(), safety)
    }

    pub(super) fn roll_back(&self, wanted: &Checkpoint, fault: Fault) -> Result<Plan> {
        let (plan, safety) = self.plan(wanted);
        self.restorer(fault).apply(&plan, &safety, &"rollback").map(|()| plan)
    }

    pub(super) fn undo(&self, fault: Fault) -> Result<Plan> {
        let (last, now) = self.last_and_now();
        let plan = Plan::to_undo(&self.workspace, &last, &now, &self.protected)?;
        self.restorer(fault).apply(&plan, &self.keep(&now), &"undo").map(|()| plan)
    }

    pub(super) fn finish(&self, fault: Fault) -> Result<Plan> {
        let (last, now) = self.last_and_now();
        let plan = Plan::to_finish(&self.workspace, &last, &now, &self.protected)?;
        self.restorer(fault).finish(&last, &plan).map(|()| plan)
    }

    pub(super) fn restorer(&self, fault: Fault) -> Restorer {
        self.restorer_that(move |write| match fault {
            Fault::Fails(at) if write == at => Err(io::ErrorKind::StorageFull.into()),
            Fault::Killed(at) if write >= at => Err(io::Error::other("killed")),
            _ => Ok(()),
        })
    }

    /// Calls `before_write` with each write's number.
    pub(super) fn restorer_that(
        &self,
        before_write: impl Fn(usize) -> io::Result<()> + Send + Sync + 'static,
    ) -> Restorer {
        let mut disk = Disk::new(self.workspace.root());
        let writes = AtomicUsize::new(0);
        disk.before_write = Box::new(move || before_write(writes.fetch_add(1, Ordering::Relaxed)));
        Restorer::lock(&self.workspace, disk).unwrap()
    }

    fn last_and_now(&self) -> (Restore, Snapshot) {
        let last = self.last().unwrap();
        let now = self.workspace.snapshot_including(&last.paths()).unwrap();
        (last, now)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = remove(self.folder.path());
    }
}

pub(super) fn path(text: &str) -> RelPath {
    text.parse().unwrap()
}

pub(super) fn chmod(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub(super) fn mode_of(path: &Path) -> io::Result<u32> {
    Ok(path.symlink_metadata()?.mode() & 0o7777)
}

/// Whatever it is, and read-only or not.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    chmod(path, 0o777)?;
    fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
    fs::remove_dir(path)
}

/// Makes modes bind this thread, even if it is root's.
fn obey_permissions() {
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
        let mut sets = capabilities(None).unwrap();
        sets.effective -= CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
        set_capabilities(None, sets).unwrap();
    }
}
