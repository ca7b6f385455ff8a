//! One long conversation in Anthropic's Messages, the format that has cache markers.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Client;
use super::text::Writer;
use super::turn::{Reply, TOOL, tool_schema};

pub(super) const PATH: &str = "/v1/messages";
const MODEL: &str = "claude-sonnet-4-5";
const SYSTEM_PROMPT_BYTES: usize = 4_000;
const TOOL_RESULT_BYTES: usize = 500;
/// An even number, so that a tool's result stays with its call.
const WINDOW_MESSAGES: usize = 80;

/// How an agent rewrites its history between requests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Habit {
    Plain,
    MovingCacheMarker,
    ChangingSystemPrompt,
    SlidingWindow,
}

impl Habit {
    pub(crate) const ALL: [Self; 4] =
        [Self::Plain, Self::MovingCacheMarker, Self::ChangingSystemPrompt, Self::SlidingWindow];
}

impl fmt::Display for Habit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "plain",
            Self::MovingCacheMarker => "moving cache marker",
            Self::ChangingSystemPrompt => "changing system prompt",
            Self::SlidingWindow => "sliding window",
        })
    }
}

/// Returns how long the client waited in all.
pub(crate) async fn converse(client: &mut Client, habit: Habit, steps: usize) -> Result<Duration> {
    let (mut conversation, mut waited) = (Conversation::new(habit), Duration::ZERO);
    for step in 0..steps {
        let (body, took) = client.post(PATH, conversation.request(step)).await?;
        waited += took;
        let reply: Value = serde_json::from_slice(&body)?;
        client.tally.output_tokens +=
            reply["usage"]["output_tokens"].as_u64().context("no usage")?;
        conversation.append(&reply["content"]);
    }
    Ok(waited)
}

struct Conversation {
    habit: Habit,
    writer: Writer,
    system: String,
    /// Every message but the last, as JSON with a comma after it.
    earlier: Vec<String>,
    /// The one block of the last message, which is the user's.
    latest: Value,
}

impl Conversation {
    fn new(habit: Habit) -> Self {
        let mut writer = Writer::new(0);
        let system = writer.prose(SYSTEM_PROMPT_BYTES);
        let latest = json!({ "type": "text", "text": writer.prose(300) });
        Self { habit, writer, system, earlier: Vec::new(), latest }
    }

    fn append(&mut self, content: &Value) {
        self.earlier.push(format!("{},", user_message(&self.latest)));
        self.earlier.push(format!("{},", json!({ "role": "assistant", "content": content })));
        let (id, output) = (&content[1]["id"], self.writer.prose(TOOL_RESULT_BYTES));
        self.latest = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        if self.habit == Habit::SlidingWindow && self.earlier.len() > WINDOW_MESSAGES {
            // The task stays.
            self.earlier.drain(1..3);
        }
    }

    fn request(&self, step: usize) -> String {
        let (mut system, mut latest) = (self.system.clone(), self.latest.clone());
        match self.habit {
            Habit::MovingCacheMarker => latest["cache_control"] = json!({ "type": "ephemeral" }),
            Habit::ChangingSystemPrompt => system += &format!("\nThis is step {step}."),
            Habit::Plain | Habit::SlidingWindow => {}
        }
        let (system, tool) =
            (json!(system), json!({ "name": TOOL, "input_schema": tool_schema() }));
        let (earlier, latest) = (self.earlier.concat(), user_message(&latest));
        let settings = format!(r#""model":"{MODEL}","max_tokens":4096,"tools":[{tool}]"#);
        format!(r#"{{{settings},"system":{system},"messages":[{earlier}{latest}]}}"#)
    }
}

fn user_message(block: &Value) -> Value {
    json!({ "role": "user", "content": [block] })
}

pub(super) fn response(reply: &Reply) -> serde_json::Result<Value> {
    let input: Value = serde_json::from_str(&reply.turn.arguments)?;
    Ok(json!({
        "id": format!("msg_{}", reply.id),
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [
            { "type": "text", "text": reply.turn.text },
            { "type": "tool_use", "id": reply.turn.call_id, "name": TOOL, "input": input },
        ],
        "stop_reason": "tool_use",
        "usage": { "input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens },
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests of steps 99 and 100.
    fn late_requests(habit: Habit) -> [Value; 2] {
        let mut conversation = Conversation::new(habit);
        let requests = (0..=100).map(|step| {
            let request = conversation.request(step);
            conversation.append(&json!([{ "type": "text" }, { "id": step }]));
            serde_json::from_str(&request).unwrap()
        });
        requests.skip(99).collect::<Vec<_>>().try_into().unwrap()
    }

    #[test]
    fn each_habit_changes_what_it_says_and_nothing_else() {
        for habit in Habit::ALL {
            let [before, after] = late_requests(habit);
            let [old, new] = [&before, &after].map(|it| it["messages"].as_array().unwrap());
            let only_grew = matches!(habit, Habit::Plain | Habit::ChangingSystemPrompt);
            assert_eq!(new.starts_with(old), only_grew, "{habit}");
            assert_eq!(new.len() == old.len(), habit == Habit::SlidingWindow, "{habit}");
            assert_eq!(before["system"] != after["system"], habit == Habit::ChangingSystemPrompt);
            let markers = after.to_string().matches("cache_control").count();
            assert_eq!(markers, usize::from(habit == Habit::MovingCacheMarker), "{habit}");
        }
    }
}
