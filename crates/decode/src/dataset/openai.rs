//! An example for OpenAI's supervised fine-tuning.

use hashlink::LinkedHashMap;
use serde_json::{Value, json};
use wakeline_model::{Message, Part, Role, ToolDefinition};

use super::pieces::{self, CallIds, list, text, without_nulls};
use super::{Conversation, Reply, ToolRun, Turn};

const IMAGE_TYPES: [&str; 3] = ["image/jpeg", "image/png", "image/webp"];
const MOST_IMAGES: usize = 10;
/// 10 MB, as base64.
const LARGEST_IMAGE: usize = 10_000_000 / 3 * 4;
const LONGEST_NAME: usize = 64;
const LONGEST_ID: usize = 40;
/// Every call before the last reply must have an answer.
const NO_OUTPUT: &str = "(no output)";

#[derive(Default)]
struct Example {
    messages: Vec<Value>,
    ids: CallIds,
    images: usize,
}

/// It ends with the last reply to learn from. `None` with no such reply, or nothing before it.
pub fn example(conversation: &Conversation) -> Option<Value> {
    let is_lesson = |it: &Reply| it.is_own() && !is_blank(it);
    let last = conversation.turns.iter().rposition(|it| it.as_reply().is_some_and(is_lesson))?;
    let mut example = Example::default();
    example.hear(Role::System, &conversation.system);
    for (place, turn) in conversation.turns[..=last].iter().enumerate() {
        match turn {
            Turn::Heard(Message { role, parts }) => example.hear(*role, parts),
            Turn::Reply(reply) if is_blank(reply) => {}
            Turn::Reply(reply) => example.reply(reply, place < last),
        }
    }
    let has_prompt = example.messages.iter().any(|message| message["role"] != "assistant");
    let fields = [("messages", Value::from(example.messages)), ("tools", tools(conversation))];
    has_prompt.then(|| without_nulls(Value::from_iter(fields)))
}

impl Example {
    fn hear(&mut self, role: Role, parts: &[Part]) {
        let has_media = parts.iter().any(|part| matches!(part, Part::Media { .. }));
        let (role, content) = match role {
            Role::System => ("system", Value::from(text(parts))),
            _ if has_media => ("user", parts.iter().filter_map(|it| self.block(it)).collect()),
            _ => ("user", text(parts).into()),
        };
        if content.as_str().is_none_or(|text| !text.trim().is_empty()) {
            self.messages.push(json!({"role": role, "content": content}));
        }
    }

    fn block(&mut self, part: &Part) -> Option<Value> {
        self.image(part).or_else(|| Some(json!({"type": "text", "text": pieces::words(part)?})))
    }

    fn image(&mut self, part: &Part) -> Option<Value> {
        let Part::Media { media_type, source } = part else { return None };
        let is_fit = match pieces::inline_data(source) {
            Some((kind, data)) => IMAGE_TYPES.contains(&kind) && data.len() <= LARGEST_IMAGE,
            None => {
                pieces::is_web_address(source)
                    && media_type.as_deref().is_some_and(|kind| IMAGE_TYPES.contains(&kind))
            }
        };
        (is_fit && self.images < MOST_IMAGES).then(|| {
            self.images += 1;
            json!({"type": "image_url", "image_url": {"url": source}})
        })
    }

    fn reply(&mut self, reply: &Reply, with_results: bool) {
        let id = |tool: &ToolRun| {
            self.ids.assign(tool.call.id.as_deref().filter(|id| id.len() <= LONGEST_ID))
        };
        let ids = Vec::from_iter(reply.tools.iter().map(id));
        let said = Some(text(&reply.parts)).filter(|text| !text.trim().is_empty());
        self.messages.push(without_nulls(json!({
            "role": "assistant",
            "content": said,
            "tool_calls": list(reply.tools.iter().zip(&ids).map(tool_call)),
            "weight": (!reply.is_own()).then_some(0),
        })));
        if with_results {
            self.results(&reply.tools, &ids);
        }
    }

    /// Only a user can show an image, so those of tools follow as a user's.
    fn results(&mut self, tools: &[ToolRun], ids: &[String]) {
        let mut images = Vec::new();
        for (tool, id) in tools.iter().zip(ids) {
            let parts = tool.result.as_ref().map_or(&[][..], |result| &result.content);
            images.extend(parts.iter().filter_map(|part| self.image(part)));
            let output = Some(text(parts)).filter(|text| !text.is_empty());
            let content = output.as_deref().unwrap_or(NO_OUTPUT);
            self.messages.push(json!({"role": "tool", "tool_call_id": id, "content": content}));
        }
        if !images.is_empty() {
            self.messages.push(json!({"role": "user", "content": images}));
        }
    }
}

fn is_blank(reply: &Reply) -> bool {
    reply.tools.is_empty() && text(&reply.parts).trim().is_empty()
}

fn tool_call((tool, id): (&ToolRun, &String)) -> Value {
    let arguments = pieces::arguments(&tool.call.arguments).to_string();
    let function = json!({"name": name(&tool.call.name), "arguments": arguments});
    json!({"id": id, "type": "function", "function": function})
}

/// Logs have no definitions, so a tool that was called is at least named.
fn tools(conversation: &Conversation) -> Value {
    let mut by_name = LinkedHashMap::new();
    let called = conversation.replies().flat_map(|reply| &reply.tools).map(|tool| ToolDefinition {
        name: tool.call.name.clone(),
        description: None,
        parameters: None,
    });
    for tool in conversation.tools.iter().chain(&Vec::from_iter(called)) {
        let name = name(&tool.name);
        if !by_name.contains_key(&name) {
            by_name.insert(name.clone(), pieces::function(&name, tool));
        }
    }
    list(by_name.into_iter().map(|(_, function)| function))
}

fn name(given: &str) -> String {
    let allowed = |it: char| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' };
    let name = String::from_iter(given.chars().map(allowed).take(LONGEST_NAME));
    if name.is_empty() { "tool".to_owned() } else { name }
}
