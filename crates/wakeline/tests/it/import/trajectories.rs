//! Formats that hold a whole run in one record.

use serde_json::json;

use super::{at, jsonl};
use crate::support::chat::{assistant, tool_call, tool_result, user};
use crate::support::{User, column};

#[test]
fn each_chat_row_is_a_session_though_they_all_say_the_same() {
    let messages =
        [user("List"), tool_call("c1", "ls"), tool_result("c1", "a.txt"), assistant("One.")];
    let me = User::who_imported(&[
        json!({"id": "run/1", "messages": messages}),
        json!({"id": 2, "messages": messages}),
    ]);

    let sessions = me.json(&["sessions"]);
    assert_eq!(column(&sessions, "id"), json!(["2", "run/1"]));
    assert_eq!(column(&sessions, "tool_calls"), json!([1, 1]));
    assert_eq!(me.json(&["show", "run/1"])["steps"][1]["result"], "a.txt");
    assert_eq!(me.counts(), json!([4, null, null]));
}

#[test]
fn rows_of_other_data_sets_with_the_same_id_are_sessions_of_their_own() {
    let me = User::new();
    let save = |name: &str, replies: &[&str]| {
        let turns = replies.iter().flat_map(|reply| [user("Sound?"), assistant(reply)]);
        me.save(name, jsonl(&[json!({"id": 1, "messages": Vec::from_iter(turns)})]));
    };
    save("a.jsonl", &["Meow."]);
    save("b.jsonl", &["Woof."]);
    me.import();
    save("c.jsonl", &["Moo."]);
    me.import();
    save("b.jsonl", &["Woof.", "Grr.", "Yip."]);
    me.import();
    save("a.jsonl", &["Meow.", "Purr."]);
    me.import();

    let sessions = me.json(&["sessions"]);
    let mut calls =
        Vec::from_iter(sessions.as_array().unwrap().iter().map(|it| &it["model_calls"]));
    calls.sort_by_key(|it| it.as_u64());
    assert_eq!(calls, [1, 2, 3]);
    assert_eq!(me.json(&["show", "1"])["session"]["model_calls"], 2);
}

#[test]
fn an_atif_run_has_its_tools_usage_and_sub_agents() {
    let metrics = json!({"prompt_tokens": 100, "completion_tokens": 10, "cached_tokens": 40});
    let asks =
        |second, text: &str| json!({"source": "user", "timestamp": at(second), "message": text});
    let answers = |second| json!({"source": "agent", "timestamp": at(second), "message": "One.", "metrics": metrics});
    let mut delegates = answers(2);
    delegates["tool_calls"] =
        json!([{"tool_call_id": "c1", "function_name": "delegate", "arguments": {}}]);
    let reference = json!([{"trajectory_id": "helper"}]);
    delegates["observation"] = json!({"results": [{"source_call_id": "c1", "content": "One.", "subagent_trajectory_ref": reference}]});
    let agent = json!({"name": "counter", "model_name": "gpt-4o"});
    let me = User::who_imported(&[json!({
        "schema_version": "ATIF-v1.8", "session_id": "s", "agent": agent,
        "steps": [asks(1, "Count"), delegates, answers(9)],
        "subagent_trajectories": [{"trajectory_id": "helper", "agent": agent, "steps": [asks(3, "Help"), answers(4)]}],
    })]);

    let expected = [
        "model gpt-4o",
        "  tool delegate",
        "    agent delegate",
        "      model gpt-4o",
        "model gpt-4o",
    ];
    assert_eq!(me.outline("s"), expected);
    assert_eq!(me.counts(), json!([3, 300, 30]));
}

#[test]
fn a_later_atif_is_refused_by_its_version() {
    let me = User::new();
    me.save(
        "run.atif.jsonl",
        jsonl(&[json!({"meta": {"schema_version": "ATIF-v2.0"}}), json!({"step": {}})]),
    );
    assert!(me.import().contains("run.atif.jsonl:1: ATIF-v2.0 is not supported"));
}

#[test]
fn a_step_from_an_unknown_source_is_refused_by_its_number() {
    let me = User::new();
    let steps = ["user", "assistant"].map(|source| json!({"source": source, "message": "Hi"}));
    me.save("run.json", jsonl(&[json!({"schema_version": "ATIF-v1.8", "steps": steps})]));
    assert!(me.import().contains(r#"the `source` of step 2 is "assistant""#));
    assert_eq!(me.json(&["sessions"]), json!([]));
}

#[test]
fn events_that_name_no_session_are_one_for_each_file() {
    let me = User::new();
    let events =
        jsonl(&[json!({"type": "session_start"}), json!({"type": "thought", "text": "Hm."})]);
    me.save("monday.jsonl", &events);
    me.save("tuesday.jsonl", &events);
    me.import();

    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 2);
    assert_eq!(me.outline("monday"), ["thought thought"]);
}
