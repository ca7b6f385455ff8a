//! The steps of one trajectory.

use serde_json::{Value, json};
use wakeline_model::{Message, Part, Role};

use super::{Delegates, Writer};
use crate::dataset::pieces::{self, CallIds, list, without_nulls};
use crate::dataset::{Conversation, Reply, ToolRun, Turn};

pub(super) struct Steps<'w, 'a> {
    writer: &'w mut Writer<'a>,
    delegates: &'w mut Delegates,
    steps: Vec<Value>,
    /// The trajectories that the steps refer to.
    embedded: Vec<Value>,
    /// For the calls that had none.
    made_up_ids: CallIds,
}

impl<'w, 'a> Steps<'w, 'a> {
    pub(super) fn new(writer: &'w mut Writer<'a>, delegates: &'w mut Delegates) -> Self {
        let (steps, embedded, made_up_ids) = Default::default();
        Self { writer, delegates, steps, embedded, made_up_ids }
    }

    pub(super) fn add(&mut self, conversation: &Conversation) {
        if !self.steps.is_empty() {
            let boundary = json!({"type": "compaction", "boundary": "replace"});
            self.push("system", json!({"message": "", "extra": {"context_management": boundary}}));
        }
        if !conversation.system.is_empty() {
            self.hear(Role::System, &conversation.system);
        }
        for turn in &conversation.turns {
            match turn {
                Turn::Heard(Message { role, parts }) => self.hear(*role, parts),
                Turn::Reply(reply) => self.reply(reply),
            }
        }
    }

    pub(super) fn finish(self) -> (Vec<Value>, Vec<Value>) {
        (self.steps, self.embedded)
    }

    fn hear(&mut self, role: Role, parts: &[Part]) {
        let message = self.writer.attachments.content(parts);
        self.push(
            if role == Role::System { "system" } else { "user" },
            json!({"message": message}),
        );
    }

    fn reply(&mut self, reply: &Reply) {
        let (mut calls, mut results, mut ids) = (Vec::new(), Vec::new(), CallIds::default());
        for tool in &reply.tools {
            let id = tool.call.id.clone().unwrap_or_else(|| self.made_up_ids.assign(None));
            let id = ids.assign(Some(&id));
            calls.push(tool_call(tool, &id));
            results.extend(self.result(tool, &id));
        }
        let mut step = reply.call.as_ref().map_or_else(|| json!({}), |it| self.writer.facts(it));
        step["message"] = self.writer.attachments.content(&reply.parts);
        step["reasoning_content"] = reasoning(&reply.parts).into();
        step["tool_calls"] = list(calls);
        step["observation"] = (!results.is_empty()).then(|| json!({"results": results})).into();
        step["is_copied_context"] = (!reply.is_own()).then_some(true).into();
        self.push("agent", step);
    }

    /// `None` for a tool that has neither a result nor a sub-agent.
    fn result(&mut self, tool: &ToolRun, id: &str) -> Option<Value> {
        let started = tool.step.as_ref().and_then(|_| self.delegates.remove(&tool.step));
        let reference = |it: &Value| json!({"trajectory_id": it["trajectory_id"]});
        let references = list(started.iter().flatten().map(reference));
        self.embedded.extend(started.into_iter().flatten());
        let result = tool.result.as_ref();
        let extra = json!({
            "ended_at": tool.ended_at,
            "is_error": result.is_some_and(|result| result.is_error).then_some(true),
            "is_unanswered": result.is_none().then_some(true),
        });
        (result.is_some() || references.is_array()).then(|| {
            without_nulls(json!({
                "source_call_id": id,
                "content": result.map(|result| self.writer.attachments.content(&result.content)),
                "subagent_trajectory_ref": references,
                "extra": without_nulls(extra),
            }))
        })
    }

    fn push(&mut self, source: &str, fields: Value) {
        let mut step = json!({"step_id": self.steps.len() + 1, "source": source});
        if let (Value::Object(step), Value::Object(fields)) = (&mut step, without_nulls(fields)) {
            step.extend(fields);
        }
        self.steps.push(step);
    }
}

fn tool_call(ToolRun { call, .. }: &ToolRun, id: &str) -> Value {
    let is_free_form = !call.arguments.is_object() && !call.arguments.is_null();
    without_nulls(json!({
        "tool_call_id": id,
        "function_name": call.name,
        "arguments": pieces::arguments(&call.arguments),
        "extra": is_free_form.then(|| json!({"is_free_form": true})),
    }))
}

fn reasoning(parts: &[Part]) -> Option<String> {
    let thoughts = parts.iter().filter_map(|part| match part {
        Part::Reasoning { text } if !text.is_empty() => Some(text.as_str()),
        _ => None,
    });
    Some(Vec::from_iter(thoughts).join("\n\n")).filter(|text| !text.is_empty())
}
