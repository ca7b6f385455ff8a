use serde_json::{Value, json};
use wakeline_decode::read_message;
use wakeline_model::{Api, Part, Usage};

use crate::fixtures::{self, GREETING};
use crate::support::{Wire, call, media, reasoning, reply, sse, tokens};

fn deltas(deltas: impl IntoIterator<Item = Value>) -> Wire {
    let chunk = |delta| json!({"choices": [{"index": 0, "delta": delta}]});
    Wire::ok(Api::OpenaiChat, sse(&deltas.into_iter().map(chunk).collect::<Vec<_>>()))
}

fn tool_calls(fragments: impl IntoIterator<Item = Value>) -> Vec<Part> {
    deltas(fragments.into_iter().map(|fragment| json!({"tool_calls": [fragment]}))).reply().parts
}

fn usage(usage: Value) -> Usage {
    reply(Api::OpenaiChat, &json!({"usage": usage})).passes[0].usage
}

#[test]
fn a_stream_becomes_the_whole_completion() {
    let function = json!({"name": "ls", "arguments": "{\"path\":\"文档\"}"});
    let expected = json!({
        "id": "c1", "object": "chat.completion",
        "usage": {"prompt_tokens": 20, "completion_tokens": 15},
        "choices": [{"index": 0, "finish_reason": "tool_calls", "message": {
            "role": "assistant", "content": GREETING, "reasoning_content": "想",
            "tool_calls": [{"id": "t1", "function": function}],
        }}],
    });
    assert_eq!(fixtures::chat().wire().decode().body, expected);
}

#[test]
fn interleaved_calls_are_told_apart_by_index() {
    let calls = tool_calls([
        json!({"index": 0, "id": "a", "function": {"name": "ls", "arguments": "{"}}),
        json!({"index": u64::MAX, "id": "b", "function": {"name": "pwd", "arguments": ""}}),
        json!({"index": 0, "id": "", "function": {"name": "ls", "arguments": "\"n\":1}"}}),
    ]);
    assert_eq!(calls, [call(Some("a"), "ls", json!({"n": 1})), call(Some("b"), "pwd", json!({}))]);
}

#[test]
fn calls_without_an_id_or_an_index_stay_apart() {
    let calls = tool_calls([
        json!({"id": "", "function": {"name": "ls", "arguments": "{\"n\":"}}),
        json!({"function": {"arguments": "1}"}}),
        json!({"id": "", "function": {"name": "ls", "arguments": "{\"n\":2}"}}),
    ]);
    assert_eq!(calls, [call(None, "ls", json!({"n": 1})), call(None, "ls", json!({"n": 2}))]);
}

#[test]
fn a_call_that_repeats_its_name_goes_on_until_its_arguments_close() {
    let pieces = [&[r#"{"a":{}"#, r#","b":"}"#][..], &["}"; 2_000], &[r#""}"#, "{}"]].concat();
    let fragment = |piece: &&str| json!({"function": {"name": "ls", "arguments": piece}});
    let arguments = json!({"a": {}, "b": "}".repeat(2_001)});
    assert_eq!(
        tool_calls(pieces.iter().map(fragment)),
        [call(None, "ls", arguments), call(None, "ls", json!({}))]
    );
}

#[test]
fn calls_that_share_an_index_stay_apart() {
    let calls =
        tool_calls(["a", "b"].map(|id| json!({"index": 0, "id": id, "function": {"name": "ls"}})));
    assert_eq!(calls, ["a", "b"].map(|id| call(Some(id), "ls", json!({}))));
}

#[test]
fn the_older_function_call_is_a_tool_call() {
    let wire = deltas([
        json!({"function_call": {"name": "ls", "arguments": "{\"n\""}}),
        json!({"function_call": {"arguments": ":1}"}}),
    ]);
    assert_eq!(wire.reply().parts, [call(None, "ls", json!({"n": 1}))]);
}

#[test]
fn reasoning_details_keep_their_signatures() {
    let encrypted = json!({"type": "reasoning.encrypted", "data": "x"});
    let details = [
        json!({"type": "reasoning.text", "index": 0, "text": "Let me "}),
        json!({"type": "reasoning.text", "index": 0, "text": "see"}),
        json!({"type": "reasoning.text", "index": 0, "signature": "s"}),
        encrypted.clone(),
        encrypted.clone(),
    ];
    let wire = deltas(details.map(|detail| json!({"reasoning_details": [detail]})));
    let signed =
        json!({"type": "reasoning.text", "index": 0, "text": "Let me see", "signature": "s"});
    let message = wire.decode().body["choices"][0]["message"].take();
    assert_eq!(message["reasoning_details"], json!([signed, encrypted, encrypted]));
    assert_eq!(wire.reply().parts, [reasoning("Let me see")]);
}

#[test]
fn content_may_switch_between_blocks_and_strings() {
    let thought = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]);
    let contents = [json!(""), thought.clone(), thought, json!("A "), json!("cat")];
    let wire = deltas(contents.map(|content| json!({"content": content})));
    assert_eq!(wire.reply().parts, [reasoning("HmHm"), Part::text("A cat")]);
}

#[test]
fn only_the_first_choice_is_read() {
    let chunk = |index: u32, text: &str| json!({"choices": [{"index": index, "text": text}]});
    let stream = sse(&[chunk(1, "other"), chunk(0, "A "), chunk(0, "cat")]);
    assert_eq!(Wire::ok(Api::OpenaiChat, stream).reply().parts, [Part::text("A cat")]);
}

#[test]
fn cached_tokens_are_already_in_the_prompt() {
    let details = json!({"cached_tokens": 128_955, "cache_write_tokens": 1253});
    let usage = usage(json!({"prompt_tokens": 130_213, "prompt_tokens_details": details}));
    assert_eq!((usage.input_tokens, usage.fresh_input_tokens()), (Some(130_213), Some(5)));
}

#[test]
fn tokens_that_only_the_total_shows_are_output_unless_they_are_audio() {
    let mut counts = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 45});
    assert_eq!(usage(counts.clone()), tokens(10, 35));
    counts["prompt_tokens_details"] = json!({"audio_tokens": 30});
    assert_eq!(usage(counts), tokens(40, 5));
}

#[test]
fn a_stream_without_usage_reports_none() {
    assert_eq!(deltas([json!({"content": "Hi"})]).reply().passes, []);
}

#[test]
fn media_is_read_whatever_its_source() {
    let message = read_message(
        Api::OpenaiChat,
        &json!({"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
            {"type": "image_url", "image_url": "ref"},
            {"type": "input_audio", "input_audio": {"format": "wav", "data": "ref"}},
            {"type": "file", "file": {"file_id": "f1"}},
        ]}),
    );
    let image = media(Some("image/png"), "data:image/png;base64,AAAA");
    assert_eq!(
        message.parts,
        [image, media(None, "ref"), media(Some("audio/wav"), "ref"), media(None, "f1")]
    );
}
