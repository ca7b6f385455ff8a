use std::fs::{self, File};
use std::time::Duration;
use std::{panic, thread};

use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use wakeline_checkpoint::{Entry, Error, Limits, Skipped, Vault};

use crate::site::{Site, bytes_in, noise, path, rerun_for, role};

/// Works on a thread to which permissions apply, even if it is root's.
pub(crate) fn without_privilege<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let work = || {
        let mut sets = capabilities(None).unwrap();
        sets.effective = CapabilitySet::empty();
        set_capabilities(None, sets).unwrap();
        work()
    };
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|it| panic::resume_unwind(it))
}

fn count(site: &Site, part: &str) -> usize {
    fs::read_dir(site.vault.folder().join(part)).unwrap().count()
}

#[test]
fn what_cannot_be_read_is_reported_and_not_taken_for_deleted() {
    let site = Site::new();
    let locked = [("closed", 0o000), ("file", 0o200), ("unsearchable", 0o600)];
    ["closed/inner", "file", "unsearchable/inner"].iter().for_each(|at| site.write(at, at));
    let before = site.snapshot();
    locked.iter().for_each(|(at, mode)| site.chmod(at, *mode));
    let after = without_privilege(|| site.snapshot());
    locked.iter().for_each(|(at, _)| site.chmod(at, 0o700));

    let unheld = ["closed", "file", "unsearchable/inner"].map(|at| (path(at), Skipped::Unreadable));
    assert_eq!(after.unheld, unheld);
    assert_eq!(site.entry(&after, "closed/inner"), Some(Entry::Skipped(Skipped::Unreadable)));
    let changes = site.vault.changes(before.tree, after.tree).unwrap();
    assert_eq!(changes.iter().filter(|change| change.after.is_some()).count(), 5);
}

#[test]
fn a_workspace_that_is_gone_is_an_error_and_not_an_empty_tree() {
    let site = Site::new();
    fs::remove_dir(&site.root).unwrap();
    assert!(matches!(site.workspace.snapshot(), Err(Error::Io { path, .. }) if path == site.root));
}

#[test]
fn a_failed_snapshot_leaves_nothing_and_spoils_nothing() {
    let site = Site::new();
    site.write("large", noise("large", 2 << 20));
    site.chmod(site.vault.folder().join("objects"), 0o500);
    let error = without_privilege(|| site.workspace.snapshot()).unwrap_err();
    assert!(!error.is_refusal() && error.to_string().contains("Permission denied"), "{error}");
    assert_eq!(count(&site, "scratch"), 0);
    assert!(site.vault.find("").unwrap().is_empty());

    site.chmod(site.vault.folder().join("objects"), 0o700);
    assert!(site.content(&site.snapshot(), "large") == noise("large", 2 << 20));
}

#[test]
fn what_a_killed_snapshot_left_is_swept() {
    if let Some(workspace) = role() {
        return drop(workspace.snapshot());
    }
    let site = Site::new();
    site.write("a", noise("large", 2 << 20));
    File::create(site.root.join("b-takes-long")).unwrap().set_len(200 << 30).unwrap();
    let mut process = rerun_for(&site.root).spawn().unwrap();
    while count(&site, "objects") == 0 && process.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    process.kill().and_then(|()| process.wait()).unwrap();
    assert_eq!([count(&site, "scratch"), count(&site, "objects")], [1, 1]);

    ["a", "b-takes-long"].iter().for_each(|name| site.remove(name));
    site.snapshot();
    assert_eq!(count(&site, "scratch"), 0);
    assert!(bytes_in(site.vault.folder()) < 200_000);
}

#[test]
fn damaged_content_is_never_passed_off_as_sound() {
    let site = Site::new();
    site.write("large", noise("large", 2 << 20));
    let Some(Entry::File { content, .. }) = site.entry(&site.snapshot(), "large") else { panic!() };
    let object = site.vault.folder().join("objects").join(content.to_string());
    let mut bytes = fs::read(&object).unwrap();
    bytes[5000] ^= 1;
    fs::write(object, bytes).unwrap();
    assert!(matches!(site.vault.read(content), Err(Error::Damaged(_))));
}

#[test]
fn a_newer_vault_is_refused() {
    let site = Site::new();
    let database = rusqlite::Connection::open(site.vault.folder().join("vault.db")).unwrap();
    database.pragma_update(None, "user_version", 2).unwrap();
    let error = Vault::open(site.vault.folder(), Limits::default()).unwrap_err();
    assert!(matches!(error, Error::NewerFormat { found: 2, known: 1, .. }));
}
