use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Answer, Call, User, column};

#[test]
fn every_recorded_exchange_passes_byte_for_byte_and_reads_back_as_expected() {
    let Some(corpus) = wakeline_e2e::corpus("every_recorded_exchange_passes_byte_for_byte") else {
        return;
    };
    let (index, recordings) = recordings(&corpus);
    assert!(recordings.len() >= 225);

    let user = User::new();
    exchange_all(&user, &corpus);

    let trace = user.json(&["show", "corpus"]);
    let steps: Vec<_> =
        trace["steps"].as_array().unwrap().iter().filter(|it| it["kind"] == "model").collect();
    assert_eq!(steps.len(), recordings.len());
    for ((step, recording), entry) in steps.into_iter().zip(&recordings).zip(&index) {
        let mut read = step["usage"].clone();
        read["tool_calls"] = column(&step["tool_calls"], "name");
        for field in ["model", "finish_reason", "error"] {
            read[field] = step[field].clone();
        }
        let mut expected = recording["expect"].clone();
        if entry["tags"].as_array().unwrap().contains(&json!("iterations")) {
            // These leave out billed passes. The decoder's own tests check the exact sums.
            for (field, billed) in step["usage"].as_object().unwrap() {
                assert!(billed.as_u64() >= expected[field].as_u64(), "{}", entry["file"]);
                expected[field] = billed.clone();
            }
        }
        assert_eq!(read, expected, "{}", entry["file"]);
    }
    crate::events::assert_round_trip(&user, 40);
    assert!(user.examples(&[]).len() > 50);
}

/// In a session named `corpus`.
pub(crate) fn exchange_all(user: &User, corpus: &Path) {
    let proxy = user.proxy();
    for recording in recordings(corpus).1 {
        proxy.exchange(
            call(&recording["request"]).in_session("corpus"),
            answer(&recording["response"]),
        );
    }
    proxy.stop();
}

/// The index, and the recording of each of its entries.
fn recordings(corpus: &Path) -> (Vec<Value>, Vec<Value>) {
    let read = |name: &str| fs::read_to_string(corpus.join("wire").join(name)).unwrap();
    let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    let index: Vec<Value> = read("index.jsonl").lines().map(parse).collect();
    let recordings = index.iter().map(|it| parse(&read(it["file"].as_str().unwrap()))).collect();
    (index, recordings)
}

fn call(request: &Value) -> Call {
    let url = request["url"].as_str().unwrap().replace(['<', '>'], "");
    let path = url.splitn(4, '/').last().unwrap();
    Call::new(&format!("/{path}"), request["body"].as_str().unwrap())
}

fn answer(response: &Value) -> Answer {
    let body = match response["body_base64"].as_str() {
        Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
        None => response["body"].as_str().unwrap().into(),
    };
    Answer {
        status: response["status"].as_u64().unwrap() as u16,
        content_type: response["headers"]["content-type"].as_str().unwrap_or_default().to_owned(),
        body: body.into(),
    }
}
