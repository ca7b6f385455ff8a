//! Replacing a request's system prompt.

use http::Method;
use serde_json::{Value, json};
use wakeline_decode::{Endpoint, endpoint, with_system};

fn replaced(path: &str, body: &Value) -> Option<Value> {
    let url = path.parse().unwrap();
    let Endpoint::Model(api) = endpoint(&Method::POST, &url) else { panic!("{path}") };
    let body = with_system(api, &url, body.to_string().as_bytes(), "New")?;
    Some(serde_json::from_slice(&body).unwrap())
}

#[test]
fn it_goes_where_each_api_reads_it() {
    let (user, new) = (json!({"role": "user"}), json!({"role": "system", "content": "New"}));
    let cases = [
        (
            "/v1/messages",
            json!({"system": [{"text": "A"}, {"text": "B"}], "messages": [user]}),
            json!({"system": "New", "messages": [user]}),
        ),
        ("/v1/chat/completions", json!({"messages": [user]}), json!({"messages": [new, user]})),
        ("/v1/responses", json!({"input": "Hi"}), json!({"input": "Hi", "instructions": "New"})),
        (
            "/v1internal:generateContent",
            json!({"request": {"system_instruction": {"parts": [{"text": "A"}]}}}),
            json!({"request": {"systemInstruction": {"parts": [{"text": "New"}]}}}),
        ),
        ("/model/m/converse", json!({"a": 1}), json!({"a": 1, "system": [{"text": "New"}]})),
        ("/api/chat", json!({"messages": [user]}), json!({"messages": [new, user]})),
        ("/api/generate", json!({"prompt": "Hi"}), json!({"prompt": "Hi", "system": "New"})),
    ];
    for (path, before, after) in cases {
        assert_eq!(replaced(path, &before), Some(after), "{path}");
    }
}

#[test]
fn leading_messages_give_way_to_one_of_their_kind_and_later_ones_stay() {
    let says =
        |text| json!({"role": "developer", "content": [{"type": "input_text", "text": text}]});
    let tools = json!({"type": "additional_tools", "role": "developer", "tools": [{"name": "ls"}]});
    let user = json!({"role": "user", "content": "Hi"});
    let before = json!({"input": [tools, says("A"), says("B"), user, says("C")]});
    let after = json!({"input": [tools, says("New"), user, says("C")]});
    assert_eq!(replaced("/v1/responses", &before), Some(after));
}

#[test]
fn a_request_without_a_conversation_has_none() {
    assert_eq!(replaced("/v1/embeddings", &json!({"input": "Hi"})), None);
    assert_eq!(replaced("/v1/completions", &json!({"prompt": "Hi"})), None);
}
