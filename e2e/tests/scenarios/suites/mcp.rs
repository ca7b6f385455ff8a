//! The reference MCP server behind each relay, with the official client and with Claude Code;
//! and Wakeline's own server.

use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use crate::agents::{claude_code, sdk};
use crate::lab::{Lab, run, scenario, tools, wait_until};
use crate::provider::{Script, Turn};
use crate::recording::{query, record};
use crate::task::{ANSWER, PROMPT, WRITE};

const SERVER_URL: &str = "http://127.0.0.1:3001/mcp";
const PROXY_URL: &str = "http://127.0.0.1:7398/mcp";

#[test]
fn the_official_client_over_stdio() {
    scenario(Script::asides_only(), |lab| {
        let client = sdk::node_with("mcp", lab, "node/mcp_client.mjs");
        let direct = seen_by(lab, &client, &[&node(), &server()]);

        // The client passes on few variables, and the sandbox's home is not among them.
        let home = format!("WAKELINE_HOME={}", lab.sandbox.wakeline_home().display());
        let wrapped = ["env", &home, &wakeline(), "mcp", "wrap", "--", &node(), &server()];
        assert_eq!(seen_by(lab, &client, &wrapped), direct);

        assert_recorded(lab, &direct);
    });
}

#[test]
fn the_official_client_over_http() {
    scenario(Script::asides_only(), |lab| {
        let client = sdk::node_with("mcp", lab, "node/mcp_client.mjs");
        serve(lab.command(node()).args([&server(), "streamableHttp"]), 3001);
        serve(lab.command(wakeline()).args(["mcp", "proxy", "--upstream", SERVER_URL]), 7398);

        let direct = seen_by(lab, &client, &[SERVER_URL]);
        assert_eq!(seen_by(lab, &client, &[PROXY_URL]), direct);

        wait_until("DELETE ends the session", || {
            query::<Value>(lab, &["sessions"])[0]["status"] == "ended"
        });
        assert_recorded(lab, &direct);
    });
}

#[test]
fn a_call_of_claude_code_is_one_step_with_both_sources() {
    let sum = |a: u32| Turn::call("mcp__everything__get-sum", json!({"a": a, "b": 2}));
    let turns = [claude_code::shell(WRITE.line), sum(40), sum(40), Turn::say(ANSWER)];

    scenario(Script::new(PROMPT, turns), |lab| {
        let wrapped = ["-i", &wakeline(), "mcp", "wrap", "--", &node(), &server()];
        let servers = json!({"mcpServers": {"everything": {"command": "env", "args": wrapped}}});
        let mut agent = claude_code::command(lab);
        agent.args(["--mcp-config", &servers.to_string(), "--allowedTools", "mcp__everything"]);

        let recording = record(lab, &agent);

        recording.assert_tree(
            "
            model
              Bash
                files: A hello.txt
            model
              mcp__everything__get-sum
            model
              mcp__everything__get-sum
            model",
        );
        recording.audit(lab);
        let steps = steps(lab);
        for step in steps.iter().filter(|step| step["name"] == "mcp__everything__get-sum") {
            let sources = step["sources"].as_array().unwrap();
            assert_eq!(sources[..2], ["proxy", "mcp"]);
            assert!(step["result"].as_str().unwrap().contains("42") && step["pid"].is_number());
        }
        assert!(named(&steps, "tools/list")["output"].to_string().contains("sum of two numbers"));
    });
}

#[test]
fn the_official_client_calls_every_tool_of_wakelines_server() {
    scenario(Script::asides_only(), |lab| {
        run(lab.command(wakeline()).arg("demo"));
        let demo = query::<Value>(lab, &["sessions"])[0].take();
        let client = sdk::node_with("mcp", lab, "node/mcp_assistant.mjs");

        // Its environment is filtered, so the server finds the store through the run.
        let mut assistant = lab.wrap(wakeline(), &client);
        assistant.args(["run", "--"]).arg(client.get_program()).args(client.get_args());
        let seen: Value = serde_json::from_str(&run(assistant.arg(wakeline()))).unwrap();

        let answers = &seen["answers"];
        for tool in seen["tools"].as_array().unwrap() {
            assert_eq!(tool["annotations"]["readOnlyHint"], true);
            assert!(answers[tool["name"].as_str().unwrap()]["notice"].is_string(), "{tool}");
        }
        assert_eq!(answers["list_sessions"]["sessions"][0]["is_current"], true);
        assert_eq!(answers["get_session"]["id"], demo["id"]);
        assert_eq!(answers["list_steps"]["total"], demo["tool_calls"]);
        assert!(answers["get_step"]["text"].as_str().unwrap().contains("Arguments"));
        assert_eq!(answers["search"]["hits"][0]["session"], demo["id"]);
        assert_eq!(answers["list_interruptions"]["interruptions"][0]["session"], demo["id"]);
        assert_eq!(answers["get_usage"]["total"]["model_calls"], 0, "the demo costs nothing");
        assert!(answers["diff_sessions"]["part_at_steps"]["b"].is_number());
        assert_eq!(seen["misfit"]["isError"], true);
    });
}

fn assert_recorded(lab: &Lab, seen: &Value) {
    print!("{}", run(lab.command(wakeline()).args(["show", "last"])));
    let [session]: [Value; 1] = query(lab, &["sessions"]);
    assert_eq!((&session["agent"], &session["tool_calls"]), (&json!("tester"), &json!(8)));
    let steps = steps(lab);
    let step = |name| named(&steps, name);

    for (name, result) in
        [("tools/list", "tools"), ("resources/read", "resource"), ("prompts/get", "prompt")]
    {
        assert_eq!(step(name)["output"], seen[result], "{name}");
    }
    for (name, result) in [
        ("echo", "Echo: 好 🙂"),
        ("get-tiny-image", "[image/png]"),
        ("get-roots-list", "file:///project"),
        ("trigger-sampling-request", "A sampled reply"),
        ("trigger-elicitation-request", "Ada"),
        ("simulate-research-query", "Research Report: tides"),
    ] {
        assert!(step(name)["result"].as_str().unwrap().contains(result), "{:#}", step(name));
        assert_eq!((&step(name)["status"], &step(name)["problem"]), (&json!("ok"), &Value::Null));
    }
    for (question, call) in [("sampling/", "trigger-sampling"), ("elicitation/", "trigger-elicit")]
    {
        assert_eq!(step(question)["parent_id"], step(call)["id"]);
    }
    assert_eq!(step("roots/list")["output"]["roots"][0]["name"], "Project");
    assert_eq!(step("get-sum")["status"], "error");
    assert!(step("get-sum")["problem"].as_str().unwrap().contains(r#"/a is not of type "number""#));

    let slow = step("trigger-long-running-operation");
    assert_eq!(seen["progress"], json!({"progress": 1, "total": 1200}));
    assert_eq!(slow["status"], "cancelled");
    assert!(slow["attributes"]["mcp.progress.updates"].as_u64() >= Some(1));
}

fn seen_by(lab: &Lab, client: &Command, server: &[&str]) -> Value {
    let seen = run(lab.wrap(client.get_program(), client).args(client.get_args()).args(server));
    serde_json::from_str(&seen).unwrap()
}

#[expect(clippy::zombie_processes, reason = "it ends with the scenario's namespace")]
fn serve(command: &mut Command, port: u16) {
    command.spawn().unwrap();
    wait_until("the port is open", || TcpStream::connect(("127.0.0.1", port)).is_ok());
}

fn steps(lab: &Lab) -> Vec<Value> {
    serde_json::from_value(query::<Value>(lab, &["show", "last"])["steps"].take()).unwrap()
}

fn named<'a>(steps: &'a [Value], start: &str) -> &'a Value {
    let step = steps.iter().find(|step| step["name"].as_str().unwrap().starts_with(start));
    step.unwrap_or_else(|| panic!("no step is named {start}"))
}

fn server() -> String {
    installed("mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
}

fn node() -> String {
    installed("mcp/bin/node")
}

fn installed(path: &str) -> String {
    tools::installed(path).display().to_string()
}

fn wakeline() -> String {
    tools::wakeline().display().to_string()
}
