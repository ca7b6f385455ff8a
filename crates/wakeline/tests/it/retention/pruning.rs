//! What `prune` takes, and what it leaves.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::json;

use super::{MEBIBYTE, days_ago, end, finished_call, noise};
use crate::support::User;
use crate::support::chat::{answer, assistant, call, user};
use crate::support::endpoint::{Endpoint, status};

const LARGE: usize = 400_000;

/// Over 2 MiB in all. The order of arrival is not that of age.
fn with_five_sessions() -> User {
    let me = User::new();
    for (name, days) in [("c", 3), ("a", 5), ("e", 1), ("b", 4), ("d", 2)] {
        me.has_session(name, days, LARGE);
    }
    me
}

#[test]
fn the_oldest_content_goes_first_and_its_space_is_returned() {
    let me = with_five_sessions();
    let (counts, audit) = (me.counts(), me.json(&["audit"]));
    let preview = me.json(&["prune", "--max-size-mb", "2", "--dry-run"]);
    assert!(me.still_has("a") && me.bytes_on_disk() > 2 * MEBIBYTE);

    let pruned = me.json(&["prune", "--max-size-mb", "2"]);
    assert_eq!(pruned["pruned_sessions"], json!(["a", "b"]));
    assert_eq!(pruned["pruned_sessions"], preview["pruned_sessions"]);
    assert_eq!(["a", "b", "c", "e"].map(|it| me.still_has(it)), [false, false, true, true]);
    assert!(me.bytes_on_disk() < 2 * MEBIBYTE * 3 / 4);
    assert_eq!((me.counts(), me.json(&["audit"])), (counts, audit));
    assert!(me.text(&["show", "e", "--step", "1"]).contains("house rules"));
    assert!(me.text(&["prune", "--max-size-mb", "2"]).starts_with("Nothing to prune."));
}

#[test]
fn the_search_index_forgets_what_is_pruned_and_shrinks() {
    let me = with_five_sessions();
    let hits = |text| me.json(&["search", text]).as_array().unwrap().len();
    assert_eq!(["Answer to a", "Answer to e"].map(hits), [1, 1]);
    let before = me.bytes_on_disk();

    me.text(&["prune", "--content-days", "2"]);
    assert_eq!(["Answer to a", "Answer to e"].map(hits), [0, 1]);
    assert!(me.bytes_on_disk() < before / 3, "{} of {before}", me.bytes_on_disk());

    me.report("again", "coder", &finished_call("a-again", days_ago(0), "Answer to a."));
    assert_eq!(hits("Answer to a."), 1);
}

#[test]
fn live_pinned_and_unforwarded_sessions_are_kept() {
    let (me, endpoint) = (User::new(), Endpoint::start());
    me.has_session("pinned", 500, 1_000);
    me.has_session("plain", 3, 1_000);
    me.text(&["pin", "pinned"]);
    let [unfinished, _] = finished_call("live", Timestamp::now(), &noise("live", 1_000));
    me.report("live", "coder", &[unfinished]);
    endpoint.answer_by(|_| status(401));
    me.sets(&endpoint.settings());
    me.proxy().stop();
    me.has_session("owed", 4, 2 * MEBIBYTE as usize);

    let pruned = me.json(&["prune", "--max-size-mb", "1"]);
    assert_eq!(pruned["kept_sessions"], json!({"live": 1, "pinned": 1, "unforwarded": 1}));
    assert_eq!([&pruned["pruned_sessions"], &pruned["is_full"]], [&json!(["plain"]), &json!(true)]);
    assert!(["pinned", "live", "owed"].iter().all(|it| me.still_has(it)));

    endpoint.answer_by(|_| status(200));
    me.proxy().stop();
    assert_eq!(me.json(&["prune", "--max-size-mb", "1"])["pruned_sessions"], json!(["owed"]));
}

#[test]
fn metadata_lasts_400_days_and_what_has_gone_is_not_imported_again() {
    let me = User::new();
    let sessions = [("ancient", 401), ("old", 399)];
    let events =
        sessions.map(|(name, days)| finished_call(name, days_ago(days), &noise(name, 500)));
    let log = crate::import::jsonl(events.as_flattened());
    me.save("log.jsonl", &log);
    me.import();

    assert_eq!(me.json(&["prune"])["removed_sessions"], json!(["ancient"]));
    me.save("copy.jsonl", &log);
    me.import();
    assert_eq!((me.session_ids(), me.counts()), (json!(["old"]), json!([1, 1_000, 100])));
    assert_eq!(["ancient", "old"].map(|it| me.still_has(it)), [false, true]);
}

#[test]
fn a_running_recorder_stores_again_what_was_pruned_under_it() {
    let me = User::new();
    let proxy = me.proxy();
    let mut history = Vec::from_iter((0..40).map(|turn| user(&format!("turn {turn}"))));
    history.push(user(&noise("large", 2 * MEBIBYTE as usize)));
    proxy.exchange(call(&history).in_session("first"), answer(assistant("Yes.")));
    me.report("first", "coder", &[end("first", Timestamp::now())]);
    assert_eq!(me.json(&["prune", "--max-size-mb", "1"])["pruned_sessions"], json!(["first"]));
    assert!(!me.records().contains("turn 7"));

    history.pop();
    proxy.exchange(call(&history).in_session("second"), answer(assistant("Yes.")));
    let step = &me.json(&["show", "second", "--step", "1"])["steps"][0];
    assert_eq!(step["raw_request"]["messages"], json!(history));
}

#[test]
fn an_image_stays_for_as_long_as_a_message_shows_it() {
    let me = User::new();
    let image = |seed| [b"\x89PNG\r\n\x1a\n", noise(seed, 500).as_bytes()].concat();
    let proxy = me.proxy();
    for session in ["kept", "dropped"] {
        let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image(session)));
        let content = json!([{"type": "image_url", "image_url": {"url": url}}]);
        let request = call(&[json!({"role": "user", "content": content})]).in_session(session);
        proxy.exchange(request, answer(assistant("A cat.")));
    }
    proxy.stop();
    me.text(&["prune", "--session", "dropped", "--yes"]);
    assert_eq!(["kept", "dropped"].map(|it| me.still_has(it)), [true, false]);
}

#[test]
fn a_workspace_has_no_say_in_retention_even_when_it_is_trusted() {
    let me = User::new();
    me.has_session("old", 30, 500);
    me.save("wakeline.toml", "[retention]\ncontent_days = 1");
    me.text(&["config", "trust"]);
    let said = me.text(&["prune"]);
    assert!(said.starts_with("Nothing to prune.") && said.contains("is ignored"), "{said}");
}

#[test]
fn bad_limits_are_named() {
    let me = User::new();
    for (setting, cause) in [
        ("max_size_mb = '2GB'", "max_size_mb"),
        ("content_days = -1", "content_days"),
        ("max_size = 5", "unknown field"),
        ("sample_thoughts = 10", "from 0 to 1"),
    ] {
        me.sets(&format!("[retention]\n{setting}"));
        let (_, error) = me.failure(&["prune"]);
        assert!(error.contains(cause), "{setting}: {error}");
    }
}
