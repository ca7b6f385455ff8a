use std::fs;
use std::path::PathBuf;

use super::{Agent, TASK};
use crate::support::chat::{assistant, tool_call, user};
use crate::support::{SHELL_AGENT, User};

const SECRET: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyzAB";

impl User {
    /// Returns its folder, and what `export` said.
    fn exports_suite(&self, arguments: &[&str]) -> (String, String) {
        let suite = self.sandbox.scratch().join("suite").display().to_string();
        let said =
            self.text(&[&["export", "--format", "suite", "--output", &suite], arguments].concat());
        (suite, said)
    }
}

fn only_case(suite: &str) -> PathBuf {
    let cases = Vec::from_iter(fs::read_dir(suite).unwrap().map(|entry| entry.unwrap().path()));
    <[_; 1]>::try_from(cases).unwrap()[0].clone()
}

#[test]
fn a_failed_session_fails_from_its_recording_elsewhere_and_passes_once_the_model_does_better() {
    let (me, ci) = (User::new(), User::new());
    me.sh("mkdir empty; echo old > a.txt");
    me.records_commands(&["--check", "grep new a.txt", "--max-steps", "2"], &["ls; cat a.txt"]);
    let (suite, said) = me.exports_suite(&["--status", "failed"]);
    assert!(said.contains("tidy-up-") && said.contains("a.txt"), "{said}");
    // As git would.
    fs::remove_dir(only_case(&suite).join("files/empty")).unwrap();
    let report = ci.sandbox.scratch().join("reports/junit.xml");
    let flags = ["--suite", &suite, "--junit", report.to_str().unwrap()];

    let mut agent = ci.replaying_agent(&flags);
    agent.works().unwrap();
    assert_eq!(agent.exits().0, Some(1));
    let xml = fs::read_to_string(&report).unwrap();
    assert!(xml.contains(r#"tests="1" failures="1" errors="0""#), "{xml}");
    assert!(xml.contains("`grep new a.txt` fails"), "{xml}");

    let live = [&flags[..], &["--live"]].concat();
    let mut agent = ci.replaying_agent(&live);
    agent.is_told(tool_call("a", "echo new > a.txt"));
    agent.is_told(assistant("Done."));
    assert_eq!(agent.exits().0, Some(0));
    assert!(fs::read_to_string(&report).unwrap().contains(r#"failures="0""#));

    let mut agent = ci.replaying_agent(&live);
    (0..2).for_each(|_| _ = agent.is_told(tool_call("a", "echo new > a.txt")));
    assert!(agent.asks().unwrap_err().contains("limit"));
    assert_eq!(agent.exits().0, Some(1));
}

#[test]
fn a_file_with_a_secret_stops_the_export_until_it_is_left_out() {
    let me = User::new();
    me.sh(&format!("echo fine > a.txt; printf 'A=1\\nTOKEN={SECRET}\\n' > keys.env"));
    me.records_commands(&[], &[]);
    let (_, said) = me.failure(&["export", "last", "--format", "suite"]);
    assert!(said.contains("keys.env, line 2") && !said.contains(SECRET), "{said}");
    assert_eq!(me.sh("ls"), "a.txt\nkeys.env\n");

    let (suite, _) = me.exports_suite(&["last", "--exclude", "*.env"]);
    assert_eq!(me.sh(&format!("ls {}/files", only_case(&suite).display())), "a.txt\n");
    let (_, said) = me.failure(&["export", "last", "--format", "suite", "--output", &suite]);
    assert!(said.contains("is there already"), "{said}");
}

#[test]
fn a_rule_that_came_after_the_recording_applies_to_the_whole_case() {
    let me = User::new();
    me.records_commands(&["--check", "true ACME-42"], &["echo ACME-42"]);
    me.sets("redact.patterns = ['ACME-[0-9]+', 'Tidy']");
    let (suite, said) = me.exports_suite(&["last"]);
    assert!(!said.contains("tidy"), "{said}");
    for file in ["case.toml", "tape.json"] {
        let text = fs::read_to_string(only_case(&suite).join(file)).unwrap();
        assert!(text.contains("[redacted:") && !text.contains("ACME"), "{text}");
    }
}

#[test]
fn a_case_as_an_editor_saves_it_runs_and_a_broken_one_is_named() {
    let me = User::new();
    me.records_commands(&[], &[]);
    let (suite, _) = me.exports_suite(&["last"]);
    for file in ["case.toml", "tape.json"].map(|name| only_case(&suite).join(name)) {
        let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n");
        fs::write(file, format!("\u{feff}{text}")).unwrap();
    }
    let mut agent = me.replaying_agent(&["--suite", &suite]);
    agent.works().unwrap();
    assert_eq!(agent.exits().0, Some(0));

    fs::write(only_case(&suite).join("case.toml"), "comand = []").unwrap();
    let output = me.output(&["replay", "--suite", &suite, "--yes"]);
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && said.contains("unknown field `comand`"), "{said}");
    assert!(me.failure(&["replay", "--suite", ".", "--yes"]).1.contains("it has no cases"));
}

#[test]
fn a_suite_in_its_own_repository_survives_git_and_runs_the_agent_as_it_is_now() {
    let me = User::new();
    me.sh(&format!(
        "git init -q; echo '*.log' > .gitignore; echo kept > a.log; echo '{SHELL_AGENT}' > agent.sh"
    ));
    let commit = "git add -A; git commit -qm More";
    me.sh(&format!("git add -f a.log; {commit}"));
    for _ in 0..2 {
        let run = me.supervise(&["run", "--", "sh", "agent.sh"]);
        let mut agent = Agent { me: &me, run, messages: vec![user(TASK)] };
        agent.is_told(tool_call("a", "cat a.log .gitignore; git status --short"));
        agent.is_told(assistant("Done."));
        agent.exits();
        me.text(&["export", "last", "--format", "suite"]);
        me.sh(commit);
    }
    assert_eq!(me.sh("git ls-files | grep -c tape.json"), "2\n");

    let ci = User::new();
    ci.sh(&format!("git clone -q {} .", me.workspace()));
    let cases = ci.sh("ls -d wakeline-suite/*");
    for case in cases.lines() {
        let mut agent = ci.replaying_agent(&["--suite", case]);
        agent.works().unwrap();
        assert_eq!(agent.exits().0, Some(0));
    }
    let verdicts = || {
        String::from_utf8(ci.output(&["replay", "--suite", "wakeline-suite", "-y"]).stdout).unwrap()
    };
    ci.sh("echo 'echo mended' > agent.sh");
    assert!(verdicts().starts_with("mended\nmended\n"));
    ci.sh("rm wakeline-suite/*/files/a.log");
    assert!(verdicts().contains("a.log is in files.txt, and not in files/"));
}
