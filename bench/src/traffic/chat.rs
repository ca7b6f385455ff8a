//! Many conversations in OpenAI's Chat Completions, the format that LiteLLM need not translate.

use std::fmt::{self, Write};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Client;
use super::text::Writer;
use super::turn::{Reply, TOOL, Turn, tool_schema};

pub(crate) const MODEL: &str = "gpt-4o";
const DONE: &str = "[DONE]";
pub(super) const PATH: &str = "/v1/chat/completions";

/// From 0.6 to 1.4 KB.
const SMALL: Size =
    Size { name: "1 KB", prompt: 140, resumed_turns: 0, tool_result: 70, requests: 3 };
/// From 150 to 250 KB. The first request brings a history that the proxy has never seen.
const LARGE: Size =
    Size { name: "200 KB", prompt: 4_000, resumed_turns: 70, tool_result: 1_650, requests: 50 };

pub(crate) const WORKLOADS: [Workload; 4] = [
    Workload { size: SMALL, streamed: false },
    Workload { size: SMALL, streamed: true },
    Workload { size: LARGE, streamed: false },
    Workload { size: LARGE, streamed: true },
];

static NEXT_SEED: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub(crate) struct Workload {
    size: Size,
    pub(crate) streamed: bool,
}

#[derive(Clone, Copy)]
struct Size {
    name: &'static str,
    /// Bytes in the system prompt, and again in the task.
    prompt: usize,
    resumed_turns: usize,
    tool_result: usize,
    /// The length of a conversation.
    requests: u64,
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.size.name, if self.streamed { ", streamed" } else { "" })
    }
}

/// Holds one conversation after another, each unlike any other.
pub(crate) struct Agent {
    pub(crate) client: Client,
    workload: Workload,
    writer: Writer,
    /// The messages so far, as the inside of a JSON array.
    history: String,
}

impl Agent {
    pub(crate) fn new(address: SocketAddr, workload: Workload) -> Self {
        let writer = Writer::new(NEXT_SEED.fetch_add(1, Ordering::Relaxed));
        Self { client: Client::new(address), workload, writer, history: String::new() }
    }

    /// Sends the history, and adds the reply and its tool's result. Returns the time on the wire.
    pub(crate) async fn step(&mut self) -> Result<Duration> {
        if self.client.tally.requests.is_multiple_of(self.workload.size.requests) {
            self.start_conversation()?;
        }
        let (body, latency) = self.client.post(PATH, self.request()).await?;
        let (turn, output_tokens) = read_response(str::from_utf8(&body)?, self.workload.streamed)?;
        self.client.tally.output_tokens += output_tokens;
        self.append(&turn)?;
        Ok(latency)
    }

    fn start_conversation(&mut self) -> fmt::Result {
        let Size { prompt, resumed_turns, .. } = self.workload.size;
        // One agent serves many users, so only the system prompt is shared.
        let system = json!({ "role": "system", "content": Writer::new(0).prose(prompt) });
        let task = json!({ "role": "user", "content": self.writer.prose(prompt) });
        self.history = format!("{system},{task}");
        (0..resumed_turns).try_for_each(|_| {
            let turn = Turn::invent(&mut self.writer);
            self.append(&turn)
        })
    }

    fn append(&mut self, turn: &Turn) -> fmt::Result {
        let output = self.writer.prose(self.workload.size.tool_result);
        let result = json!({ "role": "tool", "tool_call_id": turn.call_id, "content": output });
        write!(self.history, ",{},{result}", assistant_message(turn))
    }

    fn request(&self) -> String {
        let function = json!({ "name": TOOL, "parameters": tool_schema() });
        let tool = json!({ "type": "function", "function": function });
        let stream = match self.workload.streamed {
            true => r#""stream":true,"stream_options":{"include_usage":true},"#,
            false => "",
        };
        format!(r#"{{"model":"{MODEL}",{stream}"tools":[{tool}],"messages":[{}]}}"#, self.history)
    }
}

/// The first request of a conversation, which asks for a stream.
pub(super) fn opening(prompt_bytes: usize) -> String {
    let message = json!({ "role": "user", "content": Writer::new(0).prose(prompt_bytes) });
    let options = json!({ "include_usage": true });
    json!({ "model": MODEL, "stream": true, "stream_options": options, "messages": [message] })
        .to_string()
}

/// The turn, and the output tokens reported for it.
fn read_response(body: &str, streamed: bool) -> Result<(Turn, u64)> {
    let events = body.lines().filter_map(|line| line.strip_prefix("data: "));
    let (documents, key) = match streamed {
        true => (events.filter(|data| *data != DONE).collect(), "delta"),
        false => (vec![body], "message"),
    };
    let (mut turn, mut output_tokens) = (Turn::default(), 0);
    for document in documents {
        let document: Value = serde_json::from_str(document)?;
        let message = &document["choices"][0][key];
        let call = &message["tool_calls"][0];
        turn.text.extend(message["content"].as_str());
        turn.call_id.extend(call["id"].as_str());
        turn.arguments.extend(call["function"]["arguments"].as_str());
        output_tokens = document["usage"]["completion_tokens"].as_u64().unwrap_or(output_tokens);
    }
    ensure!(turn.arguments.ends_with('}') && output_tokens > 0, "an incomplete reply: {body}");
    Ok((turn, output_tokens))
}

pub(super) fn response(reply: &Reply) -> Value {
    let message = assistant_message(&reply.turn);
    let choice = json!({ "index": 0, "message": message, "finish_reason": "tool_calls" });
    envelope(reply, "chat.completion", json!([choice]), usage(reply))
}

/// About twenty: one for each word.
fn chunks(reply: &Reply) -> Vec<Value> {
    let Turn { text, call_id, arguments } = &reply.turn;
    let call = |call: Value| json!({ "tool_calls": [call] });
    let opening = json!({ "name": TOOL, "arguments": "" });
    let mut deltas = vec![json!({ "role": "assistant", "content": "" })];
    deltas.extend(text.split_inclusive(' ').map(|word| json!({ "content": word })));
    deltas
        .push(call(json!({ "index": 0, "id": call_id, "type": "function", "function": opening })));
    let pieces = arguments.split_inclusive(' ');
    deltas.extend(pieces.map(|it| call(json!({ "index": 0, "function": { "arguments": it } }))));

    let chunk = |choices, usage| envelope(reply, "chat.completion.chunk", choices, usage);
    let choices = deltas.into_iter().map(|delta| json!({ "index": 0, "delta": delta }));
    let finish = json!({ "index": 0, "delta": {}, "finish_reason": "tool_calls" });
    let chunks = choices.chain([finish]).map(|choice| chunk(json!([choice]), Value::Null));
    chunks.chain([chunk(json!([]), usage(reply))]).collect()
}

pub(super) fn events(reply: &Reply) -> Vec<String> {
    let data = chunks(reply).into_iter().map(|chunk| chunk.to_string()).chain([DONE.to_owned()]);
    data.map(|data| format!("data: {data}\n\n")).collect()
}

fn envelope(reply: &Reply, object: &str, choices: Value, usage: Value) -> Value {
    json!({
        "id": format!("chatcmpl-{}", reply.id),
        "object": object,
        "created": 1_750_000_000,
        "model": MODEL,
        "choices": choices,
        "usage": usage,
    })
}

fn usage(reply: &Reply) -> Value {
    json!({
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
    })
}

fn assistant_message(turn: &Turn) -> Value {
    let function = json!({ "name": TOOL, "arguments": turn.arguments });
    let call = json!({ "id": turn.call_id, "type": "function", "function": function });
    json!({ "role": "assistant", "content": turn.text, "tool_calls": [call] })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traffic::start_upstream;

    #[test]
    fn the_turn_that_was_sent_is_the_turn_that_is_read() {
        let turn = Turn::invent(&mut Writer::new(1));
        let reply = Reply { id: "1".into(), turn, input_tokens: 9, output_tokens: 7 };
        let events = events(&reply);
        for (body, streamed) in [(response(&reply).to_string(), false), (events.concat(), true)] {
            let (turn, output_tokens) = read_response(&body, streamed).unwrap();
            assert_eq!((&turn, output_tokens), (&reply.turn, 7));
        }
    }

    #[tokio::test]
    async fn requests_average_the_size_in_their_name() {
        let upstream = start_upstream().unwrap();
        for (workload, size) in WORKLOADS.into_iter().zip([1e3, 1e3, 200e3, 200e3]) {
            let mut agent = Agent::new(upstream, workload);
            for _ in 0..workload.size.requests {
                agent.step().await.unwrap();
            }
            let mean = (agent.client.tally.request_bytes / agent.client.tally.requests) as f64;
            assert!((0.9..1.15).contains(&(mean / size)), "{workload}: {mean}");
        }
    }
}
