use super::*;
use crate::support::events::{event, model_call, pick, with};
use crate::support::{Process, chat, column};

/// A client of `mcp serve`.
struct Assistant(Process);

impl Assistant {
    fn of(me: &User) -> Self {
        Self::through(Process::start(me.command(&["mcp", "serve"])))
    }

    fn through(process: Process) -> Self {
        let (mut assistant, me) = (Self(process), json!({"name": "tester", "version": "1"}));
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me});
        assert_eq!(
            assistant.request("initialize", hello)["result"]["serverInfo"]["name"],
            "wakeline"
        );
        assistant.0.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        assistant
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.0.send(&request.to_string());
        serde_json::from_str(&self.0.read_line()).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = response["result"]["content"][0]["text"].as_str().unwrap().to_owned();
        assert!(text.len() < 20_000, "{tool} answered {} bytes", text.len());
        if response["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn ask(&mut self, tool: &str, arguments: Value) -> Value {
        let answer: Value = serde_json::from_str(&self.call(tool, arguments).unwrap()).unwrap();
        assert!(answer["notice"].as_str().unwrap().contains("recorded data"));
        answer
    }

    /// One field of every page.
    fn pages(&mut self, tool: &str, mut arguments: Value, field: &str) -> Vec<Value> {
        let mut pages = Vec::new();
        while pages.is_empty() || arguments["cursor"].is_string() {
            let mut page = self.ask(tool, arguments.clone());
            arguments["cursor"] = page["next_cursor"].take();
            pages.push(page[field].take());
        }
        pages
    }
}

fn shell(second: i64, fields: Value) -> Value {
    let call = json!({"name": "shell", "arguments": {"command": "pytest"}});
    event("tool_call", (second, 1), with(call, fields))
}

#[test]
fn every_tool_is_read_only_and_has_a_plain_schema() {
    let me = User::new();
    let mut assistant = Assistant::of(&me);

    let tools = assistant.request("tools/list", json!({}))["result"]["tools"].take();

    for tool in tools.as_array().unwrap() {
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        assert!(jsonschema::meta::is_valid(&tool["inputSchema"]), "{tool}");
        let mut properties = tool["inputSchema"]["properties"].as_object().unwrap().values();
        assert!(properties.all(|it| it["type"].is_string() && it["description"] != ""), "{tool}");
    }
    let search = tools.as_array().unwrap().iter().find(|tool| tool["name"] == "search").unwrap();
    assert_eq!(
        pick(&search["inputSchema"], "required properties/limit/type properties/in/items/enum/0"),
        json!([["text"], "integer", "system"])
    );
    assert_eq!(assistant.0.hang_up(), (Some(0), String::new()));
}

#[test]
fn usage_is_up_to_date_and_an_unknown_price_stays_unknown() {
    let me = User::new();
    let (mut assistant, proxy) = (Assistant::of(&me), me.proxy());
    me.report("old", "coder", &[model_call((0, 1), json!({"model": "homemade"}))]);
    let figures = "total/total_tokens total/cost_usd";
    assert_eq!(pick(&assistant.ask("get_usage", json!({})), figures), json!([null, null]));

    let (call, answer) = chat::hello();
    proxy.exchange(call, answer);

    let recent = assistant.ask("get_usage", json!({"hours": 1}));
    assert_eq!(pick(&recent, figures), json!([1100, 0.0035]));
    let all = assistant.ask("get_usage", json!({"period": "all"}));
    assert_eq!(
        pick(&all, "total/unpriced_calls groups/1/key groups/1/cost_usd"),
        json!([1, "homemade", null])
    );
    assert_eq!(assistant.ask("get_usage", json!({"session": "old"}))["total"]["model_calls"], 1);
}

#[test]
fn a_failure_is_followed_from_the_session_to_the_step() {
    let me = User::new();
    let refusal = json!({"error": "invalid API key", "http_status": 401});
    let end = event("session_end", (9, 0), json!({"status": "failed"}));
    let tests = shell(2, json!({"status": "error", "result": "2 failed \u{1b}[2J"}));
    me.report(
        "broken",
        "coder",
        &[model_call((0, 1), json!({})), tests, model_call((4, 1), refusal), end],
    );
    let mut assistant = Assistant::of(&me);

    let session = assistant.ask("get_session", json!({}));

    assert_eq!(pick(&session, "id status failed_steps"), json!(["broken", "failed", 2]));
    assert!(session["why_it_failed"][1].as_str().unwrap().contains("invalid API key"), "{session}");
    let failed =
        assistant.ask("list_steps", json!({"failed": true, "kind": ["tool"]}))["steps"].take();
    assert_eq!(column(&failed, "gist"), json!(["pytest"]));
    let step = assistant.ask("get_step", json!({"step": failed[0]["step"]}));
    assert!(step["text"].as_str().unwrap().contains("Result\n  2 failed \\u{1b}[2J"), "{step}");
    let hits = assistant.ask("search", json!({"text": "2 FAILED"}))["hits"].take();
    assert_eq!(pick(&hits[0], "session step"), json!(["broken", failed[0]["step"]]));
    let found = assistant.ask("list_interruptions", json!({"type": "auth_error"}));
    let evidence = assistant.ask("get_step", json!({"step": found["interruptions"][0]["step"]}));
    assert_eq!(evidence["step"], session["last_failed_steps"][1]["step"]);
    assert_eq!(evidence["step"], found["interruptions"][0]["step"]);
}

#[test]
fn a_replay_and_its_marks_are_told_as_such() {
    let me = User::new();
    let start = event("session_start", (0, 0), json!({"replay_of": "origin"}));
    me.report("again", "coder", &[start, model_call((0, 1), json!({"replayed": true}))]);
    me.text(&["note", "again", "Fine"]);
    me.text(&["pin", "again"]);
    let mut assistant = Assistant::of(&me);
    let mut ask = |tool| assistant.ask(tool, json!({"session": "again"}));

    let marks = pick(&ask("get_session"), "replay_of pinned notes/0/text");
    assert_eq!(marks, json!(["origin", true, "Fine"]));
    assert_eq!(ask("list_steps")["steps"][0]["replayed"], true);
    assert!(ask("get_usage")["left_out"].as_str().unwrap().contains("replay"));
}

#[test]
fn whatever_was_recorded_comes_in_small_pages_that_add_up() {
    let me = User::new();
    let long = "好".repeat(9_000) + "!";
    let calls = Vec::from_iter((0..30).map(|at| shell(at * 2, json!({"result": long}))));
    me.report("long", &"agent".repeat(5_000), &calls);
    let mut assistant = Assistant::of(&me);

    let pages = assistant.pages("list_steps", json!({"kind": "tool", "limit": 100}), "steps");
    let steps = Vec::from_iter(pages.iter().flat_map(|page| page.as_array().unwrap()));
    assert!(pages.len() > 1 && steps.len() == 30);
    assert!(steps.is_sorted_by(|a, b| a["step"].as_u64() < b["step"].as_u64()));

    let pages = assistant.pages("get_step", json!({"step": steps[0]["step"]}), "text");
    assert!(String::from_iter(pages.iter().filter_map(Value::as_str)).contains(&long));
    assert_eq!(assistant.pages("list_sessions", json!({"limit": 1}), "sessions").len(), 1);
    assert_eq!(assistant.ask("get_session", json!({}))["tool_calls"], 30);
}

#[test]
fn two_sessions_are_compared_from_the_step_at_which_they_part() {
    let me = User::new();
    for (session, result) in [("good", "all passed"), ("bad", "2 failed")] {
        let calls = [shell(0, json!({"result": "ready"})), shell(2, json!({"result": result}))];
        me.report(session, "coder", &calls);
    }

    let diff = Assistant::of(&me).ask("diff_sessions", json!({"a": "good", "b": "bad"}));

    assert_eq!(diff["part_at_steps"], json!({"a": 2, "b": 2}));
    assert!(diff["text"].as_str().unwrap().contains("2 failed"), "{diff}");
}

#[test]
fn wrong_arguments_are_answered_with_how_to_mend_them() {
    let me = User::new();
    me.report("only", "coder", &[model_call((0, 1), json!({}))]);
    let mut assistant = Assistant::of(&me);

    for (tool, arguments, advice) in [
        ("get_usage", json!({"period": "never"}), "for 'period' [possible values: today,"),
        (
            "get_usage",
            json!({"period": "week", "hours": 2}),
            "'period' cannot be used with 'hours'",
        ),
        ("get_usage", json!({"since": "soon"}), "write 2026-03-01"),
        ("get_session", json!({"id": "only"}), "takes session, and no `id`"),
        ("get_session", json!({"session": "current"}), "give `last`"),
        ("get_step", json!({}), "not provided: step"),
        ("get_step", json!({"step": 99}), "its steps are 1 to"),
        ("list_steps", json!({"failed": "yes"}), "`failed` must be of type boolean"),
        ("list_steps", json!({"limit": 1_000}), "1..=100"),
        ("list_steps", json!({"cursor": "x".repeat(50_000)}), "invalid value"),
    ] {
        let error = assistant.call(tool, arguments).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
    let unknown = assistant.request("tools/call", json!({"name": "prune"}));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("list_sessions"));
    assert_eq!(assistant.ask("get_session", json!({"session": null}))["id"], "only");
}

#[test]
fn under_a_run_it_knows_its_own_session_with_no_environment() {
    let me = User::new();
    me.report("earlier", "coder", &[model_call((0, 1), json!({}))]);
    let home = format!("HOME={}", me.sandbox.scratch().display());
    let serve = ["run", "--", "env", "-i", &home, env!("CARGO_BIN_EXE_wakeline"), "mcp", "serve"];
    let mut assistant = Assistant::through(Process::start(me.command(&serve)));

    let own = assistant.ask("get_session", json!({"session": "current"}));

    assert_eq!(pick(&own, "is_current status"), json!([true, "running"]));
    assert_eq!(assistant.ask("get_session", json!({"session": "last"}))["id"], "earlier");
}
