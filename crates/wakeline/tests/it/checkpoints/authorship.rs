//! Undoing a session spares what others did.

use std::thread::sleep;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use crate::support::chat::{self, call};
use crate::support::events::with;
use crate::support::{Answer, User, column, wait_until};

/// Lets the clock of files, which lags by a tick, catch up.
fn tick() {
    sleep(Duration::from_millis(30));
}

#[test]
fn edits_between_turns_and_after_the_session_are_spared() {
    let me = User::new();
    me.sh("echo 0 > agents; echo 0 > between; echo 0 > doomed");
    let mut agent = me.agent(&[]);
    agent.runs("echo 1 > agents; mkdir d; echo 1 > d/agents");
    agent.ends_turn();
    me.sh("echo mine > between; rm doomed");
    agent.runs("echo 2 > agents");
    agent.finish();
    me.sh("echo mine > d/later");

    let done = me.json(&["rollback", "last", "--yes"]);
    assert_eq!(done["spared"], json!(["between", "d/later", "doomed"]));
    assert_eq!(me.files(), "agents=0 between=mine d/later=mine");
}

#[test]
fn an_edit_while_the_model_thinks_is_spared_and_one_as_soon_as_the_call_is_out_is_not() {
    let me = User::new();
    let mut agent = me.agent(&[]);
    let mut asked = chat::tool_call("c", "make");
    let thinking = Answer::events(&[chat::delta("Hm.")]);
    me.sh("echo 0 > before");
    let stream = me.upstream.open(&agent.run.url, call(&agent.messages), thinking);
    // Or the snapshot that the request has set off may still find the edit.
    wait_until(|| me.steps().iter().any(|step| step["output"] == "A before"));
    me.sh("echo mine > mine");
    agent.messages.extend([asked.clone(), chat::tool_result("c", "ok")]);
    asked["tool_calls"][0]["index"] = 0.into();
    let stream = stream.pass(Answer::events(&[json!({"choices": [{"delta": asked}]})]).body);
    me.sh("echo 1 > agents");
    tick();
    assert!(stream.pass(Answer::events(&chat::last_events()).body).end());
    agent.finish();

    let steps = me.steps();
    let first = |field: &str, value: &str| steps.iter().find(|it| it[field] == value).unwrap();
    assert_eq!(first("output", "A mine")["parent_id"], first("kind", "model")["id"]);
    me.text(&["rollback", "last", "--yes"]);
    assert_eq!(me.files(), "before=0 mine=mine");
}

#[test]
fn a_file_that_both_changed_is_a_conflict() {
    let me = User::new();
    me.sh("echo 0 > both; echo 0 > agents");
    me.has_agent_run(&["echo 1 > both; echo 1 > agents"]);
    me.sh("echo mine >> both");

    let (preview, said) = me.is_refused(&["last"]);
    assert_eq!(column(&preview["conflicts"], "path"), json!(["both"]));
    assert!(said.contains("conflict in both, so nothing was changed"), "{said}");
    me.text(&["rollback", "last", "--yes", "--skip-conflicts"]);
    assert_eq!(me.files(), "agents=0 both=1\nmine");
}

#[test]
fn a_change_while_an_approval_waited_is_kept_unless_asked_for() {
    let me = User::new();
    let mut agent = me.agent(&[]);
    agent.is_asked_to_run("make");
    let id = me.json(&["sessions"])[0]["id"].as_str().unwrap().to_owned();
    let asked = json!({"type": "approval", "name": "shell", "call_id": "call-1"});
    me.report(&id, "sh", std::slice::from_ref(&asked));
    tick();
    me.sh("echo mine > waiting");
    tick();
    me.report(&id, "sh", &[with(asked, json!({"decision": "approved"}))]);
    me.sh("echo 1 > agents");
    agent.finish();

    let done = me.json(&["rollback", "last", "--yes"]);
    assert_eq!(done["unsure"], json!([{"path": "waiting", "why": "approval"}]));
    assert_eq!(me.files(), "waiting=mine");
    me.text(&["rollback", "last", "--yes", "--include-unsure"]);
    assert_eq!(me.files(), "");
}

#[test]
fn so_is_one_while_another_session_was_live_in_the_folder() {
    let me = User::new();
    let mut agent = me.agent(&[]);
    agent.runs("echo 1 > alone");
    agent.ends_turn();
    let id = me.json(&["sessions"])[0]["id"].as_str().unwrap().to_owned();
    let mut other = me.agent(&[]);
    other.runs("echo 1 > others");
    agent.runs("echo 1 > together");
    other.finish();
    agent.finish();

    let done = me.json(&["rollback", &id, "--yes"]);
    assert_eq!(done["unsure"], json!([{"path": "together", "why": "other_session"}]));
    assert_eq!(me.files(), "others=1 together=1");
}

#[test]
fn what_a_killed_agent_did_last_is_its_own_but_not_for_sure_if_wakeline_died_too() {
    for is_wakeline_killed in [false, true] {
        let me = User::new();
        let mut agent = me.agent(&[]);
        agent.runs("echo 1 > first");
        agent.runs("echo 1 > last");
        me.json(&["sessions"]);
        match is_wakeline_killed {
            true => agent.run.process.signal(Signal::KILL),
            false => agent.run.process.send("kill -KILL $$"),
        }
        agent.run.process.finish();

        let done = me.json(&["rollback", "last", "--yes"]);
        let (unsure, files) = match is_wakeline_killed {
            true => (json!(["unrecorded"]), "last=1"),
            false => (json!([]), ""),
        };
        assert_eq!((column(&done["unsure"], "why"), &*me.files()), (unsure, files));
    }
}

#[test]
fn a_live_session_can_be_rolled_back_and_goes_on_from_there() {
    let me = User::new();
    let mut agent = me.agent(&[]);
    agent.runs("echo 1 > a");
    agent.runs("echo 2 > a");
    agent.ends_turn();
    let said = me.text(&["rollback", "last", "--step", "2", "--yes"]);
    assert!(said.contains("still runs") && me.files() == "a=1", "{said}");
    agent.runs("echo 3 >> a");
    agent.finish();

    me.text(&["rollback", "last", "--yes"]);
    assert_eq!(me.files(), "");
}

#[test]
fn a_moved_file_that_cannot_go_back_is_not_deleted() {
    let me = User::with_settings("protect = ['./notes']");
    me.sh("echo .env > .gitignore; echo key > .env; mkdir notes; echo n > notes/n; echo 0 > a; echo x > ../x");
    tick();
    let mut agent = me.agent(&[]);
    agent.runs("echo 1 >> a; mv a b; echo own > draft");
    agent.runs("mv draft final; mv .env env; mv notes docs");
    agent.runs("mv ../x x");
    agent.ends_turn();
    me.sh("echo mine > mine");
    agent.runs("mv mine moved");
    agent.finish();

    assert_eq!(column(&me.is_refused(&["last"]).0["conflicts"], "path"), json!(["mine"]));
    me.text(&["rollback", "last", "--yes", "--skip-conflicts"]);
    assert_eq!(me.files(), ".gitignore=.env a=0 docs/n=n env=key moved=mine x=x");
}

#[test]
fn a_tool_call_that_the_agent_walks_away_from_does_not_stay_open() {
    let me = User::new();
    let mut agent = me.agent(&[]);
    agent.is_asked_to_run("attempt_completion");
    me.sh("echo mine > meanwhile");
    agent.messages = vec![chat::user("Something else")];
    agent.runs("echo 1 > agents");
    agent.ends_turn();
    me.sh("echo mine > later");
    agent.finish();

    let done = me.json(&["rollback", "last", "--yes"]);
    assert_eq!(done["unsure"], json!([{"path": "meanwhile", "why": "abandoned"}]));
    assert_eq!(me.files(), "later=mine meanwhile=mine");
}
