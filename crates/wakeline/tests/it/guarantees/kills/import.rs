use serde_json::json;

use super::fail_at;
use super::trial::Trial;
use crate::import::jsonl;
use crate::support::{User, column};

const TURNS: usize = 20;
const COPIED_TURNS: usize = 5;
const PAIRS: usize = 6;
/// On each line of the first pair, so that the first transaction ends within its fork's log.
const PADDING: usize = 56_000;

#[test]
fn a_few_kills() {
    survives(2);
}

#[test]
#[ignore = "slow; `cargo xtask test --full` runs it"]
fn fifty_kills() {
    survives(50);
}

#[test]
fn an_import_that_ends_before_it_has_linked_a_fork_links_it_the_next_time() {
    let me = with_logs(1, 0);
    fail_at(&me, "INSERT ON observations WHEN new.key GLOB '*:fork'", &["import", "."]);
    me.import();
    assert_eq!(column(&me.json(&["sessions"]), "forked_from"), json!(["0-first", null, null]));
}

fn survives(kills: usize) {
    let me = with_logs(PAIRS, PADDING);
    let is_done =
        format!("SELECT count(*) = 2 * {PAIRS} FROM bookmarks WHERE value ->> '$.stamp' NOT NULL");
    Trial { me: &me, command: &["import", "."], is_done: &is_done }.survives(kills, || {});
    assert_eq!(me.counts()[0], PAIRS * (2 * TURNS - COPIED_TURNS));
}

/// Each pair is a session and its fork.
fn with_logs(pairs: usize, padding: usize) -> User {
    let me = User::new();
    me.report(
        "earlier",
        "coder",
        &[json!({"type": "thought", "time": 1_700_000_000, "text": "Hm."})],
    );
    for pair in 0..pairs {
        let padding = "x".repeat(if pair == 0 { padding } else { 0 });
        let (first, second) = (format!("{pair}-first"), format!("{pair}-second"));
        for session in [&first, &second] {
            me.save(&format!("{session}.jsonl"), log(session, &first, &padding));
        }
    }
    me
}

/// As Claude Code writes it.
fn log(session: &str, original: &str, padding: &str) -> String {
    let line = |second: usize| {
        let turn = second / 2;
        let owner = if turn < COPIED_TURNS { original } else { session };
        let text = format!("Line {second} of {owner}");
        let message = match second % 2 {
            0 => json!({"role": "user", "content": text}),
            _ => json!({
                "id": format!("msg_{owner}_{turn}"), "type": "message", "role": "assistant",
                "model": "claude-sonnet-4-5", "content": [{"type": "text", "text": text}],
                "usage": {"input_tokens": 10, "output_tokens": 5},
            }),
        };
        json!({
            "type": message["role"], "sessionId": session, "uuid": format!("{owner}-{second}"),
            "timestamp": format!("2026-05-01T12:00:{second:02}.000Z"), "cwd": "/shop",
            "message": message, "padding": padding,
        })
    };
    jsonl(&Vec::from_iter((0..2 * TURNS).map(line)))
}
