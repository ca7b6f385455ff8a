//! What `run` takes, and when it does not.

use serde_json::{Value, json};

use crate::support::{User, column};

fn changes(me: &User) -> Vec<Value> {
    me.steps().into_iter().filter(|step| step["kind"] == "state_change").collect()
}

#[test]
fn each_turn_and_each_round_of_tools_has_a_checkpoint() {
    let me = User::new();
    me.sh("echo one > a");
    let mut agent = me.agent(&[]);
    agent.runs("echo two > a; echo new > b");
    agent.runs("true");
    agent.ends_turn();
    agent.runs("rm a");
    let said = agent.finish();

    assert!(said.contains("2 files changed. Undo it with: wakeline rollback"), "{said}");
    let listed = me.json(&["checkpoint", "list", "last"]);
    let rows = listed.as_array().unwrap().iter().rev();
    let rows =
        rows.map(|it| format!("{} {} {}", it["occasion"], it["step_number"], it["changed_files"]));
    insta::assert_snapshot!(Vec::from_iter(rows).join("\n").replace('"', ""), @r"
    run_start null 0
    turn_start null 0
    after_tools 2 2
    after_tools 5 0
    turn_end 6 0
    turn_start 6 0
    after_tools 8 1
    turn_end 10 0
    run_end 10 0
    ");
    assert_eq!(me.json(&["checkpoint", "list"]), listed);
}

#[test]
fn a_change_is_a_step_under_its_tool_with_its_files_and_diff() {
    let me = User::new();
    me.sh("echo one > a; echo old > gone");
    me.has_agent_run(&[
        "echo two > a; rm gone; mkdir d; echo API_TOKEN=hunter2hunter2hunter2 > d/new",
    ]);

    let steps = me.steps();
    assert_eq!(column(&json!(steps), "kind"), json!(["model", "tool", "state_change", "model"]));
    assert_eq!(steps[2]["parent_id"], steps[1]["id"]);
    assert_eq!(steps[2]["output"], "M a, A d/new, D gone");
    for step in ["2", "3"] {
        let files = &me.json(&["show", "last", "--step", step])["changes"]["files"];
        assert_eq!(column(files, "change"), json!(["modified", "added", "deleted"]));
        assert_eq!(files[0]["diff"]["text"], "@@ -1 +1 @@\n-one\n+two\n");
    }
    let shown = me.text(&["show", "last", "--step", "3"]);
    assert!(shown.contains("modified a  +1 -1\n@@ -1 +1 @@\n-one\n+two\n"), "{shown}");
    assert!(shown.contains("+API_TOKEN=[redacted"), "{shown}");
}

#[test]
fn the_ledger_gets_no_content_and_under_the_metadata_policy_no_path() {
    let me = User::with_settings("content = 'metadata'");
    me.has_agent_run(&["echo merger-with-acme > plans.txt"]);

    assert!(!me.records().contains("acme") && !me.records().contains("plans.txt"));
    assert_eq!(changes(&me)[0]["attributes"], json!({"total": 1}));
    me.text(&["rollback", "last", "--yes"]);
    assert_eq!(me.files(), "");
}

#[test]
fn a_checkpoint_holds_the_git_position_the_environment_and_the_progress() {
    let me = User::with_settings("checkpoints.environment = ['OPENAI_API_*']");
    me.sh("git init -qb trunk; git commit -q --allow-empty -m first");
    me.has_agent_run(&["echo 1 > a", "echo 2 > a"]);

    let listed = me.json(&["checkpoint", "list"]);
    let first_round = listed.as_array().unwrap().iter().find(|it| it["step_number"] == 2).unwrap();
    let held = me.json(&["checkpoint", "show", first_round["id"].as_str().unwrap()]);
    assert_eq!([&held["branch"], &held["head"]], ["trunk", me.sh("git rev-parse HEAD").trim()]);
    assert_eq!(held["progress"]["task"], "Tidy up");
    assert_eq!(column(&held["progress"]["commands"], "text"), json!(["echo 1 > a"]));
    let environment = &held["environment"];
    assert_eq!(environment["OPENAI_BASE_URL"], format!("{}/", me.upstream.url));
    assert!(environment["OPENAI_API_KEY"].as_str().unwrap().starts_with("[redacted"));
    assert!(environment["PATH"].is_string() && environment["ANTHROPIC_API_KEY"].is_null());
}

#[test]
fn they_can_be_turned_off() {
    for (settings, flags) in [("", &["--no-checkpoints"][..]), ("checkpoints.enabled = false", &[])]
    {
        let me = User::with_settings(settings);
        let mut agent = me.agent(flags);
        agent.runs("echo 1 > a");
        agent.finish();

        assert!(changes(&me).is_empty());
        assert!(me.failure(&["rollback", "last", "--yes"]).1.contains("has no checkpoints"));
    }
}

#[test]
fn an_unfit_folder_gets_a_notice_and_the_run_goes_on() {
    let me = User::with_settings("checkpoints.max_files = 2");
    me.sh("touch a b c");
    let places = [
        (me.sandbox.home(), "home folder"),
        ("/".into(), "root"),
        (me.sandbox.workspace(), "raise checkpoints.max_files"),
    ];
    for (folder, cause) in places {
        let ran = me.command(&["run", "--", "echo", "ran"]).current_dir(folder).output().unwrap();
        let said = String::from_utf8(ran.stderr).unwrap();
        assert!(ran.status.success() && ran.stdout == b"ran\n", "{said}");
        assert!(said.contains("this run has no checkpoints") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_failed_snapshot_gets_no_id_and_is_reported() {
    let me = User::with_settings("checkpoints.max_files = 2");
    let said = me.has_agent_run(&["touch a b c", "rm b c"]);

    assert!(said.contains("checkpoints failed") && said.contains("more than 2 files"), "{said}");
    assert_eq!(column(&json!(changes(&me)), "status"), json!(["error", "ok"]));
    let occasions = ["run_end", "turn_end", "after_tools", "turn_start", "run_start"];
    assert_eq!(column(&me.json(&["checkpoint", "list"]), "occasion"), json!(occasions));
    assert!(me.text(&["rollback", "last", "--dry-run"]).contains("A checkpoint failed at step 3"));
}

#[test]
fn a_repeated_command_is_no_loop_while_it_really_changes_files() {
    let found_after = |script: &str| {
        let me = User::new();
        me.sh("echo 0 > state");
        me.has_agent_run(&[script; 10]);
        column(&me.json(&["interruption", "list"]), "type")
    };
    let loops = json!(["dead_loop"]);
    assert_eq!(found_after("awk 'BEGIN { print 1 >> \"state\" }'"), json!([]));
    assert_eq!(found_after("awk 'BEGIN { print 1 >> \"/dev/null\" }'"), loops);
    assert_eq!(found_after("awk 'BEGIN { print 1 >> \"build.log\" }'"), loops);
    assert_eq!(found_after("awk '{ n = $1 } END { print 1 - n > \"state\" }' state"), loops);
}
