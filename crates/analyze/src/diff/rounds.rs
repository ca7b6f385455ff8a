//! A model call with the tools that it asked for. Many calls say nothing but which tools to run,
//! so one is known only together with those.

use std::collections::{HashMap, HashSet};

use super::matching::{self, Match};
use super::{Aspect, Side};
use crate::fingerprint::fingerprint;

/// A tool that follows no call is a round by itself.
pub(super) struct Round {
    pub(super) call: Option<usize>,
    tools: Vec<usize>,
    tool_keys: Vec<[u64; 3]>,
    pub(super) keys: [u64; 5],
}

/// A tool whose caller is not known goes with the call before it.
pub(super) fn of_thread(side: Side<'_>, steps: &[usize]) -> Vec<Round> {
    let mut rounds: Vec<(Option<usize>, Vec<usize>)> = Vec::new();
    let (mut by_call, mut latest) = (HashMap::new(), None);
    for &index in steps {
        let step = &side.steps[index];
        let Some(tool) = step.tool_use() else {
            latest = Some(rounds.len());
            by_call.insert(&step.id, rounds.len());
            rounds.push((Some(index), Vec::new()));
            continue;
        };
        match tool.caller.as_ref().and_then(|id| by_call.get(id).copied()).or(latest) {
            Some(round) => rounds[round].1.push(index),
            None => rounds.push((None, vec![index])),
        }
    }
    let mut tasks = HashSet::new();
    let round = |(call, tools): (Option<usize>, _)| {
        let task = call.map(|call| side.steps[call].task.as_ref().map(|task| &task.id));
        Round::new(side, call, tools, task.is_some_and(|task| tasks.insert(task)))
    };
    rounds.into_iter().map(round).collect()
}

impl Round {
    fn new(side: Side<'_>, call: Option<usize>, tools: Vec<usize>, opens_task: bool) -> Self {
        let tool_keys = Vec::from_iter(tools.iter().map(|tool| keys_of_tool(side, *tool)));
        let [deeds, names] = [1, 2].map(|level| {
            let mut keys = Vec::from_iter(tool_keys.iter().map(|keys| keys[level]));
            keys.sort_unstable();
            keys
        });
        let [prompt, reply, status] = [Aspect::Prompt, Aspect::Reply, Aspect::Status]
            .map(|aspect| call.map(|call| side.prints[call].key(aspect)));
        let role = call.map(|_| opens_task);
        let keys = [
            fingerprint(&(prompt, status, &deeds, reply)),
            fingerprint(&(prompt, status, &deeds)),
            fingerprint(&(role, &deeds)),
            fingerprint(&(role, &names)),
            fingerprint(&call.is_none().then_some(&names)),
        ];
        Self { call, tools, tool_keys, keys }
    }
}

/// Matches the steps of two threads.
pub(super) fn align(rounds: [&[Round]; 2]) -> Vec<Match> {
    let keys = rounds.map(|rounds| Vec::from_iter(rounds.iter().map(|round| round.keys)));
    let matches = matching::in_order([&keys[0], &keys[1]]).into_iter();
    matches.flat_map(|at| steps_of([0, 1].map(|side| Some(&rounds[side][at[side]?])))).collect()
}

/// The tools of a round may run at once, and start in any order.
fn steps_of(rounds: [Option<&Round>; 2]) -> impl Iterator<Item = Match> {
    let calls = rounds.map(|round| round?.call);
    let keys = rounds.map(|round| round.map_or(&[][..], |round| &round.tool_keys));
    let tools = matching::in_any_order(keys).into_iter();
    let tools = tools.map(move |at| [0, 1].map(|side| Some(rounds[side]?.tools[at[side]?])));
    (calls != [None; 2]).then_some(calls).into_iter().chain(tools)
}

fn keys_of_tool(side: Side<'_>, tool: usize) -> [u64; 3] {
    let name = &side.steps[tool].name;
    let [arguments, result] =
        [Aspect::Arguments, Aspect::Result].map(|it| side.prints[tool].key(it));
    [fingerprint(&(name, arguments, result)), fingerprint(&(name, arguments)), fingerprint(name)]
}
