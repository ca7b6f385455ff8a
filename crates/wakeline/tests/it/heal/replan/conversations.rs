use serde_json::json;

use super::*;
use crate::support::Answer;

/// How many notes each of four requests arrives with. `exchange` makes the one with this number.
fn notes_in(path: &str, exchange: impl Fn(usize) -> (Value, Value)) -> [usize; 4] {
    let me = User::new();
    let proxy = me.proxy_with(&["--heal", "--upstream", &me.upstream.url]);
    [0, 1, 2, 3].map(|number| {
        let (request, reply) = exchange(number);
        let call = Call::new(path, request).in_session("one");
        let arrived = proxy.forward(call, Answer::json(200, reply));
        serde_json::from_slice::<Value>(&arrived).unwrap().to_string().matches("[Wakeline]").count()
    })
}

fn history(first: Value, rounds: usize, round: impl Fn(usize) -> [Value; 2]) -> Value {
    [first].into_iter().chain((0..rounds).flat_map(round)).collect()
}

#[test]
fn each_api_with_a_history_gets_one_note_for_good() {
    let arguments = json!({"command": FETCH});
    let anthropic = notes_in("/v1/messages", |number| {
        let used = |id| json!([{"type": "tool_use", "id": format!("t{id}"), "name": "Bash", "input": arguments}]);
        let messages = history(user("Fetch"), number, |id| {
            let result = json!([{"type": "tool_result", "tool_use_id": format!("t{id}"), "content": FORBIDDEN}]);
            [
                json!({"role": "assistant", "content": used(id)}),
                json!({"role": "user", "content": result}),
            ]
        });
        (
            json!({"messages": messages}),
            json!({"type": "message", "content": used(number), "stop_reason": "tool_use"}),
        )
    });
    let gemini = notes_in("/v1beta/models/g:generateContent", |number| {
        let said = |role, part| json!({"role": role, "parts": [part]});
        let called = said("model", json!({"functionCall": {"name": "shell", "args": arguments}}));
        let contents = history(said("user", json!({"text": "Fetch"})), number, |id| {
            let result = json!({"id": format!("own-{id}"), "name": "shell", "response": {"output": FORBIDDEN}});
            [called.clone(), said("user", json!({"functionResponse": result}))]
        });
        (
            json!({"contents": contents}),
            json!({"candidates": [{"content": called, "finishReason": "STOP"}]}),
        )
    });
    let bedrock = notes_in("/model/m/converse", |number| {
        let said = |role, block| json!({"role": role, "content": [block]});
        let used = |id| {
            said(
                "assistant",
                json!({"toolUse": {"toolUseId": format!("t{id}"), "name": "shell", "input": arguments}}),
            )
        };
        let messages = history(said("user", json!({"text": "Fetch"})), number, |id| {
            let result = json!({"toolUseId": format!("t{id}"), "content": [{"text": FORBIDDEN}]});
            [used(id), said("user", json!({"toolResult": result}))]
        });
        (
            json!({"messages": messages}),
            json!({"output": {"message": used(number)}, "stopReason": "tool_use"}),
        )
    });
    let ollama = notes_in("/api/chat", |number| {
        let called = json!({"role": "assistant", "tool_calls": [{"function": {"name": "shell", "arguments": arguments}}]});
        let round = |_| [called.clone(), json!({"role": "tool", "content": FORBIDDEN})];
        (
            json!({"messages": history(user("Fetch"), number, round)}),
            json!({"message": called, "done": true}),
        )
    });
    assert_eq!([anthropic, gemini, bedrock, ollama], [[0, 0, 1, 1]; 4]);
}

#[test]
fn a_provider_that_keeps_the_history_gets_the_note_once() {
    let notes = notes_in("/v1/responses", |number| {
        let result = json!({"type": "function_call_output", "call_id": "c", "output": FORBIDDEN});
        let request = match number.checked_sub(1) {
            None => json!({"input": "Fetch"}),
            Some(last) => json!({"previous_response_id": format!("r{last}"), "input": [result]}),
        };
        let called =
            json!({"type": "function_call", "call_id": "c", "name": "shell", "arguments": "{}"});
        (request, json!({"id": format!("r{number}"), "status": "completed", "output": [called]}))
    });
    assert_eq!(notes, [0, 0, 1, 0]);
}

#[test]
fn an_agent_that_acts_in_plain_text_is_followed() {
    let (acts, sees) = ("Action: fetch[report]", "Observation: Error: 403 Forbidden");
    let exchange = |messages: Value| {
        let reply = json!({"choices": [{"message": assistant(acts), "finish_reason": "stop"}]});
        (json!({"messages": messages}), reply)
    };
    let in_turns =
        notes_in(PATH, |it| exchange(history(user("Go"), it, |_| [assistant(acts), user(sees)])));
    let in_one_text = notes_in(PATH, |number| {
        exchange(json!([user(&format!("Go\n{}", format!("{acts}\n{sees}\n").repeat(number)))]))
    });
    assert_eq!([in_turns, in_one_text], [[0, 0, 1, 1]; 2]);
}

#[test]
fn a_stuck_sub_agent_gets_the_note_and_no_other_conversation_does() {
    for header in [("x-claude-code-agent-id", "a1"), ("accept", "*/*")] {
        let me = User::new();
        let run = me.run(&["--heal"]);
        let mut main = Agent::new(&run);
        let mut sub = Agent { header, messages: vec![user("Look for it")], via: &run };
        for number in 0..2 {
            main.runs(&format!("cat {number}"), &format!("text {number}"));
            sub.fails(1);
            run.exchange(call(&[user("Give this a title")]), answer(assistant("A report")));
        }
        assert_eq!([sub.finishes().len(), main.finishes().len()], [1, 0]);
    }
}
