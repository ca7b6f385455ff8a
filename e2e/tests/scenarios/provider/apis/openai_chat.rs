//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{Answer, Reply, event, halves, items, merged};
use crate::provider::conversation::{Message, Piece, Role, texts};
use crate::provider::{Request, ToolCall, Turn};
use crate::usage::Usage;

pub(super) fn render(request: &Request, reply: &Reply) -> Answer {
    if !request.wants_stream() {
        return Answer::Whole(completion(reply));
    }
    let mut chunks = chunks(reply);
    // A stream has its usage only on request.
    if request.body["stream_options"]["include_usage"] == true {
        chunks.push(chunk(reply, &json!({ "choices": [], "usage": usage(reply.usage) })));
    }
    Answer::Events(chunks.iter().map(event).chain([event("[DONE]")]).collect())
}

fn completion(reply: &Reply) -> Value {
    let message = match &reply.turn {
        Turn::Say(text) => json!({ "role": "assistant", "content": text }),
        Turn::Call(call) => {
            let calls = call.all().enumerate();
            let calls = calls.map(|(at, it)| tool_call(reply, at, it, &it.arguments.to_string()));
            json!({ "role": "assistant", "content": null, "tool_calls": Value::from_iter(calls) })
        }
    };
    let choice = json!({ "index": 0, "message": message, "finish_reason": finish_reason(reply) });
    let fields = json!({ "choices": [choice], "usage": usage(reply.usage) });
    merged(envelope(reply, "chat.completion"), &fields)
}

fn chunks(reply: &Reply) -> Vec<Value> {
    let mut deltas = match &reply.turn {
        Turn::Say(text) => halves(text).map(|half| json!({ "content": half })).into(),
        Turn::Call(call) => {
            Vec::from_iter(call.all().enumerate().flat_map(|(at, it)| call_deltas(reply, at, it)))
        }
    };
    deltas[0] = merged(json!({ "role": "assistant" }), &deltas[0]);
    let deltas = deltas.into_iter().map(|delta| (delta, None));
    deltas
        .chain([(json!({}), Some(finish_reason(reply)))])
        .map(|(delta, finish)| json!({ "index": 0, "delta": delta, "finish_reason": finish }))
        .map(|choice| chunk(reply, &json!({ "choices": [choice] })))
        .collect()
}

fn call_deltas(reply: &Reply, index: usize, call: &ToolCall) -> [Value; 2] {
    let arguments = call.arguments.to_string();
    let [head, tail] = halves(&arguments);
    [tool_call(reply, index, call, head), json!({ "function": { "arguments": tail } })]
        .map(|part| json!({ "tool_calls": [merged(json!({ "index": index }), &part)] }))
}

fn chunk(reply: &Reply, fields: &Value) -> Value {
    merged(envelope(reply, "chat.completion.chunk"), fields)
}

fn envelope(reply: &Reply, object: &str) -> Value {
    let id = format!("chatcmpl-{:04}", reply.serial);
    json!({ "id": id, "object": object, "created": 1_700_000_000, "model": reply.model })
}

fn tool_call(reply: &Reply, index: usize, call: &ToolCall, arguments: &str) -> Value {
    json!({
        "id": format!("call_{:04}_{index}", reply.serial),
        "type": "function",
        "function": { "name": call.name, "arguments": arguments },
    })
}

fn finish_reason(reply: &Reply) -> &'static str {
    match reply.turn {
        Turn::Say(_) => "stop",
        Turn::Call(_) => "tool_calls",
    }
}

fn usage(usage: Usage) -> Value {
    json!({
        "prompt_tokens": usage.input_tokens,
        "prompt_tokens_details": { "cached_tokens": usage.cache_read_tokens },
        "completion_tokens": usage.output_tokens,
        "completion_tokens_details": { "reasoning_tokens": usage.reasoning_tokens },
        "total_tokens": usage.input_tokens.unwrap() + usage.output_tokens.unwrap(),
    })
}

pub(super) fn messages(body: &Value) -> Vec<Message> {
    let message = |it: &Value| Message { role: Role::named(&it["role"]), pieces: pieces(it) };
    items(&body["messages"]).map(message).collect()
}

fn pieces(message: &Value) -> Vec<Piece> {
    let texts = texts(&message["content"]);
    if message["role"] == "tool" {
        return vec![Piece::Result(message["tool_call_id"].clone(), texts)];
    }
    let calls = items(&message["tool_calls"]).map(|call| Piece::Call(call["id"].clone()));
    texts.into_iter().filter(|text| !text.is_empty()).map(Piece::Text).chain(calls).collect()
}
