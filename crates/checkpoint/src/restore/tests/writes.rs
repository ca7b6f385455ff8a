use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::path::Path;
use std::time::SystemTime;

use super::oracle::Survey;
use super::site::{Fault, Site, chmod, mode_of, path};
use crate::{Checkpoint, Entry, Error, ObjectId};

/// A rollback would delete `made`, create `deleted`, and rewrite `src/changed`.
fn edited() -> (Site, Checkpoint) {
    let site = Site::new();
    site.write("deleted", "old");
    site.write("src/changed", "old");
    let start = site.checkpoint();
    site.remove("deleted");
    site.write("src/changed", "new");
    site.write("made", "new");
    (site, start)
}

#[test]
fn a_path_that_changed_after_the_safety_checkpoint_stops_the_restore_and_is_named() {
    type Meddling = fn(&Path) -> std::io::Result<()>;
    let cases: [(&str, Meddling); 4] = [
        ("made", |it| fs::write(it, "NEW")),
        ("deleted", |it| fs::write(it, "appeared")),
        ("src/changed", |it| fs::write(it, "NEW")),
        ("src/changed", |it| chmod(it, 0o700)),
    ];
    for (name, meddle) in cases {
        let (site, start) = edited();
        let (plan, safety) = site.plan(&start);
        meddle(&site.root.join(name)).unwrap();
        let theirs = site.survey();

        let error = site.restorer(Fault::None).apply(&plan, &safety, &()).unwrap_err();
        assert!(matches!(&error, Error::Changed(at) if *at == path(name)), "{error}");
        site.undo(Fault::None).unwrap();
        assert_eq!(site.survey(), theirs);
    }
}

#[test]
fn a_creation_replaces_nothing_however_late_it_appears() {
    for moment in 0.. {
        let (site, start) = edited();
        let (plan, safety) = site.plan(&start);
        let target = site.root.join("deleted");
        let restorer = site.restorer_that(move |write| {
            if write == moment { fs::write(&target, "appeared") } else { Ok(()) }
        });
        let applied = restorer.apply(&plan, &safety, &());
        assert_eq!(site.read("deleted"), "appeared");
        if applied.is_ok() {
            break;
        }
    }
}

#[test]
fn a_folder_that_became_a_symlink_is_not_written_through() {
    let (site, start) = edited();
    let (plan, safety) = site.plan(&start);
    let moved = site.outside.join("src");
    fs::rename(site.root.join("src"), &moved).unwrap();
    symlink(&moved, site.root.join("src")).unwrap();
    let outside = Survey::of(&site.outside);

    let error = site.restorer(Fault::None).apply(&plan, &safety, &()).unwrap_err();
    assert!(error.to_string().contains("src/changed"), "{error}");
    assert_eq!(Survey::of(&site.outside), outside);
}

#[test]
fn a_plan_that_the_safety_checkpoint_does_not_hold_is_refused() {
    let (site, start) = edited();
    let (plan, _) = site.plan(&start);
    let before = site.survey();

    let error = site.restorer(Fault::None).apply(&plan, &start, &()).unwrap_err();
    assert!(matches!(error, Error::Changed(_)), "{error}");
    assert_eq!((site.survey(), site.last()), (before, None));
}

#[test]
fn a_missing_object_is_found_before_the_first_write() {
    let (site, start) = edited();
    let (mut plan, safety) = site.plan(&start);
    let absent = Entry::File { content: ObjectId::of(b"absent"), size: 6, mode: 0o644 };
    plan.edits.last_mut().unwrap().after = Some(absent);
    let before = site.survey();

    let error = site.restorer(Fault::None).apply(&plan, &safety, &()).unwrap_err();
    assert!(matches!(error, Error::Damaged(_)), "{error}");
    assert_eq!((site.survey(), site.last()), (before, None));
}

#[test]
fn read_only_folders_get_their_modes_back_even_after_a_kill() {
    let (site, start) = edited();
    let (plan, safety) = site.plan(&start);
    site.chmod("", 0o555);
    let mut was_writable = false;
    for write in 1..6 {
        site.restorer(Fault::Killed(write)).apply(&plan, &safety, &()).unwrap_err();
        was_writable |= mode_of(&site.root).unwrap() == 0o755;
        site.undo(Fault::None).unwrap();
        assert_eq!(mode_of(&site.root).unwrap(), 0o555);
    }
    assert!(was_writable);
}

#[test]
fn a_restored_file_is_newer_than_what_was_built_from_the_other() {
    let site = Site::new();
    site.write("main.c", "old");
    File::open(site.root.join("main.c")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let start = site.checkpoint();
    site.write("main.c", "new");
    let modified = || site.root.join("main.c").metadata().unwrap().modified().unwrap();
    let built = modified();

    site.roll_back(&start, Fault::None).unwrap();
    assert!(modified() >= built);
}

#[test]
fn files_stay_with_their_owner() {
    let (site, start) = edited();
    // Only root can give files away; anyone else's stay their own.
    let _ = chown(site.root.join("src/changed"), Some(1001), Some(1002));
    site.chmod("", 0o777);
    let _ = chown(&site.root, Some(1003), Some(1004));
    let owner = |name| site.root.join(name).metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let owners = [owner("src/changed"), owner("")];

    site.roll_back(&start, Fault::None).unwrap();
    assert_eq!([owner("src/changed"), owner("deleted")], owners);
}
