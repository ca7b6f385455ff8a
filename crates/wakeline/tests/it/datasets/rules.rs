//! What OpenAI documents of an example for supervised fine-tuning.

use std::collections::HashSet;

use serde_json::Value;

pub(super) fn assert_kept(example: &Value) {
    assert_fields(example, &["messages", "tools"]);
    let messages = example["messages"].as_array().unwrap();
    let tools = Vec::from_iter(items(&example["tools"]).iter().map(defined_name));
    let (mut ids, mut open) = (HashSet::new(), Vec::new());
    for message in messages {
        assert!(open.is_empty() || message["role"] == "tool", "{open:?} before {message}");
        assert_message(message);
        if message["role"] == "tool" {
            assert_eq!(open.remove(0), &message["tool_call_id"]);
        }
        for call in items(&message["tool_calls"]) {
            let arguments = call["function"]["arguments"].as_str().unwrap();
            assert!(serde_json::from_str::<Value>(arguments).unwrap().is_object(), "{call}");
            assert!(call["type"] == "function" && tools.contains(&&call["function"]["name"]));
            assert!(call["id"].as_str().unwrap().len() <= 40 && ids.insert(&call["id"]), "{call}");
            open.push(&call["id"]);
        }
    }
    let last = messages.last().unwrap();
    assert!(last["role"] == "assistant" && last["weight"] != 0, "{last}");
}

fn assert_message(message: &Value) {
    let has_text = message["content"].as_str().is_some_and(|text| !text.is_empty());
    let (fields, has_content): (&[&str], _) = match message["role"].as_str().unwrap() {
        "system" => (&["role", "content"], has_text),
        "user" => (&["role", "content"], has_text || message["content"][0].is_object()),
        "tool" => (&["role", "content", "tool_call_id"], has_text),
        "assistant" => (
            &["role", "content", "tool_calls", "weight"],
            has_text || message["tool_calls"][0].is_object(),
        ),
        other => panic!("the role {other}"),
    };
    assert_fields(message, fields);
    assert!(has_content, "{message}");
}

fn defined_name(tool: &Value) -> &Value {
    let name = tool["function"]["name"].as_str().unwrap();
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    assert!((1..=64).contains(&name.len()) && name.chars().all(is_allowed), "{tool}");
    assert!(tool["type"] == "function" && tool["function"]["parameters"]["type"] == "object");
    &tool["function"]["name"]
}

fn assert_fields(object: &Value, allowed: &[&str]) {
    assert!(
        object.as_object().unwrap().keys().all(|it| allowed.contains(&it.as_str())),
        "{object}"
    );
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
