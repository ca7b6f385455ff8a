use http::Response;
use rustix::process::Signal;

use crate::support::endpoint::Endpoint;
use crate::support::{Process, User, is_running, wait_until};

#[test]
fn a_hard_check_decides_the_status_and_the_exit_code() {
    for (script, code, status, last) in [
        ("touch made", 0, "succeeded", "done ok"),
        ("touch made; exit 3", 3, "failed", "done ok"),
        ("true", 123, "failed", "done error"),
        ("kill -KILL $$", 123, "failed", "done error"),
    ] {
        let me = User::new();
        assert_eq!(me.runs_script(&["--check", "test -e made"], script).0, Some(code), "{script}");
        assert_eq!(me.last_status(), status);
        assert_eq!(me.checks_run(), ["start error", last]);
    }
}

#[test]
fn a_resumed_run_that_passes_lifts_the_verdict() {
    let me = User::new();
    assert_eq!(me.runs_script(&["--check", "test -e made"], "true").0, Some(123));
    me.sh("touch made");
    me.text(&["resume", "last", "--check", "test -e made"]);
    assert_eq!(me.last_status(), "succeeded");
    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
}

#[test]
fn a_soft_check_and_a_dry_run_only_say_what_fails() {
    let me = User::with_settings(
        "[[heal.verify.checks]]\nname = 'lint'\ncommand = 'echo untidy; false'\nhard = false",
    );
    let (code, said) = me.runs_script(&[], "true");
    assert_eq!(code, Some(0));
    assert!(said.contains("`lint` fails: it exited with code 1\n  untidy"), "{said}");

    let flags = ["--heal=dry-run", "--check", "lint", "--attempts", "3"];
    assert_eq!(me.runs_script(&flags, "echo x >> starts").0, Some(0));
    assert_eq!((me.files(), me.actions_taken()), ("starts=x".into(), vec!["restart null".into()]));
}

#[test]
fn a_workspaces_checks_wait_for_trust() {
    let me = User::new();
    me.sh("printf '[[heal.verify.checks]]\\nname = \"a\"\\ncommand = \"false\"' > wakeline.toml");
    assert_eq!(me.runs_script(&[], "true").0, Some(0));
    me.text(&["config", "trust"]);
    assert_eq!(me.runs_script(&[], "rm wakeline.toml").0, Some(123));
}

#[test]
fn a_check_has_the_users_environment_and_no_input() {
    let check = r#"test "$USER" = ann && test -z "$HTTPS_PROXY$WAKELINE_RUN$(cat)""#;
    assert_eq!(User::new().run(&["--check", check]).process.hang_up().0, Some(0));
}

#[test]
fn a_time_out_ends_all_that_a_check_has_started() {
    let me = User::with_settings("heal.verify.timeout = '1s'");
    let (code, said) = me.runs_script(&["--check", "sleep 600 & echo $! > pid; wait"], "true");
    assert_eq!(code, Some(123));
    assert!(said.contains("it timed out after 1s"), "{said}");
    wait_until(|| !is_running(me.sh("cat pid").trim()));
}

#[test]
fn an_interrupted_check_is_ended_and_is_no_success() {
    let me = User::new();
    let check = "test -e ran || exit 1; echo $$ > pid; exec sleep 600";
    let run = Process::start(me.command(&["run", "--check", check, "--", "touch", "ran"]));
    wait_until(|| me.files().contains("pid="));
    run.signal(Signal::TERM);
    assert_eq!((run.finish().0, me.last_status()), (Some(143), "stopped".into()));
    wait_until(|| !is_running(me.sh("cat pid").trim()));
}

#[test]
fn a_schema_is_fixed_at_the_start() {
    let me = User::with_settings(
        "[[heal.verify.checks]]\nname = 'report'\nschema = 'shape.json'\nfile = 'out.json'",
    );
    let (code, said) = me.runs_script(&[], "true");
    assert!(code == Some(125) && said.contains("shape.json: No such file"), "{said}");

    me.sh(r#"echo '{"required": ["total"]}' > shape.json"#);
    assert_eq!(me.runs_script(&[], r#"echo '{"total": 1}' > out.json"#).0, Some(0));
    let (code, said) = me.runs_script(&[], "echo {} | tee out.json > shape.json");
    assert!(code == Some(123) && said.contains(r#""total" is a required property"#), "{said}");
}

#[test]
fn with_no_file_a_schema_is_for_the_final_answer() {
    let me = User::with_settings("[[heal.verify.checks]]\nname = 'answer'\nschema = 'shape.json'");
    me.sh(r#"echo '{"type": "array"}' > shape.json"#);
    for (answer, code) in [("```json\n[1]\n```", 0), ("{}", 123), ("All done!", 123)] {
        let mut agent = me.checked_agent(&[]);
        agent.says(answer);
        assert_eq!(agent.exits().0, Some(code), "{answer}");
    }
}

#[test]
fn a_judge_decides_unless_it_cannot() {
    let judge = Endpoint::start();
    judge.answer_by(|asked| {
        Response::new(match asked {
            _ if asked.contains("a poem") => r#"{"choices": [{"message": {"content": "PASS"}}]}"#,
            _ if asked.contains("a list") => r#"{"choices": [{"message": {"content": "FAIL"}}]}"#,
            _ => "{}",
        })
    });
    let me = User::with_settings(&format!(
        "heal.verify.judge = {{ url = '{}', model = 'm' }}
         [[heal.verify.checks]]\nname = 'style'\ncriterion = 'It rhymes'\nhard = true",
        judge.url
    ));
    for (answer, code, check) in
        [("a poem", 0, "done ok"), ("a list", 123, "done error"), ("?", 0, "done cancelled")]
    {
        let mut agent = me.checked_agent(&[]);
        agent.says(answer);
        assert_eq!((agent.exits().0, me.checks_run()), (Some(code), vec![check.into()]));
    }
}
