//! What programs post of themselves: Wakeline's own events, and AgentOps' JSON.
//!
//! The input is the body.

#![no_main]

use serde_json::Value;
use wakeline_decode::events::{Decoder, is_unfinished, split};
use wakeline_decode::{agentops, mend_utf8, parse_json};
use wakeline_fuzz::NOW;
use wakeline_model::NameOrigin;

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(&mend_utf8(input)));
wakeline_fuzz::use_structured_mutator!();

fn check(body: &str) {
    is_unfinished(body);
    let lines = Vec::from_iter(split(body).map(|(line, _)| line));
    assert!(lines.is_sorted(), "events are out of order");
    assert!(lines.last() <= Some(&body.lines().count()), "an event starts after the last line");

    let decoder = match body.len() % 2 {
        0 => Decoder::of_file(NOW),
        _ => Decoder::of_delivery("delivery".to_owned(), NOW),
    };
    let decoded = decoder.in_session(NameOrigin::Header, "session").decode_all(body);
    assert_eq!(
        decoded.accepted + decoded.rejected.total(),
        lines.len(),
        "an event goes unanswered"
    );

    if let Ok(json) = parse_json(body) {
        read_as_agentops(json);
    }
}

fn read_as_agentops(body: Value) {
    let _ = agentops::session(&body, NOW);
    let _ = agentops::agent(&body, "session", NOW);
    let _ = agentops::log(&body, body["trace"].as_str().unwrap_or_default(), NOW);
    let _ = agentops::events(body, Some("session"), |id| Some(id.to_owned()), NOW);
}
