use super::{Run, check_with};
use crate::support::User;

fn stuck(times: usize) -> Run {
    Run::new().times(times, |run, _| run.shell("make", "Exit code 2\nno rule"))
}

#[test]
fn a_detector_can_be_tuned_or_switched_off() {
    check_with("detect.thresholds.same_calls = 2", &[("s", stuck(2), "dead_loop tool_failure")]);
    check_with("detect.off = ['tool_failure']", &[("s", stuck(3), "dead_loop")]);
    check_with("detect.off = ['dead_loop']", &[("s", stuck(4), "repeated_error tool_failure")]);
    check_with("detect.enabled = false", &[("s", stuck(3), "")]);

    let me = User::with_settings("detect.severity.tool_failure = 'high'");
    me.import_runs([("s", &stuck(1))]);
    assert_eq!(me.interruptions()[0]["severity"], "high");
}

#[test]
fn a_strangers_file_sets_thresholds_and_switches_nothing_off() {
    let me = User::new();
    me.save("wakeline.toml", "[detect]\noff = ['dead_loop']\nthresholds.same_calls = 2");
    me.import_runs([("s", &stuck(2))]);
    assert_eq!(me.flagged("s"), ["dead_loop at 4 [2, 4]", "tool_failure at 2 [2, 4]"]);
}

#[test]
fn a_session_keeps_its_settings_and_resolutions_through_a_rebuild() {
    let me = User::new();
    let file = me.save("wakeline.toml", "detect.thresholds.same_calls = 2");
    me.import_runs([("s", &stuck(2))]);
    me.text(&["interruption", "resolve", "--all", "--type", "dead_loop"]);
    std::fs::remove_file(file).unwrap();
    let before = me.interruptions();

    me.lock_store()
        .execute_batch("UPDATE fold SET version = 0; DELETE FROM interruptions; COMMIT")
        .unwrap();
    assert_eq!((before.len(), me.interruptions()), (2, before));
}

#[test]
fn a_bad_setting_is_named() {
    for (settings, cause) in [
        ("detect.off = ['deadloop']", "unknown variant `deadloop`"),
        ("detect.thresholds.same_call = 2", "did you mean `same_calls`?"),
        ("detect.thresholds.same_calls = 1", "same_calls must be from 2 to 32"),
        ("detect.budget.cost_usd = -1", "must be more than 0"),
    ] {
        let (_, said) = User::with_settings(settings).failure(&["sessions"]);
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_sentence_quotes_no_secret_and_nothing_that_is_withheld() {
    let run = Run::new().shell("login", "Error: DB_PASSWORD=hunter2hunter2 is wrong for walrus");
    for (settings, hidden) in [("", "hunter2"), ("tools = 'metadata'", "walrus")] {
        let me = User::with_settings(settings);
        me.import_runs([("s", &run)]);
        assert_eq!(me.flagged("s"), ["tool_failure at 2 [2]"]);
        assert!(!me.all_stored().contains(hidden));
    }
}
