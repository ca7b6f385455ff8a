use super::site::{Fault, Site, path};
use crate::{Blocked, Checkpoint, Error};

/// A rollback of `a` and `b` that was killed between them.
fn half_done() -> (Site, Checkpoint) {
    let site = Site::new();
    let write_both = |text| ["a", "b"].map(|name| site.write(name, text));
    write_both("old");
    let start = site.checkpoint();
    write_both("new");
    let (plan, safety) = site.plan(&start);
    let first = site.root.join("a");
    let restorer = site.restorer_that(move |_| match &*std::fs::read(&first)? {
        b"old" => Err(std::io::Error::other("killed")),
        _ => Ok(()),
    });
    restorer.apply(&plan, &safety, &"why").unwrap_err();
    assert_eq!([site.read("a"), site.read("b")], ["old", "new"]);
    (site, safety)
}

#[test]
fn finishing_keeps_the_first_safety_checkpoint_and_the_note() {
    let (site, safety) = half_done();
    assert!(!site.last().unwrap().is_finished);

    site.finish(Fault::None).unwrap();
    let last = site.last().unwrap();
    assert_eq!((last.safety, last.note, last.is_finished), (safety.id, "why".into(), true));
}

#[test]
fn an_edit_made_since_is_blocked_on_the_way_on_and_on_the_way_back() {
    let (site, _) = half_done();
    site.write("b", "theirs");
    let blocked = [(path("b"), Blocked::ChangedSince)];

    assert_eq!(site.finish(Fault::None).unwrap().blocked, blocked);
    assert_eq!(site.undo(Fault::None).unwrap().blocked, blocked);
    assert_eq!([site.read("a"), site.read("b")], ["new", "theirs"]);
}

#[test]
fn a_deletion_made_since_is_not_taken_for_the_restores_own() {
    let (site, _) = half_done();
    site.remove("b");
    assert_eq!(site.finish(Fault::None).unwrap().blocked, [(path("b"), Blocked::ChangedSince)]);
    assert!(!site.has("b"));
}

#[test]
fn undoing_the_undo_of_half_a_rollback_gives_all_of_it() {
    let (site, _) = half_done();
    site.undo(Fault::None).unwrap();
    site.undo(Fault::None).unwrap();
    assert_eq!([site.read("a"), site.read("b")], ["old", "old"]);
}

#[test]
fn one_restore_runs_in_a_folder_at_a_time() {
    let site = Site::new();
    let first = site.workspace.lock_for_restore().unwrap();
    assert!(matches!(site.workspace.lock_for_restore(), Err(Error::Restoring(_))));
    drop(first);
    assert!(site.workspace.lock_for_restore().is_ok());
}
