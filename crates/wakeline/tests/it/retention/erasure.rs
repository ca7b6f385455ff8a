//! `prune --session` and `prune --user`.

use serde_json::{Value, json};

use super::{days_ago, finished_call};
use crate::import::jsonl;
use crate::support::User;
use crate::support::chat::{answer, assistant, call, hello, user};
use crate::support::events::with;

const SECRET: &str = "my diagnosis is zygomycosis";

fn events_of(session: &str, user: &str, prompt: &str) -> Vec<Value> {
    let of_user = |event| with(event, json!({"user": user}));
    finished_call(session, days_ago(1), prompt).map(of_user).to_vec()
}

fn with_two_users() -> (User, String) {
    let sessions = [("s1", "mallory", SECRET), ("s2", "mallory", "Hello"), ("s3", "bob", "Hello")];
    let log = jsonl(&sessions.map(|(name, user, prompt)| events_of(name, user, prompt)).concat());
    let me = User::new();
    me.save("log.jsonl", &log);
    me.import();
    (me, log)
}

#[test]
fn no_byte_of_an_erased_session_is_left_while_a_server_runs() {
    let (me, _) = with_two_users();
    let _server = me.serve(&[]);
    me.text(&["note", "s1", "told nobody but zygomycosis.org"]);
    me.text(&["pin", "s1"]);
    for report in [&["stats"][..], &["insights"], &["search", "zygomycosis"]] {
        me.text(report);
    }
    assert!(me.all_stored().contains("zygomycosis"));

    let erasure = me.json(&["prune", "--session", "s1", "--yes"]);
    assert_eq!([&erasure["sessions"], &erasure["pinned"]], [&json!(["s1"]); 2]);
    assert!(!me.all_stored().contains("zygomycosis"));
    assert_eq!(me.json(&["search", "zygomycosis"]), json!([]));
    assert_eq!(me.json(&["search", "house rules"]).as_array().unwrap().len(), 2);
    assert_eq!(me.counts(), json!([2, 2_000, 200]));
}

#[test]
fn neither_its_log_nor_its_export_brings_a_session_back() {
    let (me, log) = with_two_users();
    let exports = ["jsonl", "otlp", "atif"].map(|format| {
        let content = if format == "otlp" { &["--content", "full"][..] } else { &[] };
        (format, me.output(&[&["export", "s1", "--format", format], content].concat()).stdout)
    });
    me.text(&["prune", "--session", "s1", "--yes"]);

    me.save("copy.jsonl", log);
    for (format, export) in exports {
        assert!(String::from_utf8_lossy(&export).contains(SECRET), "{format}");
        me.save(&format!("{format}.jsonl"), export);
    }
    me.import();
    assert_eq!(me.counts(), json!([2, 2_000, 200]));
    assert!(!me.all_stored().contains("zygomycosis"));
}

#[test]
fn a_user_is_erased_up_to_now_and_what_they_do_later_is_recorded() {
    let (me, _) = with_two_users();
    me.text(&["prune", "--user", "mallory", "--yes"]);
    me.report("unseen", "coder", &events_of("unseen", "mallory", SECRET));
    assert_eq!(me.session_ids(), json!(["s3"]));
    assert!(!me.all_stored().contains("mallory"));
    assert!(me.text(&["show", "s3", "--step", "1"]).contains("Hello"));

    me.report("later", "coder", &[json!({"type": "thought", "user": "mallory", "text": "Back."})]);
    assert_eq!(me.session_ids(), json!(["later", "s3"]));
}

#[test]
fn a_conversation_that_goes_on_after_its_erasure_is_a_new_session() {
    let me = User::new();
    let (proxy, (first, reply)) = (me.proxy(), hello());
    proxy.exchange(first, reply);
    let erased = me.json(&["prune", "--session", "last", "--yes"])["sessions"].take();

    let history = [user("hi"), assistant("Hello!"), user("more")];
    proxy.exchange(call(&history), answer(assistant("No.")));
    let shown = me.json(&["show", "last", "--step", "1"]);
    assert_ne!(shown["session"]["id"], erased[0]);
    assert_eq!(shown["steps"][0]["raw_request"]["messages"], json!(history));
}

#[test]
fn replays_go_with_their_origin_and_forks_are_named() {
    let (me, _) = with_two_users();
    me.report("replay", "coder", &[json!({"type": "session_start", "replay_of": "s1"})]);
    me.report("fork", "coder", &[json!({"type": "session_start", "forked_from": "s1"})]);
    let erasure = me.json(&["prune", "--session", "s1", "--dry-run"]);
    assert_eq!(
        [&erasure["sessions"], &erasure["forks"]],
        [&json!(["s1", "replay"]), &json!(["fork"])]
    );
    assert!(me.records().contains(SECRET));
}

#[test]
fn nothing_is_erased_unasked_or_from_under_a_run() {
    let (me, _) = with_two_users();
    let run = me.run(&[]);
    let (request, reply) = hello();
    run.exchange(request, reply);
    let before = me.session_ids();
    for (arguments, cause) in [
        (&["--session", "s1"][..], "--yes does not ask"),
        (&["--session", "s", "--yes"], "several sessions"),
        (&["--session", "", "--yes"], "a value is required"),
        (&["--user", "mall", "--yes"], "no session is of the user `mall`"),
        (&["--user", "bob", "--content-days", "1", "--yes"], "cannot be used with"),
        (&["--session", "last", "--yes"], "still being recorded"),
    ] {
        let (_, error) = me.failure(&[&["prune"], arguments].concat());
        assert!(error.contains(cause), "{arguments:?}: {error}");
    }
    assert_eq!(me.session_ids(), before);
}
