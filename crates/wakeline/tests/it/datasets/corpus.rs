//! Sessions that real programs wrote.

use serde_json::Value;

use super::atif::{copied, steps};
use crate::support::User;

fn imported(path: &str) -> Option<User> {
    let (corpus, me) = (wakeline_e2e::corpus(path)?, User::new());
    me.text(&["import", corpus.join(path).to_str().unwrap()]);
    Some(me)
}

fn assert_round_trip(me: &User, fewest: usize) {
    let other = copied(me, &[]);
    let sessions: Vec<Value> =
        serde_json::from_value(other.json(&["sessions", "--limit", "0"])).unwrap();
    assert!(sessions.len() >= fewest && me.examples(&[]).len() >= fewest, "{}", sessions.len());
    let sample = sessions.iter().step_by(sessions.len().div_ceil(8));
    for id in sample.map(|session| session["id"].as_str().unwrap()) {
        let (copy, original) = (steps(&other, id), steps(me, id));
        copy.iter().zip(&original).for_each(|(copy, original)| assert_eq!(copy, original, "{id}"));
        assert_eq!(copy.len(), original.len(), "{id}");
    }
}

#[test]
fn agents_logs_give_valid_examples_and_import_to_the_same_steps() {
    for agent in ["claude-code", "codex", "gemini-cli"] {
        imported(&format!("transcripts/{agent}")).inspect(|me| assert_round_trip(me, 2));
    }
}

#[test]
fn trajectories_give_valid_examples_and_import_to_the_same_steps() {
    imported("trajectories/openhands.jsonl.gz").inspect(|me| assert_round_trip(me, 10));
}

#[test]
fn telemetry_gives_valid_examples() {
    imported("otlp").inspect(|me| assert!(!me.examples(&[]).is_empty()));
}
