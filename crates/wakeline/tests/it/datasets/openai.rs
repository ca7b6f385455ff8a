use serde_json::{Value, json};

use super::{picture, record_rich_run};
use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::events::with;
use crate::support::{Answer, Call, User, column};

/// Each is a history, and then its reply.
fn examples_of(calls: &[&[Value]]) -> Vec<Value> {
    let me = User::new();
    let proxy = me.proxy();
    for (reply, history) in calls.iter().filter_map(|messages| messages.split_last()) {
        proxy.exchange(call(history).in_session("s"), answer(reply.clone()));
    }
    proxy.stop();
    me.examples(&[])
}

#[test]
fn a_run_of_another_api_is_one_example_without_its_retry_and_side_call() {
    let me = User::new();
    record_rich_run(&me);
    let function = |id, name, arguments| json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
    let calls = [function("t1", "shell", r#"{"command":"make"}"#), function("t2", "look", "{}")];
    let image = json!({"url": format!("data:image/png;base64,{}", picture())});
    let expected = json!([
        {"role": "system", "content": "Be exact."},
        user("Build it"),
        {"role": "assistant", "content": "On it.", "tool_calls": calls},
        tool_result("t1", "no rule"),
        tool_result("t2", "[image/png]"),
        {"role": "user", "content": [{"type": "image_url", "image_url": image}]},
        assistant("It is broken."),
    ]);
    assert_eq!(me.examples(&[]), [expected]);
    assert_eq!(me.data_set("openai", &[]).0[0]["tools"][1]["function"]["description"], "Does it");
}

#[test]
fn a_trimmed_history_is_one_conversation_and_a_compacted_one_is_another() {
    let [ask, a, b, c] =
        [user("Go"), tool_call("a", "ls"), tool_call("b", "pwd"), tool_call("c", "id")];
    let [of_a, of_b, of_c] = ["a", "b", "c"].map(|id| tool_result(id, "long"));
    let (cleared, summary, done) =
        (tool_result("a", "[cleared]"), user("So far"), assistant("Done"));
    let whole = [ask.clone(), a.clone(), of_a, b.clone(), of_b.clone(), c.clone()];
    let examples = examples_of(&[
        &whole[..2],
        &whole[..4],
        &[ask, a, cleared, b, of_b, c.clone()],
        &[summary.clone(), c.clone(), of_c.clone(), done.clone()],
    ]);
    assert_eq!(
        examples,
        [json!(whole), json!([summary, with(c, json!({"weight": 0})), of_c, done])]
    );
}

#[test]
fn a_reply_that_was_asked_for_again_gives_way_to_the_later_one() {
    let whole = [user("Hi"), assistant("Hello"), user("Bye"), assistant("Bye")];
    let examples = examples_of(&[&[user("Hi"), assistant("Hm")], &whole[..2], &whole]);
    assert_eq!(examples, [json!(whole)]);
}

#[test]
fn a_history_that_the_provider_keeps_is_put_together() {
    let me = User::new();
    let proxy = me.proxy();
    let tools = json!([{"type": "custom", "name": "apply.patch", "format": {"type": "grammar"}}]);
    let exchange = |id: &str, previous: Option<&str>, input: Value, output: Value| {
        let body = json!({"model": "gpt-5", "tools": tools, "previous_response_id": previous, "input": [input]});
        let reply =
            json!({"id": id, "object": "response", "status": "completed", "output": [output]});
        proxy.exchange(Call::new("/v1/responses", body).in_session("s"), Answer::json(200, reply));
    };
    let patch =
        json!({"type": "custom_tool_call", "call_id": "c", "name": "apply.patch", "input": "+x"});
    exchange("r1", None, user("Patch"), patch);
    let output = json!({"type": "custom_tool_call_output", "call_id": "c", "output": "ok"});
    exchange("r2", Some("r1"), output, assistant("Done"));
    exchange("r3", Some("r2"), user("Thanks"), assistant("Welcome"));
    proxy.stop();

    let [messages] = me.examples(&[]).try_into().unwrap();
    assert_eq!(
        column(&messages, "content"),
        json!(["Patch", null, "ok", "Done", "Thanks", "Welcome"])
    );
    let function = json!({"name": "apply_patch", "arguments": r#"{"input":"+x"}"#});
    assert_eq!(messages[1]["tool_calls"][0]["function"], function);
}

#[test]
fn ids_that_repeat_and_calls_with_no_answer_are_mended() {
    let me = User::new();
    let calls = [tool_call("c", "ls"), tool_result("c", "a"), tool_call("c", "pwd")];
    let messages =
        [&[user("Go")], &calls[..], &[user("Stop"), assistant("OK"), user("Unheard")]].concat();
    me.import_rows(&[json!({"messages": messages})]);
    let contents = json!(["Go", null, "a", null, "(no output)", "Stop", "OK"]);
    assert_eq!(column(&me.examples(&[])[0], "content"), contents);
}
