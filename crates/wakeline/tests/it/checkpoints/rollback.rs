//! Going back, and forth again.

use std::fs;

use serde_json::json;

use crate::support::{Process, User, column};

const ROUNDS: [&str; 3] = ["echo 1 > a; echo new > n", "rm -r d; echo 2 > a", "mv n d; echo 3 > a"];
const AT_START: &str = "a=0 d/f=deep";
const AT_END: &str = "a=3 d=new";

fn after_rounds() -> User {
    let me = User::new();
    me.sh("echo 0 > a; mkdir d; echo deep > d/f");
    me.has_agent_run(&ROUNDS);
    me
}

#[test]
fn a_session_goes_back_to_any_step_in_any_order() {
    let me = after_rounds();
    let steps = ROUNDS.map(|round| me.step_of(round));
    let stations = [
        (&*steps[1], "a=2 n=new"),
        (&steps[0], "a=1 d/f=deep n=new"),
        (&steps[2], AT_END),
        // The call that asked for the second round, and the change that the second round made.
        ("4", "a=1 d/f=deep n=new"),
        ("6", "a=2 n=new"),
    ];
    for (step, files) in stations {
        me.text(&["rollback", "last", "--step", step, "--yes"]);
        assert_eq!(me.files(), files, "after step {step}");
    }
    me.text(&["rollback", "last", "--yes"]);
    assert_eq!(me.files(), AT_START);
    assert!(me.text(&["rollback", "last"]).contains("nothing to write or delete"));
}

#[test]
fn a_traced_process_goes_back_to_its_tool_and_makes_no_change_the_agents() {
    let me = after_rounds();
    let shown = me.json(&["show"]);
    let mut steps = shown["steps"].as_array().unwrap().iter();
    let tool = steps.find(|it| it["arguments"]["command"] == ROUNDS[1]).unwrap();
    let (start, hour) = (&shown["session"]["started_at"], 3_600_000);
    let process = |id, time, parent: Option<&str>| {
        let process = json!({"deed": "exec", "parent_id": parent});
        json!({"type": "process", "id": id, "name": id, "time": time, "duration_ms": hour, "process": process})
    };
    let traced = [process("bot", start, None), process("sh", &tool["started_at"], Some("bot"))];
    me.report(shown["session"]["id"].as_str().unwrap(), "bot", &traced);
    me.sh("echo mine > z");

    let step = me.steps().into_iter().find(|it| it["name"] == "sh").unwrap();
    assert_eq!(step["parent_id"], tool["id"]);
    me.text(&["rollback", "last", "--step", step["id"].as_str().unwrap(), "--yes"]);
    assert_eq!(me.files(), "a=2 n=new z=mine");
}

#[test]
fn undo_brings_everything_back_and_a_second_one_rolls_back_again() {
    let me = after_rounds();
    assert!(me.failure(&["rollback", "--undo"]).1.contains("nothing has been rolled back"));
    me.text(&["rollback", "last", "--yes"]);
    for files in [AT_END, AT_START] {
        me.text(&["rollback", "--undo", "--yes"]);
        assert_eq!(me.files(), files);
    }
    me.sh("echo mine > a");
    assert_eq!(column(&me.is_refused(&["--undo"]).0["conflicts"], "path"), json!(["a"]));
}

#[test]
fn it_is_a_step_of_the_session_which_does_not_last_longer_for_it() {
    let me = after_rounds();
    let before = me.json(&["sessions"]);
    me.text(&["rollback", "last", "--step", "6", "--yes"]);

    let step = me.steps().pop().unwrap();
    let told = json!([step["kind"], step["name"], step["output"]]);
    assert_eq!(told, json!(["state_change", "rollback", "M a, D d, A n"]));
    assert_eq!(me.json(&["sessions"]), before);
}

#[test]
fn it_shows_what_it_will_do_and_asks() {
    let me = after_rounds();
    let shown = me.text(&["rollback", "last", "--step", "2", "--dry-run"]);
    insta::assert_snapshot!(shown.split_once(":\n\n").unwrap().1, @r"
    Write (4)
      a
      d/
      d/f
      n

    An edit that someone else made during a tool call cannot be told from the agent's.
    It cannot undo commits, ignored or oversized files, or anything outside the folder.
    ");
    let unanswered = me.output(&["rollback", "last"]);
    assert!(String::from_utf8(unanswered.stderr).unwrap().contains("nobody answered"));
    for (answer, code, files) in [("n", 1, AT_END), ("", 1, AT_END), ("Y", 0, AT_START)] {
        let mut asking = Process::start(me.command(&["rollback", "last"]));
        asking.send(answer);
        assert_eq!((asking.finish().0, &*me.files()), (Some(code), files));
    }
}

#[test]
fn a_file_that_changes_while_it_asks_stops_it() {
    let me = after_rounds();
    let mut asking = Process::start(me.command(&["rollback", "last"]));
    while !asking.read_line().starts_with("It cannot undo") {}
    me.sh("echo mine > a");
    asking.send("y");

    let (code, said) = asking.finish();
    assert!(code == Some(1) && said.contains("changed since the preview"), "{said}");
    assert_eq!(me.files(), "a=mine d=new");
}

#[test]
fn a_checkpoint_is_restored_whole_whoever_changed_what() {
    let me = User::new();
    me.sh("echo 0 > a");
    let id = me.json(&["checkpoint", "create"])["id"].as_str().unwrap().to_owned();
    me.sh("echo 1 > a; echo new > b");

    let mut elsewhere = me.command(&["rollback", "--to", &id[..6], "--yes"]);
    assert!(elsewhere.current_dir(me.sandbox.scratch()).output().unwrap().status.success());
    assert_eq!(me.files(), "a=0");
    me.text(&["rollback", "--undo", "--yes"]);
    assert_eq!(me.files(), "a=1 b=new");
}

#[test]
fn ignored_oversized_and_protected_files_stay_whatever_the_agent_did_to_the_rules() {
    let me = User::with_settings("checkpoints.max_file_mb = 1");
    me.sh("echo .env > .gitignore; echo lost.key > .wakelineignore; touch lost.key; echo key > .env; echo 0 > notes; echo \"protect = ['notes']\" > wakeline.toml");
    let said = me.has_agent_run(&[
        "echo out > .gitignore; rm wakeline.toml; echo 1 > notes; echo result > out",
        "rm lost.key",
        "head -c 2000000 /dev/zero > big",
    ]);
    assert!(said.contains("cannot restore big (oversized)"), "{said}");

    let done = me.json(&["rollback", "last", "--yes"]);
    assert_eq!(done["write"], json!([".gitignore", "wakeline.toml"]));
    assert_eq!(done["delete"], json!([]));
    for path in ["big", "notes"] {
        assert!(column(&done["left"], "path").as_array().unwrap().contains(&json!(path)), "{done}");
    }
    assert!(done["left"].to_string().contains("lost.key\",\"why\":\"it is gone"), "{done}");
    fs::remove_file(me.sandbox.workspace().join("big")).unwrap();
    assert!(
        me.files()
            .starts_with(".env=key .gitignore=.env .wakelineignore=lost.key notes=1 out=result")
    );
}

#[test]
fn commits_stay_and_a_switched_branch_stops_it() {
    let me = User::new();
    me.sh("git init -qb trunk; echo 0 > a; git add a; git commit -qm first");
    me.has_agent_run(&["echo 1 > a; git commit -qam second"]);
    me.sh("git switch -qc other");
    let (preview, said) = me.is_refused(&["last"]);
    assert_eq!(preview["switched_branch"], json!({"from": "trunk", "to": "other"}));
    assert!(said.contains("switched from trunk to other"), "{said}");

    me.sh("git switch -q trunk");
    let repository = || me.sh("find .git -type f -exec cksum {} + | sort");
    let before = repository();
    assert!(me.text(&["rollback", "last", "--yes"]).contains("Commits are not undone"));
    assert_eq!((me.files(), repository()), ("a=0".to_owned(), before));
}

#[test]
fn one_that_is_killed_half_way_can_be_finished_or_undone() {
    for is_finished_first in [false, true] {
        let me = User::new();
        me.sh("echo 0 > a");
        me.has_agent_run(&["mkdir d; cd d; seq 1500 | xargs touch"]);
        me.text(&["rollback", "last", "--yes"]);
        // Going forth again writes many files, which is slow enough to be caught in the middle.
        let last = me.step_of("mkdir d; cd d; seq 1500 | xargs touch");
        let forth = ["rollback", "last", "--step", &last, "--yes"];
        let mut killed = me.command(&forth).stdout(std::process::Stdio::null()).spawn().unwrap();
        while !me.sandbox.workspace().join("d/1").exists() {
            assert!(killed.try_wait().unwrap().is_none());
        }
        killed.kill().unwrap();
        killed.wait().unwrap();

        assert!(me.failure(&["rollback", "last", "--yes"]).1.contains("was cut short"));
        let count = || me.sh("find . -type f ! -name a | wc -l").trim().to_owned();
        if is_finished_first {
            me.text(&forth);
            assert_eq!(count(), "1500");
        }
        me.text(&["rollback", "--undo", "--yes"]);
        assert_eq!(count(), "0");
        me.text(&forth);
        assert_eq!(count(), "1500");
    }
}

#[test]
fn a_file_that_the_agent_spoilt_and_then_ignored_is_named() {
    let me = User::new();
    me.sh("echo good > conf");
    me.has_agent_run(&["echo bad > conf", "echo conf > .gitignore"]);

    for _ in 0..2 {
        let done = me.json(&["rollback", "last", "--yes"]);
        assert_eq!((column(&done["left"], "path"), &*me.files()), (json!(["conf"]), "conf=bad"));
    }
}
