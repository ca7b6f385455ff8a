use std::fs::{self, File};

use super::*;
use crate::support::chat::{self, tool_result, user};
use crate::support::{Process, column, wait_until};

pub(crate) fn wrap(me: &User, flags: &[&str], script: &str) -> Process {
    Process::start(me.command(&[&["mcp", "wrap"], flags, &["--", "sh", "-c", script]].concat()))
}

pub(crate) fn converse(relay: &mut Process, request: &str, reply: &str) {
    relay.send(request);
    assert_eq!(relay.read_line(), reply);
}

#[test]
fn every_byte_passes_both_ways_whatever_it_is() {
    let me = User::new();
    let large =
        format!("{}\n{}\n", call(1, "big", json!({"a": 1})), answer(1, &"好".repeat(200_000)));
    let batch = format!(" [{}, {}]\r\n", call(2, "x", json!({})), call(3, "y", json!({})));
    let sent = [large.as_bytes(), batch.as_bytes(), b"not JSON \xff\0\n\n{\"cut\":"].concat();
    let input = me.sandbox.scratch().join("input");
    fs::write(&input, &sent).unwrap();

    let mut relay = me.command(&["mcp", "wrap", "--", "sh", "-c", "cat; echo bye >&2"]);
    let output = relay.stdin(File::open(input).unwrap()).output().unwrap();

    assert!(output.stdout == sent && output.status.success());
    assert_eq!(output.stderr, b"bye\n");
    assert!(outline(&me).contains(&"big ok".to_owned()));
}

#[test]
fn part_of_a_line_goes_on_without_waiting_for_the_rest() {
    let me = User::new();
    let mut relay = wrap(&me, &[], "head -c 3; echo");
    relay.send_part("abc");
    assert_eq!(relay.read_line(), "abc");
}

#[test]
fn show_has_the_tools_the_calls_and_what_broke_the_schema() {
    let me = User::new();
    let schema = json!({"properties": {"a": {"type": "number"}}});
    let tools =
        json!({"tools": [{"name": "double", "description": "Doubles it", "inputSchema": schema}]});
    let exchanges = [
        (
            "initialize",
            json!({"clientInfo": {"name": "editor"}}),
            json!({"serverInfo": {"name": "maths"}}),
        ),
        ("tools/list", json!({}), tools),
        (
            "tools/call",
            json!({"name": "double", "arguments": {"a": 2}}),
            json!({"structuredContent": {"b": 4}}),
        ),
        ("tools/call", json!({"name": "double", "arguments": {"a": "2"}}), json!({"content": []})),
        ("resources/read", json!({"uri": "file:///pi"}), json!({"contents": [{"text": "3.14"}]})),
        ("prompts/get", json!({"name": "prove"}), json!({"messages": []})),
    ];
    let replies = exchanges.each_ref().map(|(.., it)| json!({"id": 1, "result": it}).to_string());
    let mut relay = wrap(&me, &["--tag", "team=sums"], &server(&replies));
    for ((method, params, _), reply) in exchanges.iter().zip(&replies) {
        converse(
            &mut relay,
            &json!({"id": 1, "method": method, "params": params}).to_string(),
            reply,
        );
    }
    assert_eq!(relay.hang_up(), (Some(0), String::new()));

    let session = me.json(&["sessions"])[0].take();
    assert_eq!(
        ["title", "agent", "status", "tool_calls", "tags"].map(|field| session[field].clone()),
        [
            json!("MCP server maths"),
            json!("editor"),
            json!("succeeded"),
            json!(2),
            json!({"team": "sums"})
        ]
    );
    let tree = me.text(&["show", "last"]);
    for part in [
        r#"double: {"a":2}"#,
        r#"double [problem]: {"a":"2"}"#,
        r#"step 4: arguments break the input schema: /a is not of type "number""#,
        "resources/read: file:///pi",
        "prompts/get prove",
        "tools/list maths",
    ] {
        assert!(tree.contains(part), "{part} is not in\n{tree}");
    }
    for (step, part) in [("2", "Doubles it"), ("3", r#"{"b":4}"#), ("5", "3.14")] {
        assert!(me.text(&["show", "last", "--step", step]).contains(part), "{part}");
    }
}

#[test]
fn secrets_and_withheld_content_reach_the_server_and_not_the_store() {
    let me = User::new();
    for (flags, arguments) in [
        (&[][..], json!({"password": "correct-horse-battery"})),
        (&["--content", "metadata"][..], json!({"note": "correct-horse-battery"})),
    ] {
        let mut relay = wrap(&me, flags, "cat");
        let request = call(1, "log_in", arguments);
        converse(&mut relay, &request, &request);
        relay.hang_up();
        assert!(outline(&me).contains(&"log_in unanswered".to_owned()));
    }
    assert!(!me.all_stored().contains("correct-horse"));
}

#[test]
fn calls_pass_a_locked_store_and_are_recorded_once_it_is_free() {
    let me = User::new();
    let lock = me.lock_store();
    let mut relay = wrap(&me, &[], &server(&[answer(1, "one"), answer(2, "two")]));
    converse(&mut relay, &call(1, "first", json!({})), &answer(1, "one"));
    relay.wait_for_notice("locked");
    converse(&mut relay, &call(2, "second", json!({})), &answer(2, "two"));
    drop(lock);

    assert_eq!(relay.hang_up().0, Some(0));
    assert_eq!(outline(&me), ["first ok", "second ok"]);
}

#[test]
fn calls_pass_a_store_that_never_works_and_the_loss_is_told() {
    let me = User::new();
    fs::create_dir_all(me.sandbox.wakeline_home().join("wakeline.db")).unwrap();
    let mut relay = wrap(&me, &[], &server(&[answer(1, "one")]));
    converse(&mut relay, &call(1, "first", json!({})), &answer(1, "one"));

    let (code, said) = relay.hang_up();
    assert!(
        code == Some(0) && said.contains("wakeline.db") && said.contains("not recorded: 1"),
        "{said}"
    );
}

#[test]
fn under_run_a_call_joins_the_wire_even_from_an_empty_environment() {
    let me = User::new();
    let mut run = me.run(&[]);
    let asks = |id: &str, a: u32| {
        let function =
            json!({"name": "mcp__maths__double", "arguments": json!({"a": a}).to_string()});
        json!({"id": id, "type": "function", "function": function})
    };
    let reply = json!({"role": "assistant", "tool_calls": [asks("one", 1), asks("two", 2)]});
    run.exchange(chat::call(&[user("go")]), chat::answer(reply.clone()));
    wait_until(|| me.json(&["sessions"])[0]["tool_calls"] == 2);

    let (workspace, home) = (me.sandbox.workspace(), me.sandbox.home());
    fs::write(workspace.join("server"), server(&[answer(1, "4"), answer(2, "2")])).unwrap();
    let calls = [call(1, "double", json!({"a": 2})), call(2, "double", json!({"a": 1}))];
    fs::write(workspace.join("calls"), calls.join("\n") + "\n").unwrap();
    let (wakeline, home) = (env!("CARGO_BIN_EXE_wakeline"), home.display());
    run.process
        .send(&format!("env -i HOME='{home}' '{wakeline}' mcp wrap /bin/sh server <calls | wc -l"));
    assert_eq!(run.process.read_line().trim(), "2");
    let history = [user("go"), reply, tool_result("one", "2"), tool_result("two", "4")];
    run.exchange(chat::call(&history), chat::answer(chat::assistant("Done")));
    run.stop();

    assert_eq!(me.json(&["sessions"]).as_array().unwrap().len(), 1);
    let tools = Value::from_iter(me.steps().into_iter().filter(|step| step["kind"] == "tool"));
    assert_eq!(column(&tools, "sources"), json!([["proxy", "mcp"], ["proxy", "mcp"]]));
    for tool in tools.as_array().unwrap() {
        let request = if tool["call_id"] == "two" { "1" } else { "2" };
        assert_eq!(tool["attributes"]["jsonrpc.request.id"], request);
    }
}
