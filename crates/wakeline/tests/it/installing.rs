//! What is installed beside the binary: completions, the manual and the services.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::import::claude_code::{block, prompt, text};
use crate::import::jsonl;
use crate::support::{Process, User, wait_until};

const SYSTEMD_UNIT: &str = include_str!("../../../../packaging/systemd/wakeline.service");
const LAUNCHD_AGENT: &str = include_str!("../../../../packaging/launchd/wakeline.plist");

#[test]
fn help_has_the_commands_in_groups() {
    insta::assert_snapshot!(User::new().text(&["--help"]));
}

#[test]
fn a_commands_help_ends_in_its_remarks_and_examples() {
    let help = User::new().text(&["help", "run"]);
    let (_, examples) = help.split_once("could not be started.\n\nExamples:\n").unwrap();
    assert!(examples.starts_with("  wakeline run -- claude\n"), "{examples}");
}

#[test]
fn bash_completes_commands_and_flags() {
    let me = User::new();
    me.save("completions", me.text(&["completions", "bash"]));
    let complete = |words: &str| {
        let script = format!(
            "source ./completions; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _wakeline wakeline ${{COMP_WORDS[COMP_CWORD]}} ''; echo ${{COMPREPLY[@]}}"
        );
        me.sandbox.command("bash").args(["-c", &script]).output().unwrap().stdout
    };
    assert_eq!(complete("wakeline rollb"), b"rollback\n");
    assert_eq!(complete("wakeline rollback --und"), b"--undo\n");
}

#[test]
fn the_manual_has_a_page_for_each_command_that_is_not_hidden() {
    let me = User::new();
    me.text(&["man-pages", "."]);
    let page = |name| fs::read_to_string(me.sandbox.workspace().join(name));
    assert!(page("wakeline.1").unwrap().contains(r"wakeline\-rollback(1)"));
    assert!(page("wakeline-mcp-wrap.1").unwrap().contains(r"\-\-grace"));
    let run = page("wakeline-run.1").unwrap();
    assert!(run.contains(".SH NOTES\nExits with") && run.contains(".SH EXAMPLES\n"), "{run}");
    assert!(page("wakeline-man-pages.1").is_err());
}

#[test]
fn the_systemd_units_command_follows_the_logs_until_it_is_stopped() {
    let me = User::new();
    let setting = |key| SYSTEMD_UNIT.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let words = shlex::split(setting("ExecStart=")).unwrap();
    let path = setting("Environment=PATH=").replace("%h", me.sandbox.home().to_str().unwrap());
    let mut service = me.sandbox.command(&words[0]);
    service.args(&words[1..]).env("PATH", path);
    assert_follows_logs(&me, service);
}

#[test]
fn the_launchd_agents_command_follows_the_logs_until_it_is_stopped() {
    let me = User::new();
    let array = LAUNCHD_AGENT.split_once("<array>").unwrap().1.split_once("</array>").unwrap().0;
    let strings = array.lines().filter_map(|it| it.trim().strip_prefix("<string>"));
    let words = Vec::from_iter(strings.filter_map(|it| it.strip_suffix("</string>")));
    fs::create_dir_all(me.sandbox.home().join("Library/Logs")).unwrap();
    let mut service = me.sandbox.command(words[0]);
    service.args(&words[1..]);
    assert_follows_logs(&me, service);
}

fn assert_follows_logs(me: &User, mut service: Command) {
    let [programs, logs] = [".local/bin", ".claude/projects/shop"].map(|folder| {
        let folder = me.sandbox.home().join(folder);
        fs::create_dir_all(&folder).unwrap();
        folder
    });
    symlink(env!("CARGO_BIN_EXE_wakeline"), programs.join("wakeline")).unwrap();
    service.env("WAKELINE_SERVE_LISTEN", "127.0.0.1:0").env("WAKELINE_NO_OTLP_PORTS", "1");
    let service = Process::start(service);

    fs::write(logs.join("s.jsonl"), jsonl(&[prompt(0, "Hi"), block(1, "a", text("Hello"), 5)]))
        .unwrap();
    wait_until(|| me.counts() == json!([1, 100, 5]));
    service.signal(Signal::TERM);
    assert_eq!(service.finish().0, Some(0));
}
