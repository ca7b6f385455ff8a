use serde_json::json;

use crate::support::User;
use crate::support::chat::{assistant, tool_call};

#[test]
fn a_fork_asks_the_live_model_from_its_step_on_and_pays_only_for_that() {
    let me = User::new();
    me.records_commands(&[], &["echo one", "echo two"]);
    let prompt = me.sandbox.scratch().join("prompt.txt");
    std::fs::write(&prompt, "\u{feff}Be kind.\r\nBe brief.\r\n").unwrap();
    let changes = ["--model", "gpt-5", "--system-prompt", prompt.to_str().unwrap()];

    let mut agent = me.replaying_agent(&[&["last", "--live-from", "3"], &changes[..]].concat());
    agent.asks().unwrap();
    let asked = agent.is_told(tool_call("z", "echo other | tee fork.txt"));
    assert_eq!(asked["model"], "gpt-5");
    assert_eq!(asked["messages"][0], json!({"role": "system", "content": "Be kind.\nBe brief."}));
    assert_eq!(asked["messages"][3]["content"], "one");
    agent.is_told(assistant("Another end."));
    let copy = agent.sh("pwd");
    let (code, said) = agent.exits();

    assert!(code == Some(0) && said.contains("1 call from the recording, and 2 live"), "{said}");
    assert!(std::path::Path::new(&copy).join("fork.txt").exists() && me.files().is_empty());
    assert_eq!(me.json(&["token", "--period", "all"])["total"]["model_calls"], 3 + 2);
}

#[test]
fn a_divergence_before_the_fork_is_still_one() {
    let me = User::new();
    me.records_commands(&[], &["echo one"]);
    let mut agent = me.replaying_agent(&["last", "--live-from", "3"]);
    agent.messages[0]["content"] = json!("Another task");
    assert!(agent.asks().unwrap_err().contains("at step 1: the prompt differs"));
}

#[test]
fn a_live_reply_that_names_the_real_workspace_is_paid_for_and_not_run() {
    let me = User::new();
    me.records_commands(&[], &[]);
    let mut agent = me.replaying_agent(&["last", "--live"]);
    agent.is_told(tool_call("a", &format!("touch {}/oops", me.workspace())));
    let (code, said) = agent.exits();
    assert!(code == Some(123) && said.contains("the call of shell names"), "{said}");
    assert_eq!(me.files(), "");
    assert_eq!(me.json(&["token", "--period", "all"])["total"]["model_calls"], 2);
}

#[test]
fn only_live_calls_count_against_a_limit_on_cost() {
    let me = User::new();
    me.records_commands(&[], &["true", "true"]);
    let mut agent = me.replaying_agent(&["last", "--live-from", "5", "--max-cost", "0.003"]);
    agent.asks().and_then(|_| agent.asks()).unwrap();
    agent.is_told(tool_call("z", "true"));
    assert!(agent.asks().unwrap_err().contains("limit"));
}
