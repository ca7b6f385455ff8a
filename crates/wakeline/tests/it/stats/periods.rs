//! Periods, and figures that were noted before something changed.

use serde_json::json;

use super::{DAY, model_call, pick, tool_call};
use crate::support::User;

const TUESDAY: [&str; 4] = ["--since", "2026-03-03", "--until", "2026-03-04"];

#[test]
fn a_session_that_spans_two_periods_is_split_between_them() {
    let me = User::new();
    let calls = [0, DAY - 1, DAY, 2 * DAY].map(|start| model_call((start, 1), json!({})));
    me.report("long", "bot", &calls);
    me.report(
        "long",
        "bot",
        &[tool_call((5, 1), "t", "error"), tool_call((DAY + 5, 1), "t", "ok")],
    );
    me.report("old", "retired", &[model_call((9, 1), json!({}))]);

    let flags = [&TUESDAY[..], &["--compare"]].concat();
    let (compared, paths) = (me.stats(&flags), "key model_calls tool_success_rate tool_tries");
    assert_eq!(pick(&compared["groups"][0], paths), json!(["bot", 1, 1.0, 1.0]));
    assert_eq!(pick(&compared["previous"]["groups"][0], paths), json!(["bot", 2, 0.0, 1.0]));
    assert_eq!(me.groups(&["--since", "2026-03-03"], "model_calls"), json!([[2]]));
    assert_eq!(me.groups(&["--since", "2026-03-04"], "model_calls"), json!([[1]]));

    let shown = me.text(&[&["stats"], &flags[..]].concat());
    let names = shown.lines().skip(3).take(6).filter_map(|line| line.split_whitespace().next());
    assert_eq!(Vec::from_iter(names), ["bot", "before", "retired", "before", "Total", "before"]);
    assert!(me.failure(&["stats", "--compare", "--period", "all"]).1.contains("none before it"));
}

#[test]
fn figures_follow_new_steps_new_prices_and_a_rebuild() {
    let me = User::new();
    let figures = || me.groups(&[], "key model_calls cost_usd");
    me.report("s", "bot", &[model_call((0, 1), json!({}))]);
    assert_eq!(figures(), json!([["bot", 1, 0.0035]]));
    me.report("s", "bot", &[model_call((5, 1), json!({}))]);
    assert_eq!(figures(), json!([["bot", 2, 0.007]]));

    let home = me.sandbox.wakeline_home();
    me.sets("prices.models.gpt-4o = { input = 1000, output = 0 }");
    assert_eq!(figures(), json!([["bot", 2, 2.0]]));

    let store = rusqlite::Connection::open(home.join("wakeline.db")).unwrap();
    for change in ["UPDATE notes SET body = x'ff'", "UPDATE fold SET version = 0"] {
        assert_eq!(store.execute(change, []), Ok(1));
        assert_eq!(figures(), json!([["bot", 2, 2.0]]));
    }
}

#[test]
fn a_busy_store_is_read_all_the_same() {
    let me = User::new();
    me.report("s", "bot", &[model_call((0, 1), json!({}))]);
    let _lock = me.lock_store();
    assert_eq!(me.groups(&[], "model_calls"), json!([[1]]));
}
