//! The last checkpoints of each workspace, and those of an erased session.

use serde_json::json;

use crate::support::User;

fn has_checkpoints(me: &User, session: &str) -> bool {
    let listed = me.output(&["checkpoint", "list", session, "--json"]);
    listed.status.success() && listed.stdout.trim_ascii() != b"[]"
}

/// Each writes a file. Returns their ids, the oldest first.
fn three_runs(me: &User) -> [String; 3] {
    ["a", "b", "c"].map(|name| {
        me.has_agent_run(&[&format!("echo {name} > {name}")]);
        me.session_ids()[0].as_str().unwrap().to_owned()
    })
}

#[test]
fn the_last_stay_with_their_whole_run_and_so_do_those_of_a_pinned_session() {
    let me = User::new();
    let runs = three_runs(&me);
    me.text(&["pin", &runs[0]]);
    let preview = me.json(&["prune", "--keep-checkpoints", "1", "--dry-run"]);
    assert!(has_checkpoints(&me, &runs[1]));

    assert_eq!(
        me.json(&["prune", "--keep-checkpoints", "1"])["checkpoints"],
        preview["checkpoints"]
    );
    assert_eq!(runs.each_ref().map(|run| has_checkpoints(&me, run)), [true, false, true]);
    me.text(&["rollback", &runs[2], "--yes"]);
    assert_eq!(me.files(), "a=a b=b");
}

#[test]
fn a_rollback_can_be_undone_after_pruning_and_after_an_erasure() {
    let me = User::new();
    let runs = three_runs(&me);
    me.text(&["rollback", &runs[0], "--yes"]);
    for _ in 0..3 {
        me.text(&["checkpoint", "create"]);
    }
    me.text(&["prune", "--keep-checkpoints", "1"]);
    me.text(&["prune", "--session", &runs[0], "--yes"]);
    me.text(&["rollback", "--undo", "--yes"]);
    assert_eq!(me.files(), "a=a b=b c=c");
}

#[test]
fn an_erased_session_takes_its_checkpoints_with_it() {
    let me = User::new();
    me.has_agent_run(&["echo private > file"]);
    let erasure = me.json(&["prune", "--session", "last", "--yes"]);
    assert!(erasure["checkpoints"].as_u64() >= Some(2));
    assert_eq!(me.json(&["checkpoint", "list"]), json!([]));
    let vault = rusqlite::Connection::open(me.sandbox.wakeline_home().join("checkpoints/vault.db"));
    assert!(!vault.unwrap().prepare("SELECT 1 FROM objects").unwrap().exists([]).unwrap());
}

#[test]
fn erasing_a_namesake_in_another_project_leaves_a_runs_checkpoints() {
    let me = User::new();
    me.text(&["run", "--", "touch", "made"]);
    let id = me.session_ids()[0].take();
    let id = id.as_str().unwrap();
    me.text(&["event", "thought", "--session", id, "--text", "Mine.", "--project", "other"]);
    assert_eq!(
        me.json(&["prune", "--session", id, "--yes", "--project", "other"])["checkpoints"],
        0
    );
    assert_ne!(me.json(&["prune", "--session", id, "--dry-run"])["checkpoints"], 0);
}
