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
            let call = tool_call(reply, call, &call.arguments.to_string());
            json!({ "role": "assistant", "content": null, "tool_calls": [call] })
        }
    };
    let choice = json!({ "index": 0, "message": message, "finish_reason": finish_reason(reply) });
    let fields = json!({ "choices": [choice], "usage": usage(reply.usage) });
    merged(envelope(reply, "chat.completion"), &fields)
}

fn chunks(reply: &Reply) -> Vec<Value> {
    let [first, second] = match &reply.turn {
        Turn::Say(text) => halves(text).map(|half| json!({ "content": half })),
        Turn::Call(call) => {
            let arguments = call.arguments.to_string();
            let [head, tail] = halves(&arguments);
            [tool_call(reply, call, head), json!({ "function": { "arguments": tail } })]
                .map(|part| json!({ "tool_calls": [merged(json!({ "index": 0 }), &part)] }))
        }
    };
    let first = merged(json!({ "role": "assistant" }), &first);
    [(first, None), (second, None), (json!({}), Some(finish_reason(reply)))]
        .map(|(delta, finish)| json!({ "index": 0, "delta": delta, "finish_reason": finish }))
        .map(|choice| chunk(reply, &json!({ "choices": [choice] })))
        .into()
}

fn chunk(reply: &Reply, fields: &Value) -> Value {
    merged(envelope(reply, "chat.completion.chunk"), fields)
}

fn envelope(reply: &Reply, object: &str) -> Value {
    let id = format!("chatcmpl-{:04}", reply.serial);
    json!({ "id": id, "object": object, "created": 1_700_000_000, "model": reply.model })
}

fn tool_call(reply: &Reply, call: &ToolCall, arguments: &str) -> Value {
    json!({
        "id": format!("call_{:04}", reply.serial),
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
