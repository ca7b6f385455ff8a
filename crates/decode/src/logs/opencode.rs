//! A session of opencode, as `opencode export` writes it and as its database holds it.
//!
//! A message of the model's is a call, and holds the results of its tools. It is reported once it
//! has ended.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Value, json};
use wakeline_model::{Message, Note, Outcome, Part, Report, Role, SubAgent, ToolResult, Usage};

use super::transcript::Transcript;
use super::{BadRecord, Decoder, Format, Record, fingerprint, time};
use crate::failure;
use crate::json::Read;
use crate::providers::parts;

pub(super) const FORMAT: Format = Format {
    name: "opencode",
    recognises: |record| record["info"]["id"].is_string() && record["messages"].is_array(),
    decoder: |origin| Box::new(Sessions { written_at: origin.written_at }),
};

/// How the title begins until the model has given one.
const UNTITLED: &str = "New session - ";

struct Sessions {
    written_at: Timestamp,
}

impl Decoder for Sessions {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let session: Value = record.parse()?;
        let (info, messages) = (&session["info"], session["messages"].items());
        let id = info["id"].text().ok_or_else(|| record.bad("a session with no `info.id`"))?;
        let parent = info["parentID"].text();
        let now = time(&info["time"]["created"]).unwrap_or(self.written_at);
        let mut transcript = Transcript::new(Some("opencode"), parent.unwrap_or(id), now);
        if parent.is_some() {
            transcript.alias = Some(id.into());
            transcript.sub_agent = Some(SubAgent { id: id.to_owned(), caller: None });
        } else {
            transcript.labels.folder = info["directory"].string();
        }
        read_messages(messages, &mut transcript, out);
        transcript.finish(out);
        let title = info["title"].string().filter(|title| !title.starts_with(UNTITLED));
        if let Some(title) =
            title.filter(|_| parent.is_none() && transcript.latest_call().is_some())
        {
            let topic = format!("title {}", fingerprint(&info["title"]));
            out.push(transcript.note(&topic, Note { title: Some(title), ..Note::default() }));
        }
        Ok(())
    }

    fn replay(&mut self, _: &Record<'_>) {}
}

fn read_messages(messages: &[Value], to: &mut Transcript, out: &mut Vec<Report>) {
    let is_reply = |message: &Value| message["info"]["role"] == "assistant";
    let last_reply = messages.iter().rposition(is_reply);
    let mut repeats = HashMap::<String, u64>::new();
    for (place, message) in messages.iter().enumerate() {
        let (info, parts) = (&message["info"], message["parts"].items());
        let created_at = time(&info["time"]["created"]);
        if !is_reply(message) {
            for part in parts.iter().filter(|part| part["ignored"] != true) {
                let role = if part["synthetic"] == true { Role::System } else { Role::User };
                to.hear(Message { role, parts: Vec::from_iter(read_part(part)) }, created_at);
            }
            continue;
        }
        if Some(place) == last_reply
            && info["time"]["completed"].is_null()
            && info["error"].is_null()
        {
            return;
        }
        to.wait_until(created_at.unwrap_or(Timestamp::MIN));
        for step in steps(parts) {
            // A fork copies messages with new ids, and with their times and usage.
            let name =
                fingerprint(&json!([info["time"]["created"], info["modelID"], tokens(info, step)]));
            let key =
                match *repeats.entry(name.clone()).and_modify(|count| *count += 1).or_default() {
                    0 => format!("opencode:{name}"),
                    repeat => format!("opencode:{name}+{repeat}"),
                };
            read_step(key, info, step, to, out);
        }
        if info["summary"] == true && info["error"].is_null() {
            let parts = parts.iter().filter_map(read_part).collect();
            to.restart(vec![Message { role: Role::System, parts }], out);
        }
    }
}

/// Early versions put all the calls of a turn in one message.
fn steps(parts: &[Value]) -> Vec<&[Value]> {
    let is_finish = |part: &Value| part["type"] == "step-finish";
    let is_call =
        |step: &&[Value]| step.iter().any(|it| is_finish(it) || it["type"] == "step-start");
    let steps: Vec<_> = parts.split_inclusive(is_finish).filter(is_call).collect();
    if steps.len() > 1 { steps } else { vec![parts] }
}

fn finish<'a>(step: &'a [Value], field: &str) -> &'a Value {
    step.iter().find(|part| part["type"] == "step-finish").map_or(&Value::Null, |it| &it[field])
}

fn tokens<'a>(info: &'a Value, step: &'a [Value]) -> &'a Value {
    let has_begun = step.iter().any(|part| part["type"] == "step-start");
    if has_begun { finish(step, "tokens") } else { finish(step, "tokens").or(&info["tokens"]) }
}

fn read_step(
    key: String,
    info: &Value,
    step: &[Value],
    to: &mut Transcript,
    out: &mut Vec<Report>,
) {
    let tools = || step.iter().filter(|part| part["type"] == "tool");
    // The message is completed only when its tools are.
    let said_at =
        step.iter().filter_map(|it| time(it["state"]["time"]["start"].or(&it["time"]["end"])));
    let draft = to.begin(key, said_at.max().or_else(|| time(&info["time"]["completed"])), out);
    draft.bill(usage(tokens(info, step)));
    draft.call.output = step.iter().filter_map(read_part).collect();
    let summary = &mut draft.call.summary;
    summary.model = info["modelID"].string();
    summary.provider = info["providerID"].string();
    summary.finish_reason = finish(step, "reason").or(&info["finish"]).string();
    summary.hit_token_limit = summary.finish_reason.as_deref() == Some("length");
    if let Some(error) = info["error"].filled().filter(|_| finish(step, "type").is_null()) {
        summary.http_status = error["data"]["statusCode"].count().and_then(|it| it.try_into().ok());
        let body = json!({"error": {"type": error["name"], "message": error["data"]["message"]}});
        summary.outcome = match error["name"].as_str() {
            Some("MessageAbortedError") => Outcome::Cancelled,
            _ => Outcome::Failed(failure::logged(summary.http_status, &body)),
        };
    }
    let mut ended: Vec<_> =
        tools().filter_map(|it| Some((time(&it["state"]["time"]["end"])?, it))).collect();
    ended.sort_by_key(|(at, _)| *at);
    ended.into_iter().for_each(|(at, tool)| to.hear_result(read_result(tool), Some(at)));
}

fn read_part(part: &Value) -> Option<Part> {
    match part["type"].as_str()? {
        "text" => parts::text(&part["text"]),
        "reasoning" => Some(parts::reasoning(&part["text"])),
        "tool" => Some(parts::tool_call(&part["callID"], &part["tool"], &part["state"]["input"])),
        "file" => parts::media(part["mime"].string(), &part["url"]),
        _ => None,
    }
}

fn read_result(tool: &Value) -> ToolResult {
    let state = &tool["state"];
    let attachments = state["attachments"].items().iter().filter_map(read_part);
    ToolResult {
        call_id: tool["callID"].string(),
        name: tool["tool"].string(),
        content: parts::text(state["output"].or(&state["error"]))
            .into_iter()
            .chain(attachments)
            .collect(),
        is_error: state["status"] == "error"
            || state["metadata"]["exit"].as_i64().is_some_and(|it| it != 0),
    }
}

/// Its input leaves out the cache. Its output leaves out reasoning, unless the total says not.
fn usage(tokens: &Value) -> Usage {
    let count = |pointer| tokens.first_count(&[pointer]);
    let input_tokens = parts::sum(["/input", "/cache/read", "/cache/write"].map(count));
    let has_reasoning = count("/total").is_some()
        && count("/total") == parts::sum([input_tokens, count("/output")]);
    let usage = Usage {
        input_tokens,
        output_tokens: parts::sum([
            count("/output"),
            count("/reasoning").filter(|_| !has_reasoning),
        ]),
        cache_read_tokens: count("/cache/read"),
        cache_write_tokens: count("/cache/write"),
        reasoning_tokens: count("/reasoning"),
    };
    // A message begins with zeros, and keeps them if its call fails.
    if usage.total_tokens() == Some(0) { Usage::default() } else { usage }
}
