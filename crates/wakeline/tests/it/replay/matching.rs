use serde_json::json;

use super::TASK;
use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Answer, User};

#[test]
fn a_changed_prompt_is_shown_at_its_step_and_ends_the_replay() {
    let me = User::new();
    let mut agent = me.recorded_agent(&[]);
    agent.is_told(tool_call("a", "echo one"));
    agent.is_told(assistant("Done."));
    agent.messages.push(user("Now \x1b[2J the attic"));
    agent.is_told(assistant("Done too."));
    agent.exits();

    let mut agent = me.replaying_agent(&["last"]);
    agent.works().unwrap();
    agent.messages.push(user("Now the cellar"));
    assert!(agent.asks().unwrap_err().contains("diverged at step 4: the prompt differs"));
    agent.messages.pop();
    assert!(agent.asks().unwrap_err().contains("step 4"));
    let (code, said) = agent.exits();
    assert_eq!(code, Some(123));
    assert!(said.contains("- Now \\u{1b}[2J the attic\n  + Now the cellar\n"), "{said}");
    assert!(said.contains("The copy is kept in"), "{said}");
}

#[test]
fn a_changed_result_names_its_tool_unless_it_is_ignored() {
    let me = User::new();
    let outside = me.sandbox.scratch().join("count");
    std::fs::write(&outside, "3 apples").unwrap();
    me.records_commands(&[], &[&format!("cat {}", outside.display())]);
    std::fs::write(&outside, "4 apples").unwrap();

    let refusal = me.replaying_agent(&["last"]).works().unwrap_err();
    assert!(refusal.contains("at step 3: the result of step 2 differs"), "{refusal}");
    me.replaying_agent(&["last", "--ignore", r"\d+ apples"]).works().unwrap();
}

#[test]
fn a_changed_system_prompt_is_a_divergence_unless_the_setup_is_ignored() {
    let me = User::new();
    let system = |text| json!({"role": "system", "content": text});
    let mut agent = me.recorded_agent(&[]);
    agent.messages.insert(0, system("Be brief. Today is 2026-01-01."));
    agent.is_told(assistant("Done."));
    agent.exits();

    let replay = |text, flags: &[&str]| {
        let mut agent = me.replaying_agent(&[&["last"], flags].concat());
        agent.messages.insert(0, system(text));
        agent.works()
    };
    replay("Be brief. Today is 2031-05-17.", &[]).unwrap();
    assert!(replay("Be kind.", &[]).unwrap_err().contains("step 1: the system prompt differs"));
    replay("Be kind.", &["--ignore-setup"]).unwrap();
}

#[test]
fn too_few_calls_and_too_many_are_divergences() {
    let me = User::new();
    me.records_commands(&[], &["true"]);
    let mut agent = me.replaying_agent(&["last"]);
    agent.asks().unwrap();
    let (code, said) = agent.exits();
    assert!(code == Some(123) && said.contains("at step 3: the agent ended before"), "{said}");

    let mut agent = me.replaying_agent(&["last"]);
    agent.works().unwrap();
    agent.messages.push(user("More"));
    assert!(agent.asks().unwrap_err().contains("after step 3: the agent makes more calls"));
}

#[test]
fn parallel_calls_and_results_may_come_in_any_order() {
    let me = User::new();
    let both = [("a", "x"), ("b", "y")].map(|(id, it)| tool_call(id, it)["tool_calls"][0].take());
    let both = json!({"role": "assistant", "tool_calls": both});
    let results = |order: [(&str, &str); 2]| {
        let results = order.map(|(id, text)| tool_result(id, text));
        call(&[vec![user(TASK), both.clone()], results.to_vec()].concat())
    };
    let day = |day| call(&[user(&format!("Sum up 2026-01-0{day}"))]);
    let run = me.run(&[]);
    run.exchange(day(1), answer(assistant("first")));
    run.exchange(day(2), answer(assistant("second")));
    run.exchange(call(&[user(TASK)]), answer(both.clone()));
    run.exchange(results([("a", "one"), ("b", "two")]), answer(assistant("Done.")));
    run.process.hang_up();

    for (order, expected) in
        [([("b", "two"), ("a", "one")], "Done."), ([("a", "two"), ("b", "one")], "diverged")]
    {
        let run = me.supervise(&["replay", "last", "--yes"]);
        let calls = [call(&[user(TASK)]), day(2), day(1)].map(|it| me.upstream.begin(&run.url, it));
        let [_, second, first] = calls.map(|waiting| waiting.response().1);
        assert!(second.contains("second") && first.contains("first"), "{second} {first}");
        let (_, body) = me.upstream.begin(&run.url, results(order)).response();
        assert!(body.contains(expected), "{body}");
    }
}

#[test]
fn an_id_that_is_new_in_the_replay_is_used_in_later_replies() {
    let me = User::new();
    let mut agent = me.recorded_agent(&[]);
    agent.is_told(tool_call(
        "a",
        "echo job=a1$(od -An -N8 -tx1 /dev/urandom | tr -d ' ') | tee job",
    ));
    let job = agent.sh("cat job");
    agent.is_told(tool_call("b", &format!("grep -c {job} job")));
    agent.is_told(assistant("Done."));
    agent.exits();

    let mut agent = me.replaying_agent(&["last"]);
    agent.works().unwrap();
    assert_ne!(agent.sh("cat job"), job);
    assert_eq!(agent.messages[4]["content"], "1");
}

#[test]
fn a_providers_error_comes_again_and_so_does_the_retry() {
    let me = User::new();
    let mut agent = me.recorded_agent(&[]);
    let busy = json!({"error": {"message": "slow down"}});
    agent.run.exchange(call(&agent.messages), Answer::json(429, busy));
    agent.is_told(assistant("Done."));
    agent.exits();

    let mut agent = me.replaying_agent(&["last"]);
    assert_eq!(agent.asks().unwrap_err(), "slow down");
    assert_eq!(agent.asks().unwrap()["content"], "Done.");
    assert_eq!(agent.exits().0, Some(0));
}
