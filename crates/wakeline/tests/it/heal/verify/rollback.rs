use super::Agent;
use crate::support::User;
use crate::support::chat::{answer, call, tool_call, user};

const FLAGS: &[&str] = &["--heal", "--auto-rollback", "--check", "date >> log; grep good code"];

fn user_with(settings: &str) -> User {
    let me = User::with_settings(settings);
    me.sh("echo good > code");
    me
}

/// It has done good work, has then broken the check, and has read the note.
fn breaks<'a>(me: &'a User, flags: &[&str]) -> Agent<'a> {
    let mut agent = me.checked_agent(flags);
    agent.runs("echo kept > early");
    assert!(!agent.runs("echo bad > code; touch junk").contains("[Wakeline]"));
    agent
}

fn work(me: &User) -> String {
    me.sh("rm log");
    me.files()
}

fn last_outcome(me: &User) -> String {
    let rollback = me.steps().into_iter().rfind(|step| step["kind"] == "heal");
    rollback.unwrap()["output"].to_string()
}

#[test]
fn what_a_note_does_not_mend_is_undone_and_the_agent_is_told() {
    let me = user_with("heal.rollback.after_changes = 1");
    let mut agent = breaks(&me, FLAGS);
    let asked = agent.runs("echo worse > code");
    assert!(asked.contains("no longer does") && !asked.contains("undid"), "{asked}");
    let asked = agent.says("Done.");
    assert!(asked.contains("undid") && asked.contains(r#"Deleted: [\"junk\"]"#), "{asked}");
    assert_eq!(agent.exits().0, Some(0));
    assert_eq!(me.actions_taken(), ["note false", "rollback true"]);
    assert_eq!(work(&me), "code=good early=kept");

    me.text(&["rollback", "--undo", "--yes"]);
    assert_eq!(me.files(), "code=worse early=kept junk=");
}

#[test]
fn a_note_that_helps_is_enough() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.runs("echo good again > code");
    agent.says("Done.");
    assert_eq!((agent.exits().0, me.actions_taken()), (Some(0), vec!["note true".into()]));
    assert_eq!(work(&me), "code=good again early=kept junk=");
}

#[test]
fn done_brings_it_on_and_a_persons_files_stay() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.says("Done.");
    me.sh("echo mine > notes");
    assert!(agent.tries_to_stop().unwrap().contains("undid"));
    assert_eq!(agent.exits().0, Some(0));
    assert_eq!(work(&me), "code=good early=kept notes=mine");
}

#[test]
fn without_both_flags_no_file_is_touched() {
    for flags in [
        &FLAGS[1..],
        &[FLAGS[0], FLAGS[2], FLAGS[3]],
        &["--heal=dry-run", FLAGS[1], FLAGS[2], FLAGS[3]],
    ] {
        let me = user_with("heal.verify.after_each_change = true");
        let mut agent = breaks(&me, flags);
        agent.says("Done.");
        agent.exits();
        assert_eq!(work(&me), "code=bad early=kept junk=", "{flags:?}");
    }
}

#[test]
fn a_conflict_prevents_it() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.says("Done.");
    me.sh("echo mine >> code");
    assert_eq!(agent.exits().0, Some(123));
    assert!(last_outcome(&me).contains("code: the session changed it, and so did someone else"));
    assert_eq!(work(&me), "code=bad\nmine early=kept junk=");
}

#[test]
fn another_run_in_the_folder_prevents_it() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.says("Done.");
    let other = me.run(&[]);
    let (code, said) = agent.exits();
    assert!(code == Some(123) && said.contains("another run shares the folder"), "{said}");
    other.stop();
}

#[test]
fn another_threads_open_tool_prevents_it() {
    let me = user_with("heal.rollback.after_changes = 1");
    let mut agent = breaks(&me, FLAGS);
    agent.runs("echo worse > code");
    let aside = call(&[user("Look around")]).header("x-claude-code-agent-id", "scout");
    let waiting = me.upstream.begin(&agent.run.url, aside);
    me.upstream.answer_next(answer(tool_call("aside", "sleep 600")));
    waiting.response();
    assert!(!agent.says("Done.").contains("undid"));
    assert_eq!(agent.exits().0, Some(123));
    assert!(last_outcome(&me).contains("another thread has a tool open"));
}

#[test]
fn work_that_is_undone_after_the_agent_has_exited_is_no_success() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.says("Done.");
    let (code, said) = agent.exits();
    assert!(code == Some(123) && said.contains("rolled back code, junk"), "{said}");
    assert_eq!(work(&me), "code=good early=kept");
}

#[test]
fn an_agent_that_dies_keeps_its_work() {
    let me = user_with("");
    let mut agent = breaks(&me, FLAGS);
    agent.runs("echo half mended > code");
    agent.run.process.send("kill -KILL $$");
    assert_eq!(agent.run.process.finish().0, Some(123));
    assert_eq!(work(&me), "code=half mended early=kept junk=");
}

#[test]
fn changes_that_were_not_the_cause_are_put_back() {
    let me = user_with("");
    let mut agent =
        me.checked_agent(&["--heal", "--auto-rollback", "--check", "! test -e ../down"]);
    agent.runs("touch ../down; echo useful > work");
    agent.says("Done.");
    assert_eq!(agent.exits().0, Some(123));
    assert!(last_outcome(&me).contains("so they were put back"));
    assert_eq!(me.files(), "code=good work=useful");
}

#[test]
fn a_stop_ends_a_check_and_the_agent_is_not_started() {
    let me = user_with("");
    let run = ["run", "--max-time", "1s", "--check", "sleep 600", "--", "touch", "started"];
    assert_eq!((me.failure(&run).0, &*me.files()), (123, "code=good"));
}
