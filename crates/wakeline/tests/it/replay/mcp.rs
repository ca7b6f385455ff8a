use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::Agent;
use crate::support::chat::assistant;
use crate::support::{Answer, User, column};

const WAKELINE: &str = env!("CARGO_BIN_EXE_wakeline");
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
/// Notes each line in `heard`, and answers each request with the next line of `answers`.
const SERVER: &str = r#"cd "$(dirname "$0")"; : >>heard; exec 3<answers
while read -r line; do
    printf '%s\n' "$line" >>heard
    case $line in *'"id":'*) read -r answer <&3; printf '%s\n' "$answer";; esac
done"#;

/// Of a wrapped server that the agent has started.
struct Client {
    input: File,
    output: BufReader<File>,
}

impl User {
    /// The next server to start gives these, after its handshake.
    fn server_answers(&self, answers: &[Value]) {
        let lines = [&[welcome()], answers].concat().into_iter().map(|it| format!("{it}\n"));
        fs::write(self.sandbox.scratch().join("answers"), String::from_iter(lines)).unwrap();
        fs::write(self.sandbox.scratch().join("server.sh"), SERVER).unwrap();
        let _ = fs::remove_file(self.sandbox.scratch().join("heard"));
    }

    /// The methods that it was sent. `None` if it was never started.
    fn server_heard(&self) -> Option<Value> {
        let heard = fs::read_to_string(self.sandbox.scratch().join("heard")).ok()?;
        Some(heard.lines().map(|line| parsed(line)["method"].take()).collect())
    }

    /// A session that asks its model, calls `get` once for each answer, and asks again.
    fn records_answers(&self, flags: &str, answers: &[Value]) {
        self.server_answers(answers);
        let mut agent = self.recorded_agent(&[]);
        let mut client = agent.connects(flags);
        agent.is_told(assistant("Look."));
        answers.iter().for_each(|answer| assert_eq!(client.ask(get(&self.workspace())), *answer));
        agent.disconnects(client);
        agent.is_told(assistant("Done."));
        agent.exits();
        self.server_answers(&[text("live")]);
    }

    /// Of each tool step of the latest session in any folder, whether it was replayed.
    fn replayed_tools(&self) -> Value {
        let latest = self.json(&["show", self.json(&["sessions"])[0]["id"].as_str().unwrap()]);
        let tools =
            latest["steps"].as_array().unwrap().iter().filter(|step| step["kind"] == "tool");
        tools.map(|step| step["attributes"]["mcp.replayed"] == true).collect()
    }
}

impl Agent<'_> {
    /// With an empty environment, as many clients do.
    fn connects(&mut self, flags: &str) -> Client {
        let scratch = self.me.sandbox.scratch();
        let at = scratch.display();
        self.sh(&format!("mkfifo {at}/in {at}/out"));
        let wrap =
            format!("env -i HOME={at} {WAKELINE} mcp wrap {flags} -- /bin/sh {at}/server.sh");
        self.run.process.send(&format!("{wrap} <{at}/in >{at}/out &"));
        let input = File::create(scratch.join("in")).unwrap();
        let mut client =
            Client { input, output: BufReader::new(File::open(scratch.join("out")).unwrap()) };
        assert_eq!(client.ask(request("initialize", json!({}))), welcome());
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn disconnects(&mut self, client: Client) {
        drop(client);
        self.waits_for_relay();
    }

    fn waits_for_relay(&mut self) {
        self.run.process.send("wait; echo");
        self.run.process.read_line();
    }

    /// Returns the proxy's address.
    fn starts_proxy(&mut self) -> String {
        let upstream = &self.me.upstream.url;
        let proxy = format!("{WAKELINE} mcp proxy --listen 127.0.0.1:0 --upstream {upstream}/mcp");
        self.run.process.send(&format!("{proxy} &"));
        let notice = self.run.process.wait_for_notice("Recording http");
        notice.rsplit("http://").next().unwrap().trim_end_matches("/mcp").to_owned()
    }

    fn stops_proxy(&mut self) {
        self.run.process.send("kill $!");
        self.waits_for_relay();
    }
}

impl Client {
    fn send(&mut self, message: &Value) {
        writeln!(self.input, "{message}").unwrap();
    }

    fn ask(&mut self, request: Value) -> Value {
        self.send(&request);
        parsed(&(&mut self.output).lines().next().unwrap().unwrap())
    }
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn get(folder: &str) -> Value {
    request("tools/call", json!({"name": "get", "arguments": {"path": format!("{folder}/a")}}))
}

fn result(result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "result": result})
}

fn welcome() -> Value {
    result(json!({"protocolVersion": "2025-06-18", "serverInfo": {"name": "files"}}))
}

fn text(text: &str) -> Value {
    result(json!({"content": [{"type": "text", "text": text}]}))
}

/// Sends the request, and returns a way to wait for the response's session and body.
fn post(address: &str, session: &str, body: &Value) -> impl FnOnce() -> (String, Value) + use<> {
    let (mut stream, body) = (TcpStream::connect(address).unwrap(), body.to_string());
    let head = format!("POST /mcp HTTP/1.1\r\nhost: {address}\r\nmcp-session-id: {session}");
    let length = body.len();
    write!(stream, "{head}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
        .unwrap();
    move || {
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let session = response.lines().find_map(|line| line.strip_prefix("mcp-session-id: "));
        let body = response.lines().find(|line| line.starts_with('{'));
        (session.unwrap_or_default().to_owned(), body.map(parsed).unwrap_or_default())
    }
}

#[test]
fn every_form_of_result_is_served_in_turn_and_the_server_is_never_started() {
    let me = User::new();
    let link = json!({"type": "resource_link", "uri": "note://1", "name": "one"});
    let image = json!({"type": "image", "data": PNG, "mimeType": "image/png"});
    let error = json!({"code": -32602, "message": "No such file", "data": {"tried": 2}});
    let answers = |folder: &str| {
        [
            text(&format!("Read {folder}/a")),
            result(
                json!({"content": [image, link], "structuredContent": {"n": 1}, "isError": true}),
            ),
            result(json!({"content": [], "structuredContent": {"n": 2}, "_meta": {"took": 1}})),
            json!({"jsonrpc": "2.0", "id": 1, "error": error}),
        ]
    };
    me.records_answers("--session shared", &answers(&me.workspace()));
    let origin = me.json(&["show", "shared"]);

    let mut agent = me.replaying_agent(&["last"]);
    let copy = agent.sh("pwd");
    agent.asks().unwrap();
    for (answer, flags) in answers(&copy).iter().zip(["--session shared", ""].iter().cycle()) {
        let mut client = agent.connects(flags);
        assert_eq!(client.ask(get(&copy)), *answer);
        agent.disconnects(client);
    }
    agent.asks().unwrap();

    assert_eq!((agent.exits().0, me.server_heard()), (Some(0), None));
    assert_eq!(me.replayed_tools(), json!([true, true, true, true]));
    assert_eq!(me.json(&["show", "shared"]), origin);
}

#[test]
fn calls_come_in_any_order_and_lists_are_as_they_last_stood() {
    let me = User::new();
    let list = request("tools/list", json!({}));
    let tools = |name: &str| result(json!({"tools": [{"name": name}]}));
    let read = request("resources/read", json!({"uri": "note://1"}));
    let note = result(json!({"contents": [{"uri": "note://1", "blob": PNG}]}));
    me.server_answers(&[tools("early"), tools("get"), text("b"), text("c"), note.clone()]);
    let mut agent = me.recorded_agent(&[]);
    let mut client = agent.connects("");
    for request in [list.clone(), list.clone(), get("b"), get("c"), read.clone()] {
        client.ask(request);
    }
    agent.disconnects(client);
    agent.is_told(assistant("Done."));
    agent.exits();

    let mut agent = me.replaying_agent(&["last"]);
    let mut client = agent.connects("");

    assert_eq!(client.ask(list), tools("get"));
    let batch = json!([get("c"), get("b"), read, read]);
    assert_eq!(client.ask(batch), json!([text("c"), text("b"), note, note]));
    assert_eq!(client.ask(request("ping", Value::Null)), result(json!({})));
    assert_eq!(client.ask(request("prompts/list", json!({})))["error"]["code"], -32601);
    agent.disconnects(client);
    agent.asks().unwrap();
    assert_eq!(agent.exits().0, Some(0));
}

#[test]
fn a_call_that_is_not_on_the_tape_is_a_divergence() {
    let me = User::new();
    me.records_answers("", &[text("old")]);

    let mut agent = me.replaying_agent(&["last"]);
    let mut client = agent.connects("");
    client.send(&get("elsewhere"));
    let (code, said) = agent.run.process.finish();

    assert_eq!((code, me.server_heard()), (Some(123), None));
    assert!(said.contains("at step 3: the call of the MCP tool get"), "{said}");
    assert!(said.contains("+ arguments.path: elsewhere/a"), "{said}");
}

#[test]
fn a_fork_starts_the_server_on_demand_and_gives_it_the_handshake() {
    let me = User::new();
    me.records_answers("", &[text("old")]);

    let mut agent = me.replaying_agent(&["last", "--live-from", "4"]);
    let (copy, mut client) = (agent.sh("pwd"), agent.connects(""));
    agent.asks().unwrap();
    assert_eq!(client.ask(get(&copy)), text("old"));
    agent.is_told(assistant("Look again."));
    assert_eq!(me.server_heard(), None);
    assert_eq!(client.ask(get(&copy)), text("live"));
    agent.disconnects(client);

    assert_eq!(agent.exits().0, Some(0));
    let heard = json!(["initialize", "notifications/initialized", "tools/call"]);
    assert_eq!((me.server_heard(), me.replayed_tools()), (Some(heard), json!([true, false])));
}

#[test]
fn a_server_that_the_tape_does_not_know_is_run() {
    let me = User::new();
    me.records_answers("--name one", &[text("old")]);

    let mut agent = me.replaying_agent(&["last"]);
    let mut client = agent.connects("--name other");

    assert_eq!(client.ask(get("new")), text("live"));
}

#[test]
fn a_proxy_serves_without_its_upstream_until_a_fork_needs_that() {
    let me = User::new();
    let hello = request("initialize", json!({}));
    let heard = |answer: Value| parsed(&me.upstream.answer_next(Answer::json(200, answer)));
    let mut agent = me.recorded_agent(&[]);
    let address = agent.starts_proxy();
    for (request, answer) in [(&hello, welcome()), (&get("b"), text("old"))] {
        let response = post(&address, "first", request);
        heard(answer);
        response();
    }
    agent.stops_proxy();
    agent.is_told(assistant("Done."));
    agent.exits();

    let mut agent = me.replaying_agent(&["last", "--live-from", "3"]);
    let address = agent.starts_proxy();
    let (session, greeting) = post(&address, "", &hello)();
    assert_eq!((greeting, post(&address, &session, &get("b"))().1), (welcome(), text("old")));
    agent.is_told(assistant("Look again."));
    let response = post(&address, &session, &get("c"));
    let methods = column(&json!([heard(welcome()), heard(text("live"))]), "method");
    assert_eq!((methods, response().1), (json!(["initialize", "tools/call"]), text("live")));
    agent.stops_proxy();

    assert_eq!((agent.exits().0, me.replayed_tools()), (Some(0), json!([true, false])));
}
