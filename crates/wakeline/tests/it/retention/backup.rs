//! `store backup`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::User;
use crate::support::chat::hello;

#[test]
fn a_backup_of_a_live_store_is_a_store_that_can_be_read_and_written() {
    let (me, restored) = (User::new(), User::new());
    let (run, (request, reply)) = (me.run(&[]), hello());
    run.exchange(request, reply);
    let shown = me.json(&["show", "--step", "1"])["steps"].take();
    let writer = me.lock_store();
    let folder = format!("{}/", restored.sandbox.wakeline_home().display());
    let backup = me.json(&["store", "backup", &folder]);
    drop(writer);

    let file = fs::metadata(backup["path"].as_str().unwrap()).unwrap();
    assert_eq!(
        (file.permissions().mode() & 0o777, Some(file.len())),
        (0o600, backup["bytes"].as_u64())
    );
    assert_eq!(restored.json(&["show", "--step", "1"])["steps"], shown);
    restored.has_session("more", 0, 500);
    let modes = "SELECT journal_mode || auto_vacuum FROM pragma_journal_mode, pragma_auto_vacuum";
    assert_eq!(restored.lock_store().query_row(modes, [], |row| row.get(0)), Ok("wal2".to_owned()));
}

#[test]
fn a_backup_replaces_nothing_and_leaves_nothing_if_it_fails() {
    let me = User::new();
    assert!(me.failure(&["store", "backup", "copy.db"]).1.contains("nothing is recorded"));
    me.has_session("one", 0, 500);
    me.save("taken", "mine");
    assert!(me.failure(&["store", "backup", "taken"]).1.contains("exists already"));
    assert!(me.failure(&["store", "backup", "taken/copy.db"]).1.contains("cannot write"));
    assert_eq!(me.files(), "taken=mine");
}
