//! A session in the Agent Trajectory Interchange Format, version 1.8. What that has no field for
//! goes in `extra`, from where the importer takes it.

mod content;
mod steps;

use std::collections::HashMap;

use hashlink::LinkedHashMap;
use jiff::Timestamp;
use serde_json::{Value, json};
use wakeline_model::{CallSummary, Outcome, Session, StepId, Totals};

pub use self::content::Attachments;
use self::steps::Steps;
use super::pieces::{self, list, without_nulls};
use super::{Actor, Call};
use crate::json::Read;

const VERSION: &str = "ATIF-v1.8";
const UNKNOWN: &str = "unknown";
/// Of sub-agents within sub-agents. Deeper JSON could not be read again.
const DEEPEST: usize = 32;

pub struct Writer<'a> {
    pub session: &'a Session,
    pub now: Timestamp,
    pub totals: &'a dyn Fn(&CallSummary) -> Totals,
    pub attachments: &'a mut Attachments,
}

/// The trajectories of sub-agents, by the tool step that started them.
type Delegates = HashMap<Option<StepId>, Vec<Value>>;

impl Writer<'_> {
    /// Each sub-agent comes after the actor that started it.
    pub fn document(&mut self, main: &Actor, sub_agents: &[Actor]) -> Value {
        let mut delegates = Delegates::new();
        for actor in sub_agents.iter().rev() {
            let trajectory = self.trajectory(actor, &mut delegates);
            // With no caller, it goes under the main trajectory.
            let caller = actor.caller.clone().filter(|_| depth(&trajectory) < DEEPEST);
            delegates.entry(caller).or_default().insert(0, trajectory);
        }
        let mut document = self.trajectory(main, &mut delegates);
        let Session { labels, title, .. } = self.session;
        let all = [main].into_iter().chain(sub_agents);
        document["final_metrics"] =
            final_metrics(all.flat_map(calls).map(|it| (self.totals)(&it.summary)).sum());
        for (name, value) in [
            ("status", json!(self.session.status(self.now))),
            ("title", json!(title)),
            ("tags", json!(labels.tags)),
            ("replay_of", json!(labels.replay_of)),
            ("scripted", json!(labels.scripted.then_some(true))),
        ] {
            if !value.is_null() {
                document["extra"]["wakeline"][name] = value;
            }
        }
        document
    }

    /// Takes the sub-agents that it started, and if it is the main one all that are left.
    fn trajectory(&mut self, actor: &Actor, delegates: &mut Delegates) -> Value {
        let other_calls = list(actor.other_calls.iter().map(|call| self.other_call(call)));
        let mut steps = Steps::new(self, delegates);
        actor.conversations.iter().for_each(|conversation| steps.add(conversation));
        let (steps, mut embedded) = steps.finish();
        if actor.id.is_none() {
            let mut orphans = Vec::from_iter(delegates.drain());
            orphans.sort_by(|a, b| a.0.cmp(&b.0));
            embedded.extend(orphans.into_iter().flat_map(|(_, trajectories)| trajectories));
        }
        let mut trajectory = json!({
            "schema_version": VERSION,
            "session_id": self.session.id,
            "trajectory_id": actor.id.as_ref().map_or(self.session.id.as_str(), StepId::as_str),
            "agent": self.agent(actor),
        });
        // Moved in, as `json!` would copy them.
        trajectory["steps"] = steps.into();
        trajectory["subagent_trajectories"] = list(embedded);
        if other_calls.is_array() {
            trajectory["extra"]["wakeline"]["other_calls"] = other_calls;
        }
        without_nulls(trajectory)
    }

    fn agent(&self, actor: &Actor) -> Value {
        let labels = &self.session.labels;
        let tools = actor.conversations.iter().flat_map(|conversation| &conversation.tools);
        let tools = LinkedHashMap::<_, _>::from_iter(tools.map(|tool| (&tool.name, tool)));
        without_nulls(json!({
            "name": actor.name.as_deref().or(labels.agent_name()).unwrap_or(UNKNOWN),
            "version": UNKNOWN,
            "model_name": calls(actor).next().and_then(|call| call.summary.model.as_ref()),
            "tool_definitions": list(tools.iter().map(|(name, tool)| pieces::function(name, tool))),
            "extra": labels.folder.as_ref().map(|folder| json!({"cwd": folder})),
        }))
    }

    /// In the form of a step, with no content.
    fn other_call(&self, call: &Call) -> Value {
        let mut step = self.facts(call);
        if call.is_side {
            step["extra"]["is_side_call"] = true.into();
        }
        step
    }

    /// The fields of a step that tell of its call.
    fn facts(&self, Call { summary, .. }: &Call) -> Value {
        let has_passes = !summary.passes.is_empty();
        let extra = json!({
            "started_at": summary.started_at,
            "finish_reason": summary.finish_reason,
            "hit_token_limit": summary.hit_token_limit.then_some(true),
            "outcome": (summary.outcome != Outcome::Complete).then_some(&summary.outcome),
            "provider": summary.provider,
            "service_tier": summary.service_tier,
            "passes": (has_passes && !summary.is_told_by_usage()).then_some(&summary.passes),
            "replayed": summary.is_replayed.then_some(true),
        });
        without_nulls(json!({
            "timestamp": summary.ended_at,
            "model_name": summary.model,
            "metrics": metrics((self.totals)(summary)),
            "extra": without_nulls(extra),
        }))
    }
}

fn depth(trajectory: &Value) -> usize {
    1 + trajectory["subagent_trajectories"].items().iter().map(depth).max().unwrap_or(0)
}

/// Those in its conversations first.
fn calls(actor: &Actor) -> impl Iterator<Item = &Call> {
    let replies = actor.conversations.iter().flat_map(|conversation| conversation.replies());
    replies.filter_map(|reply| reply.call.as_deref()).chain(&actor.other_calls)
}

fn metrics(Totals { usage, cost_usd, calls_without_usage, .. }: Totals) -> Option<Value> {
    let extra = without_nulls(json!({
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "reasoning_tokens": usage.reasoning_tokens,
    }));
    (calls_without_usage == 0).then(|| {
        without_nulls(json!({
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "cached_tokens": usage.cache_read_tokens,
            "cost_usd": cost_usd,
            "extra": (extra != json!({})).then_some(extra),
        }))
    })
}

fn final_metrics(Totals { usage, cost_usd, .. }: Totals) -> Value {
    without_nulls(json!({
        "total_prompt_tokens": usage.input_tokens,
        "total_completion_tokens": usage.output_tokens,
        "total_cached_tokens": usage.cache_read_tokens,
        "total_cost_usd": cost_usd,
    }))
}
