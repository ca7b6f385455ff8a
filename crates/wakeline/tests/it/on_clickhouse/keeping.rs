//! Moving in, pruning and erasing.

use serde_json::json;

use super::Fleet;
use crate::retention::{days_ago, finished_call, noise};
use crate::store_copy::moves_whole_and_goes_on;
use crate::support::{User, column, wait_until};

impl Fleet {
    /// In all of its parts, also those that are not merged yet.
    fn rows(&self, table: &str) -> u64 {
        self.query(&format!("SELECT count() FROM {table}")).parse().unwrap()
    }
}

fn has_content(me: &User, session: &str) -> bool {
    me.text(&["show", session, "--step", "1"]).contains(&noise(session, 64))
}

#[test]
fn a_store_moves_in_whole_under_a_worker() {
    let Some(fleet) = Fleet::new() else { return };
    let heir = fleet.user();
    let _worker = heir.work();
    moves_whole_and_goes_on(&heir, &fleet.0);
}

#[test]
fn nothing_is_pruned_until_a_limit_is_set_and_then_the_worker_prunes() {
    let Some(fleet) = Fleet::new() else { return };
    let (me, operator) = (fleet.user(), fleet.user());
    let worker = operator.work();
    for (name, days) in [("ancient", 500), ("old", 31), ("new", 1)] {
        me.has_session(name, days, 500);
    }
    assert!(me.text(&["prune"]).starts_with("Nothing to prune."));
    worker.stop();
    assert!(me.failure(&["prune"]).1.contains("has no worker"));

    let operator = fleet.user_with("[retention]\ncontent_days = 30\nmetadata_days = 400");
    let mut worker = operator.work();
    // An hour has not passed since the last round.
    assert!(operator.text(&["prune"]).contains("all of 1 session (ancient)"));
    assert_eq!(me.session_ids(), json!(["new", "old"]));
    assert_eq!(["old", "new"].map(|it| has_content(&me, it)), [false, true]);
    me.has_session("ancient", 500, 500);
    assert_eq!(me.counts(), json!([2, 2_000, 200]));
    worker.stop();

    me.has_session("large", 2, 2 << 20);
    worker = fleet.user_with("retention.max_size_mb = 1").work();
    worker.process.wait_for_notice("Deleted");
    assert!(!has_content(&me, "large"));
}

#[test]
fn an_erased_user_leaves_no_row_and_another_server_stores_shared_content_again() {
    let Some(fleet) = Fleet::new() else { return };
    let (me, operator) = (fleet.user(), fleet.user());
    let (_worker, server) = (operator.work(), me.serve(&[]));
    let tell = |session: &str, user: &str| {
        let [mut call, _] = finished_call(session, days_ago(1), &noise("shared", 500));
        call["user"] = user.into();
        assert_eq!(server.tell("events", &call).status, 200);
    };
    tell("theirs", "mallory");
    wait_until(|| me.json(&["search", "house rules"]) != json!([]));

    let erasure = operator.json(&["prune", "--user", "mallory", "--yes"]);
    assert_eq!(erasure["sessions"], json!(["theirs"]));
    let tables = ["observations", "steps", "names", "keys", "content", "mentions", "terms"];
    assert_eq!(tables.map(|table| fleet.rows(table)), [0; 7]);
    let left = [
        "inbox WHERE is_gone = 0",
        "journal WHERE position(body, 'mallory') > 0",
        "sessions WHERE body != ''",
    ];
    assert_eq!(left.map(|rows| fleet.rows(rows)), [0; 3]);

    tell("theirs", "mallory");
    tell("ours", "bob");
    assert_eq!(me.session_ids(), json!(["ours"]));
    assert!(me.text(&["show", "ours", "--step", "1"]).contains(&noise("shared", 64)));
    assert_eq!(column(&me.json(&["audit", "--type", "deed"]), "name"), json!(["erasure"]));
}
