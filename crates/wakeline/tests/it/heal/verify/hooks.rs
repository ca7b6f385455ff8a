use crate::support::User;

#[test]
fn a_false_done_is_refused_with_the_failing_output() {
    let me = User::new();
    let mut agent = me.checked_agent(&["--check", "echo missing; test -e made"]);
    agent.says("Done.");
    let reason = agent.tries_to_stop().unwrap();
    assert!(reason.starts_with("[Wakeline]") && reason.ends_with("\n> missing"), "{reason}");
    agent.runs("touch made");
    agent.says("Done now.");
    assert_eq!(agent.tries_to_stop(), None);
    assert_eq!(agent.exits().0, Some(0));
    assert_eq!(me.checks_run(), ["start error", "done error", "done ok"]);
    assert_eq!(me.actions_taken(), ["note true"]);
    assert!(me.text(&["show", "last"]).contains("Task 1: Tidy up"));
}

#[test]
fn refusals_are_bounded_and_no_restart_follows_them() {
    let me = User::with_settings("heal.verify.refusals = 2");
    let mut agent = me.checked_agent(&["--check", "false", "--attempts", "2"]);
    assert_eq!([(); 3].map(|()| agent.tries_to_stop().is_some()), [true, true, false]);
    assert_eq!(agent.exits().0, Some(123));
    assert_eq!(me.actions_taken(), ["note false", "note false"]);
}

#[test]
fn a_hook_that_cannot_ask_says_nothing() {
    let me = User::new();
    for input in [r#"{"hook_event_name": "Stop"}"#, r#"{"hook_event_name": "Other"}"#, "?"] {
        assert_eq!(me.hook("--no-such-run", input), "");
    }
}

#[test]
fn hooks_are_passed_only_for_checks_and_their_silence_is_reported() {
    let me = User::new();
    me.sh("printf '#!/bin/sh\\necho \"$@\"' > ~/claude; chmod +x ~/claude");
    let claude = me.sandbox.home().join("claude");
    let run = |flag| me.text(&["run", flag, "--", claude.to_str().unwrap(), "--settings", "mine"]);
    assert!(run("--heal").starts_with("--settings mine\n"));
    let said = run("--check=true");
    assert!(said.starts_with("--plugin-dir=") && said.contains(" --settings mine\n"), "{said}");
    assert!(said.contains("did not run Wakeline's hooks"), "{said}");
}
