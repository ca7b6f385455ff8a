use http::Uri;
use serde_json::{Value, json};
use wakeline_decode::{
    DecodeError, Request, mend_utf8, read_message, restore_cache_markers, split_request,
    take_cache_markers,
};
use wakeline_model::{Api, Part};

use crate::support::{parsed, reassembled};

fn try_split(api: Api, body: &[u8]) -> Result<Request<'_>, DecodeError> {
    split_request(api, &Uri::from_static("/"), body)
}

/// The system prompt, tools and messages of a body, which must also be put together again.
pub(crate) fn pieces(api: Api, body: &Value) -> [Vec<Value>; 3] {
    let text = format!("{body:#}");
    let request = try_split(api, text.as_bytes()).unwrap();
    assert_eq!((reassembled(api, &request), request.problem), (body.clone(), None));
    [request.system, request.tools, request.messages].map(|pieces| parsed(&pieces))
}

#[test]
fn only_leading_instructions_are_the_system_prompt() {
    let [system, developer, user, late] =
        ["system", "developer", "user", "system"].map(|role| json!({"role": role, "content": "x"}));
    let body = json!({"messages": [system, developer, user, late]});
    assert_eq!(pieces(Api::OpenaiChat, &body), [vec![system, developer], vec![], vec![user, late]]);
}

#[test]
fn codex_sends_its_tools_as_a_leading_item() {
    let tools = json!({"type": "additional_tools", "role": "developer", "tools": []});
    let [rules, user] = ["developer", "user"].map(|role| json!({"role": role, "content": "x"}));
    let body = json!({"input": [tools, rules, user], "instructions": "Be brief"});
    let expected = [vec![json!("Be brief"), rules], vec![tools], vec![user]];
    assert_eq!(pieces(Api::OpenaiResponses, &body), expected);
}

#[test]
fn messages_beside_an_envelope_stay_beside_it() {
    let [a, b, c] = ["a", "b", "c"].map(|text| json!({"parts": [{"text": text}]}));
    for beside in [json!([c]), c.clone()] {
        let body = json!({"contents": beside, "request": {"contents": [a, b]}});
        assert_eq!(pieces(Api::Gemini, &body)[2], [a.clone(), b.clone(), c.clone()]);
    }
}

#[test]
fn blank_fields_give_no_pieces() {
    for blank in [json!(null), json!([]), json!("")] {
        let body = json!({"system": blank, "tools": blank, "messages": blank});
        assert!(pieces(Api::Anthropic, &body).iter().all(Vec::is_empty), "{blank}");
    }
}

#[test]
fn text_that_looks_like_a_placeholder_is_left_alone() {
    let body = json!({"user": "$system", "instructions": "$message", "input": "$messages"});
    assert_eq!(pieces(Api::OpenaiResponses, &body)[2], [json!("$messages")]);
}

#[test]
fn settings_hold_no_content_and_pieces_are_the_clients_bytes() {
    let body =
        br#"{"model":"m","stream":true,"previous_response_id":"r0","input":[ {"a" : 1.0} ]}"#;
    let request = try_split(Api::OpenaiResponses, body).unwrap();
    assert_eq!(request.messages[0], r#"{"a" : 1.0}"#);
    assert_eq!(request.settings["input"], json!(["$messages"]));
    assert_eq!((request.model.as_deref(), request.stream), (Some("m"), true));
    assert_eq!(request.previous_response_id.as_deref(), Some("r0"));
}

#[test]
fn a_cut_body_keeps_its_whole_messages() {
    let request =
        try_split(Api::Anthropic, br#"{"model":"m","messages":[{"role":"user"},{"ro"#).unwrap();
    assert_eq!((request.model.as_deref(), request.messages.len()), (Some("m"), 1));
    assert!(matches!(request.problem, Some(DecodeError::InvalidJson(_))));
    assert!(try_split(Api::Anthropic, b"<html>").is_err());
}

#[test]
fn a_broken_character_costs_only_itself() {
    let body =
        b"{\"user\":\"\\ud83d\",\"messages\":[{\"role\":\"user\",\"content\":\"a\\ud83db\xffc\"}]}";
    assert!(matches!(try_split(Api::Anthropic, body), Err(DecodeError::InvalidUtf8 { .. })));
    let mended = mend_utf8(body);
    let request = try_split(Api::Anthropic, mended.as_bytes()).unwrap();
    let message = read_message(Api::Anthropic, &parsed(&request.messages)[0]);
    assert_eq!(message.parts, [Part::text("a\u{fffd}b\u{fffd}c")]);
    assert_eq!(request.settings["user"], "\u{fffd}");
}

/// The piece without its markers, which must also go back in.
fn unmarked(api: Api, piece: &Value) -> String {
    let mut bare = piece.clone();
    let markers = take_cache_markers(api, &mut bare);
    let text = bare.to_string();
    restore_cache_markers(&mut bare, &markers);
    assert_eq!(bare, *piece);
    text
}

#[test]
fn a_marked_piece_is_the_same_text_as_an_unmarked_one() {
    let inner = json!({"cache_control": {"ttl": "1h"}, "type": "text", "text": "ok"});
    let marked =
        json!({"content": [{"cache_control": {}, "type": "tool_result", "content": [inner]}]});
    let plain =
        json!({"content": [{"type": "tool_result", "content": [{"type": "text", "text": "ok"}]}]});
    assert_eq!(unmarked(Api::Anthropic, &marked), plain.to_string());

    let point = json!({"cachePoint": {"type": "default"}});
    let marked = json!([point, {"text": "a"}, point, {"text": "b", "cachePoint": {}}, point]);
    assert_eq!(unmarked(Api::BedrockConverse, &marked), r#"[{"text":"a"},{"text":"b"}]"#);
}

#[test]
fn arguments_and_schemas_may_use_a_markers_name() {
    let data = json!({"cache_control": 1, "content": [{"cache_control": 1}, {"cachePoint": 1}]});
    for (api, piece) in [
        (Api::Anthropic, json!({"content": [{"type": "tool_use", "input": data}]})),
        (Api::Anthropic, json!([{"name": "t", "input_schema": {"properties": data}}])),
        (Api::BedrockConverse, json!({"content": [{"toolResult": {"content": [{"json": data}]}}]})),
    ] {
        assert_eq!(unmarked(api, &piece), piece.to_string());
    }
}
