//! Tags, notes and pins that are given afterwards, and the filters on them and on checks.

use serde_json::{Value, json};

use crate::events::assert_round_trip;
use crate::support::chat::{answer, assistant, call, user};
use crate::support::events::{event, model_call, pick};
use crate::support::{User, column};

const SECRET: &str = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789ABCD";

fn marks(me: &User, session: &str) -> Value {
    let session = me.json(&["tag", session]);
    json!([session["tags"], session["pinned"], column(&session["notes"], "text")])
}

fn listed(me: &User, filter: &[&str]) -> Value {
    column(&me.json(&[&["sessions"], filter].concat()), "id")
}

#[test]
fn they_show_and_filter_and_leave_the_session_as_it_was() {
    let me = User::new();
    me.report("old", "coder", &[model_call((0, 1), json!({"tags": {"draft": "", "team": "a"}}))]);
    me.report("other", "coder", &[model_call((5, 1), json!({}))]);
    let course = || {
        pick(&me.json(&["show", "old"]), "session/status session/started_at session/ended_at steps")
    };
    let before = course();

    me.text(&["tag", "old", "good", "team=b", "--remove", "draft"]);
    me.text(&["note", "old", "Wrong", "turn"]);
    let notes = me.json(&["note", "old", &format!("Used {SECRET}\x1b[2J")])["notes"].take();
    me.text(&["note", "old", "--remove", &notes[0]["id"].as_str().unwrap()[..6]]);
    me.text(&["pin", "old"]);

    let expected = json!([{"good": "", "team": "b"}, true, [notes[1]["text"]]]);
    assert_eq!((marks(&me, "old"), course()), (expected, before));
    assert_eq!(notes[1]["author"], "ann");
    assert!(!me.all_stored().contains(SECRET));
    let shown = me.text(&["show", "old"]);
    assert!(shown.contains("pinned") && shown.contains("Used ") && !shown.contains('\x1b'));
    assert!(me.text(&["sessions"]).contains("good team=b  [pinned] [1 note]"));
    assert_eq!(listed(&me, &["--pinned", "--tag", "team=b"]), json!(["old"]));
    assert_eq!(listed(&me, &["--tag", "draft"]), json!([]));

    assert!(!me.text(&["export"]).contains("Wrong turn"));
    assert_round_trip(&me, 1);
    me.text(&["unpin", "old"]);
    assert_eq!(listed(&me, &["--pinned"]), json!([]));
    assert!(me.failure(&["note", "old", "--remove", "zz"]).1.contains("no note starts with `zz`"));
}

#[test]
fn they_outlast_a_live_sessions_calls_its_new_name_and_a_rebuild() {
    let me = User::new();
    let run = me.run(&["--tag", "draft", "--tag", "team=a"]);
    me.text(&["tag", "last", "team=b", "--remove", "draft"]);
    me.text(&["pin", "last"]);
    run.exchange(call(&[user("Hi")]).in_session("named"), answer(assistant("Hello")));
    run.stop();
    me.report("named", "coder", &[json!({"type": "tags", "tags": {"draft": "", "team": "c"}})]);

    let expected = json!([{"team": "b"}, true, []]);
    assert_eq!((listed(&me, &[]), marks(&me, "named")), (json!(["named"]), expected.clone()));
    me.lock_store().execute_batch("UPDATE fold SET version = 0; COMMIT").unwrap();
    assert_eq!((listed(&me, &[]), marks(&me, "named")), (json!(["named"]), expected));
}

#[test]
fn those_of_two_sessions_add_up_when_they_turn_out_to_be_one() {
    let me = User::new();
    let run = me.run(&[]);
    me.text(&["tag", "last", "good"]);
    me.report("logged", "coder", &[model_call((0, 1), json!({}))]);
    me.text(&["pin", "logged"]);
    run.exchange(call(&[user("Hi")]).in_session("logged"), answer(assistant("Hello")));
    run.stop();
    assert_eq!(listed(&me, &["--pinned", "--tag", "good"]), json!(["logged"]));
}

#[test]
fn the_api_changes_them_and_refuses_what_makes_no_sense() {
    let me = User::new();
    me.report("s", "coder", &[model_call((0, 1), json!({"tags": {"draft": ""}}))]);
    let server = me.serve(&[]);
    assert_eq!(server.read("sessions?pinned=true")["total"], 0);
    let change = json!({"tags": {"a": "1"}, "untag": ["draft"], "note": "Fine", "pinned": true});
    let session = server.tell("sessions/s/marks", &change).json();
    assert_eq!(pick(&session, "tags pinned notes/0/text"), json!([{"a": "1"}, true, "Fine"]));
    assert_eq!(server.read("sessions?pinned=true&tag=a")["sessions"][0]["notes"], session["notes"]);

    let removal = json!({"remove_note": session["notes"][0]["id"]});
    assert_eq!(server.tell("sessions/s/marks", &removal).json()["notes"], json!([]));
    assert_eq!(server.tell("sessions/s/marks", &removal).status, 404);
    assert_eq!(server.tell("sessions/nobody/marks", &change).status, 404);
    for bad in [json!({"pin": true}), json!({"note": " "}), json!({"tags": {"": "x"}})] {
        assert_eq!(server.tell("sessions/s/marks", &bad).status, 400, "{bad}");
    }
    server.stop();
}

#[test]
fn the_quota_spares_a_pinned_sessions_checkpoints_until_it_is_unpinned() {
    let me = User::with_settings("[checkpoints]\nquota_mb = 2");
    let run = || me.text(&["run", "--", "sh", "-c", "head -c 450000 /dev/urandom > noise"]);
    run();
    let id = me.json(&["pin", "last"])["id"].as_str().unwrap().to_owned();
    let has_checkpoints = || me.output(&["checkpoint", "list", &id]).status.success();
    (0..4).for_each(|_| drop(run()));
    assert!(has_checkpoints());
    me.text(&["unpin", &id]);
    (0..2).for_each(|_| drop(run()));
    assert!(!has_checkpoints());
}

#[test]
fn checks_go_by_the_last_run_of_each_hard_one() {
    let me = User::new();
    let check = |at, name, status, hard| {
        event("check", (at, 1), json!({"name": name, "status": status, "hard": hard}))
    };
    for (session, checks) in [
        (
            "mended",
            vec![
                check(0, "t", "error", true),
                check(20, "t", "ok", true),
                check(22, "lint", "error", false),
            ],
        ),
        ("broken", vec![check(0, "t", "ok", true), check(20, "t", "error", true)]),
        ("cut", vec![check(0, "t", "ok", true)]),
        ("undecided", vec![check(20, "t", "ok", true), check(22, "judge", "cancelled", true)]),
        ("unchecked", vec![]),
    ] {
        me.report(session, "coder", &[vec![model_call((10, 1), json!({}))], checks].concat());
    }
    assert_eq!(listed(&me, &["--checks", "passed", "--limit", "1"]), json!(["mended"]));
    assert_eq!(listed(&me, &["--checks", "failed"]), json!(["broken"]));
    let server = me.serve(&[]);
    assert_eq!(column(&server.read("sessions?checks=passed")["sessions"], "id"), json!(["mended"]));
    server.stop();
}

#[test]
fn a_tag_that_assigns_a_secret_is_redacted_from_any_source() {
    let (me, tag) = (User::new(), "DB_PASSWORD=hunter2hunter2");
    let tags = json!({"DB_PASSWORD": "hunter2hunter2", "secret": "no", "ticket": "APP-7"});
    me.report("told", "coder", &[model_call((0, 1), json!({"tags": tags}))]);
    me.text(&["tag", "told", &format!("OTHER_{tag}")]);
    me.text(&["run", "--tag", tag, "--", "true"]);

    assert!(!me.all_stored().contains("hunter2"));
    let tags = me.json(&["tag", "told"])["tags"].take();
    assert_eq!(pick(&tags, "secret ticket"), json!(["no", "APP-7"]));
    assert!(tags["DB_PASSWORD"].as_str().unwrap().starts_with("[redacted:"));
}

#[test]
fn a_removal_that_could_take_the_wrong_one_is_refused() {
    let me = User::new();
    me.report("s", "coder", &[model_call((0, 1), json!({"tags": {"ticket": "2"}}))]);
    me.text(&["note", "s", "Keep"]);

    assert!(me.failure(&["note", "s", "--remove", ""]).1.contains("--remove"));
    assert!(me.failure(&["tag", "s", "--remove", "ticket=1"]).1.contains("only the tag's name"));
    assert!(me.failure(&["tag", "s", &"x".repeat(20_000)]).1.contains("the tags that are given"));
    assert_eq!(marks(&me, "s"), json!([{"ticket": "2"}, false, ["Keep"]]));
}
