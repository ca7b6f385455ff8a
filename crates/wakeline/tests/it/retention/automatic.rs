//! Commands that record keep the store within its limits by themselves.

use serde_json::json;

use super::{MEBIBYTE, days_ago, finished_call, noise};
use crate::import::jsonl;
use crate::support::chat::{answer, assistant, call, user};
use crate::support::{User, wait_until};

const LIMIT: &str = "[retention]\nmax_size_mb = 2";
const WARNING: &str = "the content of the oldest sessions is deleted";

#[test]
fn a_server_warns_and_then_prunes_as_its_store_fills() {
    let me = User::with_settings(LIMIT);
    let server = me.serve(&[]);
    for number in 0..20 {
        let name = format!("s{number}");
        let events = finished_call(&name, days_ago(30 - number), &noise(&name, 150_000));
        assert_eq!(server.post("/api/v1/events", &[], jsonl(&events)).status, 200);
    }
    let said = server.stop();
    assert!(said.find(WARNING).unwrap() < said.find("Deleted").unwrap(), "{said}");
    assert!(me.bytes_on_disk() <= 2 * MEBIBYTE, "{said}");
    assert_eq!(["s0", "s19"].map(|it| me.still_has(it)), [false, true], "{said}");
    assert_eq!(me.counts(), json!([20, 20_000, 2_000]));
}

#[test]
fn a_store_that_is_over_a_new_limit_is_only_warned_of_until_it_grows() {
    let me = User::new();
    me.has_session("old", 9, 3 * MEBIBYTE as usize);
    me.sets(LIMIT);
    assert!(me.text(&["run", "--", "true"]).contains(WARNING));
    assert!(me.still_has("old"));

    me.save("log.jsonl", jsonl(&finished_call("new", days_ago(1), &noise("new", 300_000))));
    me.import();
    assert_eq!(["old", "new"].map(|it| me.still_has(it)), [false, true]);
    assert!(!me.text(&["run", "--", "true"]).contains(WARNING));
}

#[test]
fn while_what_must_stay_passes_the_limit_only_metadata_is_recorded() {
    let me = User::with_settings(LIMIT);
    let mut proxy = me.proxy();
    let large = call(&[user(&noise("large", 3 * MEBIBYTE as usize))]).in_session("large");
    proxy.exchange(large, answer(assistant("Yes.")));
    proxy.process.wait_for_notice("only metadata is recorded");
    proxy.exchange(
        call(&[user(&noise("during", 500))]).in_session("during"),
        answer(assistant("No.")),
    );
    assert_eq!(me.counts(), json!([2, 2_000, 200]));
    assert_eq!(["large", "during"].map(|it| me.still_has(it)), [true, false]);
    assert!(me.text(&["doctor"]).contains("only metadata is recorded"));

    me.text(&["prune", "--session", "large", "--yes"]);
    proxy.process.wait_for_notice("has room again");
    proxy.exchange(
        call(&[user(&noise("after", 500))]).in_session("after"),
        answer(assistant("No.")),
    );
    proxy.stop();
    assert!(me.still_has("after"));
}

#[test]
fn an_age_that_is_set_is_enforced_and_the_default_waits_until_room_is_needed() {
    let me = User::new();
    me.has_session("ancient", 500, 500);
    me.has_session("old", 31, 500);
    me.has_session("new", 29, 500);
    me.proxy().stop();
    assert!(me.still_has("ancient"));

    me.sets("[retention]\ncontent_days = 30");
    let _proxy = me.proxy();
    wait_until(|| !me.still_has("old"));
    assert_eq!((me.session_ids(), me.still_has("new")), (json!(["new", "old"]), true));
}
