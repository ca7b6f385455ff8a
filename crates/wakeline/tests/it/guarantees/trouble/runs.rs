//! Runs that lack a folder, or come all at once.

use std::collections::HashSet;
use std::fs::{self, File};
use std::process::Command;
use std::time::UNIX_EPOCH;

use serde_json::json;

use super::say_hello;
use crate::support::chat::{answer, call, hello, tool_call, user};
use crate::support::{Process, SHELL_AGENT, User, column};

const RUNS: usize = 16;
const CALLS: usize = 3;

#[test]
fn sixteen_runs_that_start_at_once_share_one_new_store() {
    let me = User::new();
    me.save("notes.txt", "For the checkpoints.");
    let mut runs = Vec::from_iter((0..RUNS).map(|_| Process::start(run_on_cue(&me))));
    runs.iter_mut().for_each(|run| run.send("go"));
    let urls = Vec::from_iter(runs.iter_mut().map(Process::read_line));
    for turn in 0..CALLS {
        let ask = |url: &String| me.upstream.begin(url, call(&[user(&format!("{turn} at {url}"))]));
        let calls = Vec::from_iter(urls.iter().map(ask));
        (0..RUNS).for_each(|_| drop(me.upstream.answer_next(answer(tool_call("a", "ls")))));
        assert!(calls.into_iter().all(|call| call.response().0 == 200));
    }
    runs.iter_mut().for_each(|run| run.send("exit 0"));
    for (code, said) in runs.into_iter().map(Process::finish) {
        assert!(code == Some(0) && !said.contains("dropped"), "{said}");
    }

    let sessions = me.json(&["sessions", "--limit", "0"]);
    assert_eq!(column(&sessions, "status"), json!(vec!["succeeded"; RUNS]));
    assert_eq!(column(&sessions, "model_calls"), json!(vec![CALLS; RUNS]));
    let owners = column(&me.json(&["checkpoint", "list", "--limit", "0"]), "session_id");
    let owners = owners.as_array().unwrap().iter().filter_map(|id| id.as_str());
    assert_eq!(HashSet::<_>::from_iter(owners).len(), RUNS);
    me.text(&["store", "check"]);
}

/// It starts once it is sent a line.
fn run_on_cue(me: &User) -> Command {
    let mut command = me.sandbox.command("sh");
    command.args(["-c", r#"read -r cue; exec "$@""#, "sh", env!("CARGO_BIN_EXE_wakeline")]);
    command.args(["run", "--", "sh", "-c", SHELL_AGENT]).env("OPENAI_BASE_URL", &me.upstream.url);
    command
}

#[test]
fn a_run_that_gets_no_folder_records_and_says_what_is_off() {
    let me = User::with_settings("");
    fs::write(me.sandbox.wakeline_home().join("runs"), "a file is in the way").unwrap();
    let mut run = me.run(&[]);
    assert!(run.process.wait_for_notice("nothing can be approved").contains("crash"));
    say_hello(&run);
    run.stop();
    assert_eq!(me.counts()[0], 1);
}

#[test]
fn a_half_made_folder_is_swept_once_its_run_cannot_be_starting() {
    let me = User::new();
    let folders = [".old", ".new"].map(|name| me.sandbox.wakeline_home().join("runs").join(name));
    folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    File::open(&folders[0]).unwrap().set_modified(UNIX_EPOCH).unwrap();
    me.text(&["sessions"]);
    assert_eq!(folders.map(|folder| folder.exists()), [false, true]);
}

fn run_with_no_temporary_folder(me: &User, flags: &[&str]) -> Process {
    let mut command = me.command(&[&["run"], flags, &["--", "sh", "-c", SHELL_AGENT]].concat());
    command.env("OPENAI_BASE_URL", &me.upstream.url).env("TMPDIR", me.sandbox.home().join("gone"));
    Process::start(command)
}

#[test]
fn with_no_temporary_folder_the_certificate_goes_in_the_runs_own() {
    let me = User::new();
    let mut run = run_with_no_temporary_folder(&me, &[]);
    run.read_line();
    run.send(r#"test -s "$SSL_CERT_FILE" && test -n "$HTTPS_PROXY"; exit"#);
    let (code, said) = run.finish();
    assert_eq!(code, Some(0), "{said}");
}

#[test]
fn with_no_folder_at_all_https_is_left_alone_unless_a_limit_depends_on_it() {
    let me = User::new();
    fs::write(me.sandbox.wakeline_home(), "a file is in the way").unwrap();
    let mut run = run_with_no_temporary_folder(&me, &[]);
    let (request, reply) = hello();
    me.upstream.exchange(&run.read_line(), request, reply);
    run.send(r#"test -z "$SSL_CERT_FILE$HTTPS_PROXY"; exit"#);
    let (code, said) = run.finish();
    assert!(code == Some(0) && said.contains("only calls to a base URL"), "{said}");

    let (code, said) = run_with_no_temporary_folder(&me, &["--max-tokens", "100"]).hang_up();
    assert!(code == Some(125) && said.contains("CA certificate"), "{said}");
}
