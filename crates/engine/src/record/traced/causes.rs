//! Which tool call's arguments an act repeats. Time alone cannot tell parallel calls apart.

use std::collections::VecDeque;

use hashlink::LruCache;
use jiff::Timestamp;
use wakeline_ebpf::sighting::{Act, Doing, ProcessId};
use wakeline_model::{ModelCall, Part, StepId, ToolCall};

use crate::record::lineage::strings;
use crate::record::prose_action;

const REMEMBERED_TOOLS: usize = 64;
const REMEMBERED_PROCESSES: usize = 4096;
const REMEMBERED_ACTS: usize = 32;
/// A command line may be cut off, so only the start of an argument counts.
const COMPARED_LENGTH: usize = 1024;

pub(super) struct Causes {
    tools: VecDeque<Tool>,
    /// Those that a tool has caused, directly or not.
    processes: LruCache<ProcessId, Cause>,
    /// Agents start a tool while the reply that asks for it still streams.
    unexplained: VecDeque<Act>,
}

struct Tool {
    step: StepId,
    call_id: Option<String>,
    arguments: Vec<String>,
    asked_at: Timestamp,
    answered_at: Option<Timestamp>,
}

#[derive(Clone)]
struct Cause {
    tool: StepId,
    /// Whether its process's parent is not under that tool already.
    is_direct: bool,
}

impl Default for Causes {
    fn default() -> Self {
        let processes = LruCache::new(REMEMBERED_PROCESSES);
        Self { tools: VecDeque::new(), processes, unexplained: VecDeque::new() }
    }
}

impl Causes {
    /// Returns the earlier acts that the call's tools explain.
    pub(super) fn learn(&mut self, step: &StepId, call: &ModelCall, reply: &[Part]) -> Vec<Act> {
        let asked_at = call.summary.started_at;
        for tool in self.tools.iter_mut().filter(|tool| tool.answered_at.is_none()) {
            let answers =
                |id: &Option<String>| id.is_none() || tool.call_id.is_none() || *id == tool.call_id;
            if call.tool_results.iter().any(|result| answers(&result.call_id)) {
                tool.answered_at = Some(asked_at);
            }
        }
        let in_prose = prose_action(reply);
        let called = in_prose.iter().chain(reply.iter().filter_map(Part::as_tool_call));
        let count = if call.uses_tools() { call.tool_calls.len() } else { 0 };
        for (position, (tool, recorded)) in called.zip(&call.tool_calls).take(count).enumerate() {
            // The ids of results are redacted, as the recorded one is.
            let tool = Tool::new(step.tool_call(position), recorded.id.clone(), tool, asked_at);
            remember(&mut self.tools, tool, REMEMBERED_TOOLS);
        }
        let earlier = std::mem::take(&mut self.unexplained);
        let explained;
        (explained, self.unexplained) =
            earlier.into_iter().partition(|act| self.repeated_by(act).is_some());
        explained.into()
    }

    /// The tool that is to be the parent of the act's step.
    pub(super) fn place(&mut self, act: Act) -> Option<StepId> {
        let cause = match &act.doing {
            Doing::Living(life) => match self.processes.get(&act.process).cloned() {
                Some(known) => Some(known),
                None => self.cause(&act, life.parent?).inspect(|cause| {
                    self.processes.insert(act.process, cause.clone());
                }),
            },
            _ => self.cause(&act, act.process),
        };
        if cause.is_none() {
            self.unexplained
                .retain(|earlier| (earlier.process, earlier.at) != (act.process, act.at));
            remember(&mut self.unexplained, act, REMEMBERED_ACTS);
        }
        cause.filter(|cause| cause.is_direct).map(|cause| cause.tool)
    }

    /// A shell that outlives its tool may run the commands of later ones.
    fn cause(&mut self, act: &Act, by: ProcessId) -> Option<Cause> {
        let inherited = self.processes.get(&by).map(|cause| cause.tool.clone());
        let is_open = self.open_at(act.at).any(|tool| Some(&tool.step) == inherited.as_ref());
        match self.repeated_by(act).filter(|_| !is_open) {
            Some(tool) => Some(Cause { tool, is_direct: true }),
            None => inherited.map(|tool| Cause { tool, is_direct: false }),
        }
    }

    /// The open tool with the longest argument that the act repeats.
    fn repeated_by(&self, act: &Act) -> Option<StepId> {
        let (text, repeats): (_, fn(&str, &str) -> bool) = match &act.doing {
            Doing::Living(life) => {
                let command = life.first_command.as_ref().unwrap_or(&life.image.command);
                (command.concat(), |command, argument| command.contains(argument))
            }
            Doing::Writing(path) => {
                (path.clone(), |path, argument| path.ends_with(argument.trim_start_matches('.')))
            }
            Doing::Connecting { host, .. } => {
                (host.clone()?, |host, argument| argument.contains(host))
            }
        };
        let text = bare(&text);
        let arguments =
            self.open_at(act.at).flat_map(|tool| tool.arguments.iter().map(move |it| (tool, it)));
        let repeated = arguments.filter(|(_, argument)| repeats(&text, argument));
        repeated.max_by_key(|(_, argument)| argument.len()).map(|(tool, _)| tool.step.clone())
    }

    fn open_at(&self, at: Timestamp) -> impl Iterator<Item = &Tool> {
        let is_open =
            move |it: &&Tool| it.asked_at <= at && it.answered_at.is_none_or(|end| at < end);
        self.tools.iter().filter(is_open)
    }
}

impl Tool {
    fn new(step: StepId, call_id: Option<String>, call: &ToolCall, asked_at: Timestamp) -> Self {
        let start = |text: &str| bare(&text[..text.floor_char_boundary(COMPARED_LENGTH)]);
        let arguments = strings(&call.arguments).into_iter().map(start).filter(|it| it.len() > 1);
        Self { step, call_id, arguments: arguments.collect(), asked_at, answered_at: None }
    }
}

/// Without what an agent's or a shell's quoting changes.
fn bare(text: &str) -> String {
    text.chars().filter(|it| !it.is_whitespace() && !matches!(it, '\'' | '"' | '\\')).collect()
}

fn remember<T>(latest: &mut VecDeque<T>, new: T, most: usize) {
    if latest.len() == most {
        latest.pop_front();
    }
    latest.push_back(new);
}

#[cfg(test)]
mod tests;
