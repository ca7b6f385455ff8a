use serde_json::{Value, json};

use crate::support::chat::{answer, call, tool_call, user};
use crate::support::events::pick;
use crate::support::{User, column, wait_until};

fn deeds(me: &User, flags: &[&str]) -> Value {
    me.json(&[&["audit", "--type", "deed"], flags].concat())
}

#[test]
fn a_rollback_and_the_life_of_a_token_stand_among_the_steps() {
    let me = User::new();
    me.has_agent_run(&["echo 1 > a"]);
    let session = me.json(&["sessions"])[0]["id"].take();
    me.json(&["rollback", "last", "--dry-run"]);
    me.json(&["rollback", "last", "--yes"]);
    me.key("ci", "ingest", "default");
    me.key("elsewhere", "read", "lab");
    me.text(&["access", "revoke", "ci"]);

    let entries = me.json(&["audit", "--limit", "4"]);
    assert_eq!(
        column(&entries, "name"),
        json!(["token_revoked", "token_created", "rollback", "gpt-4o"])
    );
    assert_eq!(
        pick(&entries[2], "type user session_id input"),
        json!(["deed", "ann", session, "the session: 0 written, 1 deleted"])
    );
    assert_eq!(column(&deeds(&me, &["--session", "last"]), "name"), json!(["rollback"]));
    for flags in [["--user", "bo"], ["--agent", "none"], ["--model", "gpt-4o"], ["--last", "1ms"]] {
        assert_eq!(deeds(&me, &flags), json!([]), "{flags:?}");
    }
    assert!(me.text(&["audit", "--csv"]).contains(r#""ci, with the role ingest""#));
    let page = me.serve(&[]).read("audit?offset=2&limit=2");
    assert_eq!(column(&page["entries"], "name"), json!(["rollback", "gpt-4o"]));
}

#[test]
fn an_approval_is_put_down_to_whoever_answered_in_the_runs_project() {
    let me = User::with_settings("[[heal.approve.rules]]\nname = 'deleting'\ncommand = '^rm '");
    let run = me.run(&["--heal", "--project", "shop"]);
    let waiting = me.upstream.begin(&run.url, call(&[user("tidy up")]).in_session("tidy"));
    me.upstream.answer_next(answer(tool_call("c1", "rm a")));
    wait_until(|| !me.json(&["approve"])[0].is_null());
    let id = me.json(&["approve"])[0]["id"].as_str().unwrap().to_owned();
    assert!(me.command(&["approve", &id]).env("USER", "bo").output().unwrap().status.success());
    assert_eq!(waiting.response().0, 200);
    me.text(&["steer", "tidy", "pause", "--project", "shop"]);

    let done = deeds(&me, &["--project", "shop"]);
    assert_eq!(pick(&done[0], "name user input"), json!(["steering", "ann", "pause"]));
    assert_eq!(pick(&done[1], "name user session_id"), json!(["approval", "bo", "tidy"]));
    assert_eq!(deeds(&me, &[]), json!([]));
}
