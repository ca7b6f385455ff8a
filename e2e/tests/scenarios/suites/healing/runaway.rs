//! The model keeps finding more to do, and nothing about it looks like a loop.

use super::agent::{Agent, script};
use super::trial::trial;
use crate::lab::Lab;

const BUDGET: u64 = 20_000;

for_agents!(no_call_is_let_in_past_the_budget);

fn no_call_is_let_in_past_the_budget(agent: &Agent) {
    let chores = Vec::from_iter((1..=6).map(|number| format!("echo {number} | tee {number}.txt")));
    trial(script(agent.runs(&chores)), "", agent.command, |trial| {
        trial.unaided();
        assert!(spent_before_and_after_last_reply(trial.lab).0 > BUDGET);

        trial.healed(&["--max-tokens", &BUDGET.to_string()], "").assert_stopped_after(&[]);
        let (before, after) = spent_before_and_after_last_reply(trial.lab);
        assert!(before < BUDGET && BUDGET <= after, "from {before} to {after} tokens");
    });
}

fn spent_before_and_after_last_reply(lab: &Lab) -> (u64, u64) {
    lab.provider.bills().iter().fold((0, 0), |(_, spent), bill| {
        (spent, spent + bill.usage.input_tokens.unwrap() + bill.usage.output_tokens.unwrap())
    })
}
