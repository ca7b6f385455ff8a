//! Turning a whole reply into a response again.

use serde_json::{Value, json};
use wakeline_decode::with_reply_id;
use wakeline_model::Api;

use crate::fixtures::{self, Stream};
use crate::support::Wire;

const SSE: &str = "text/event-stream";
const AWS: &str = "application/vnd.amazon.eventstream";

fn streamed(api: Api, url: &str, reply: &Value) -> Wire {
    let wire = Wire::rendered(api, &url.parse().unwrap(), true, reply);
    let decoded = wire.decode();
    assert_eq!((&decoded.body, decoded.streamed, decoded.complete), (reply, true, true), "{url}");
    wire
}

/// What stands at this pointer in each server-sent event that has it.
fn told(wire: &Wire, pointer: &str) -> Value {
    let lines = str::from_utf8(&wire.body).unwrap().lines();
    let data = lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok());
    data.filter_map(|data: Value| data.pointer(pointer).cloned()).collect()
}

fn again(stream: &Stream, url: &str) -> Wire {
    streamed(stream.api, url, &stream.wire().decode().body)
}

#[test]
fn a_stream_is_framed_as_its_url_asks_and_decodes_to_the_same_reply() {
    let cases = [
        (fixtures::anthropic(), "/v1/messages", SSE),
        (fixtures::anthropic(), "/model/claude/invoke-with-response-stream", AWS),
        (fixtures::chat(), "/v1/chat/completions", SSE),
        (fixtures::chat(), "/model/openai.gpt/invoke-with-response-stream", AWS),
        (fixtures::responses(), "/v1/responses", SSE),
        (fixtures::gemini(), "/models/m:streamGenerateContent?alt=sse", SSE),
        (fixtures::gemini(), "/models/m:streamGenerateContent", "application/json"),
        (fixtures::code_assist(), "/v1internal:streamGenerateContent?alt=sse", SSE),
        (fixtures::bedrock(), "/model/m/converse-stream", AWS),
        (fixtures::bedrock(), "/model/amazon.nova/invoke-with-response-stream", AWS),
        (fixtures::ollama(), "/api/chat", "application/x-ndjson"),
    ];
    for (stream, url, content_type) in cases {
        assert_eq!(again(&stream, url).headers["content-type"], content_type, "{url}");
    }
}

#[test]
fn replies_without_messages_stream_too() {
    let choice = json!({"index": 0, "text": "Hi", "finish_reason": "stop"});
    let completion = json!({"choices": [choice], "usage": {"prompt_tokens": 1}});
    let wire = streamed(Api::OpenaiChat, "/v1/completions", &completion);
    assert_eq!(told(&wire, "/choices/0/text"), json!(["Hi", ""]));

    let generated = json!({"thinking": "Hm", "response": "Hi", "done": true, "context": [1]});
    streamed(Api::Ollama, "/api/generate", &generated);
    streamed(Api::Gemini, "/", &json!({"promptFeedback": {"blockReason": "SAFETY"}}));
    streamed(Api::Embeddings, "/", &json!({"data": [{"embedding": [0.5]}]}));
}

#[test]
fn anthropic_has_everything_in_deltas() {
    let mut message = fixtures::anthropic().wire().decode().body;
    message["content"][1]["citations"] = json!([{"cited_text": "文"}]);
    let wire = streamed(Api::Anthropic, "/", &message);
    let deltas = json!([
        {"type": "thinking_delta", "thinking": "想"},
        {"type": "signature_delta", "signature": "sig"},
        {"type": "citations_delta", "citation": {"cited_text": "文"}},
        {"type": "text_delta", "text": fixtures::GREETING},
        {"type": "input_json_delta", "partial_json": r#"{"path":"文档"}"#},
        {"stop_reason": "tool_use"},
    ]);
    assert_eq!(told(&wire, "/delta"), deltas);
    assert_eq!(told(&wire, "/usage/output_tokens"), json!([15]));
}

#[test]
fn chat_has_one_thing_in_a_delta_and_a_choice_in_every_chunk() {
    let wire = again(&fixtures::chat(), "/");
    let function = json!({"name": "ls", "arguments": r#"{"path":"文档"}"#});
    let deltas = json!([
        {"role": "assistant", "reasoning_content": "想"},
        {"content": fixtures::GREETING},
        {"tool_calls": [{"index": 0, "id": "t1", "function": function}]},
        {},
        {},
    ]);
    assert_eq!(told(&wire, "/choices/0/delta"), deltas);
    assert!(wire.body.ends_with(b"data: [DONE]\n\n"));
}

#[test]
fn responses_announce_each_item_and_part_before_its_delta() {
    let text = json!({"type": "output_text", "text": "Hi", "annotations": [{"url": "u"}]});
    let output = json!([
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]},
        {"type": "message", "content": [text]},
        {"type": "custom_tool_call", "name": "exec", "input": "ls()"},
    ]);
    let response = json!({"status": "incomplete", "output": output});
    let wire = streamed(Api::OpenaiResponses, "/", &response);
    let names = "created \
        output_item.added reasoning_summary_part.added reasoning_summary_text.delta \
        reasoning_summary_text.done reasoning_summary_part.done output_item.done \
        output_item.added content_part.added output_text.delta output_text.done \
        output_text.annotation.added content_part.done output_item.done \
        output_item.added custom_tool_call_input.delta custom_tool_call_input.done \
        output_item.done incomplete";
    let names: Value = names.split(' ').map(|name| format!("response.{name}")).collect();
    assert_eq!(told(&wire, "/type"), names);
    assert_eq!(told(&wire, "/delta"), json!(["Hm", "Hi", "ls()"]));
    assert_eq!(told(&wire, "/item/input"), json!(["", "ls()"]));
}

#[test]
fn gemini_has_a_thought_in_a_chunk_of_its_own() {
    let wire = again(&fixtures::gemini(), "/?alt=sse");
    let parts = told(&wire, "/candidates/0/content/parts");
    assert_eq!(parts[0], json!([{"text": "想", "thought": true}]));
    assert_eq!(told(&wire, "/candidates/0/finishReason"), json!(["STOP"]));
}

#[test]
fn an_id_is_replaced_and_never_added() {
    let renamed = |api, mut reply| {
        with_reply_id(api, &mut reply, str::to_uppercase);
        reply
    };
    let wrapped = |id| json!({"response": {"responseId": id}});
    assert_eq!(renamed(Api::Gemini, wrapped("a")), wrapped("A"));
    assert_eq!(renamed(Api::Anthropic, json!({"id": ""})), json!({"id": ""}));
}
