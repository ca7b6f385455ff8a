//! Plants secrets through every source, with Wakeline logging all that it can.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use http::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::import::jsonl;
use crate::support::chat::{self, answer_from, last_events, tool_call, tool_result, user};
use crate::support::server::{JSON, request};
use crate::support::{Answer, Call, Process, SHELL_AGENT, User, wait_until};

/// Every secret has it, and so has each half of one that is split.
pub(super) const PLANTED: &str = "PLANTED";

pub(super) struct Gardener<'a> {
    me: &'a User,
    /// Has a file for each process's standard error, which would overflow a pipe.
    pub(super) logs: PathBuf,
    processes: Cell<u32>,
}

/// A secret that shows by its shape.
pub(super) fn key(place: &str) -> String {
    format!("sk-{PLANTED}-{place}-00000000000000000000")
}

/// One that shows only by where it stands.
fn word(place: &str) -> String {
    format!("{PLANTED}-{place}-word")
}

fn url() -> String {
    format!("http://bob:{}@127.0.0.1/seen-environment?k={}", word("userinfo"), word("query"))
}

/// It does nothing.
fn script() -> String {
    format!(": --password {} -u bob:{}", word("flag"), word("login"))
}

impl<'a> Gardener<'a> {
    pub(super) fn new(me: &'a User) -> Self {
        let logs = me.sandbox.scratch().join("logs");
        fs::create_dir(&logs).unwrap();
        Self { me, logs, processes: Cell::new(0) }
    }

    pub(super) fn plant_everywhere(&self) {
        // First and last, as it forwards what the others leave.
        let (server, link) = self.listener(&["serve", "--no-otlp-ports"], "/?token=");
        self.through_proxy();
        self.through_run();
        self.through_commands();
        self.through_mcp();
        self.through_events();
        self.through_import();
        through_otlp(link.split_once("/?").unwrap().0);
        stop(server);
    }

    fn through_proxy(&self) {
        let upstream = self.me.upstream.url.replace("//", &format!("//bob:{}@", word("upstream")));
        let (proxy, url) = self.listener(&["proxy", "--upstream", &upstream], "Recording");
        let (call, mut stream) = self.converse(&url, "seen-proxy");
        let inside_secret = String::from_utf8_lossy(&stream.body).find(PLANTED).unwrap() + 3;
        let rest = stream.body.split_off(inside_secret);
        assert!(self.me.upstream.open(&url, call, stream).pass(rest).end());
        stop(proxy);
    }

    /// Its own command has no secret, so that it can become a suite's case.
    fn through_run(&self) {
        let (tag, check) = (format!("DB_PASSWORD={}", word("tag")), script());
        let mut run = self.command(&["run", "--tag", &tag, "--check", &check]);
        run.args(["--", "sh", "-c", SHELL_AGENT]).env("OPENAI_BASE_URL", &self.me.upstream.url);
        run.env("OPENAI_API_KEY", word("header"));
        run.env("SEARCH_BASE_URL", url()).env("SEARCH_MODEL", key("variable"));
        let mut run = Process::start(run);
        let url = run.read_line();
        let (call, stream) = self.converse(&url, "seen-run");
        self.exchange(&url, call, stream);
        assert_eq!(run.hang_up().0, Some(0));
    }

    fn through_commands(&self) {
        let script = script();
        let check = format!("{script}; echo seen-check {}; false", key("check"));
        self.finish(&["run", "--check", &check, "--", "sh", "-c", &script], 123);
        self.finish(&["run", "--", "true", "--api-key", &word("run"), &key("run")], 0);
        self.finish(&["exec", "--", "true", "--password", &word("exec")], 0);
        let job = format!("{script}; DB_PASSWORD='{}' echo seen-exec {}", word("job"), key("job"));
        self.finish(&["exec", "--", "sh", "-c", &job], 0);
        let message = format!("seen-checkpoint {}", key("message"));
        self.finish(&["checkpoint", "create", "--message", &message], 0);
    }

    fn through_mcp(&self) {
        let arguments = json!({"note": "seen-mcp", "password": word("mcp")});
        let params = json!({"name": "login", "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let result = json!({"content": [{"type": "text", "text": key("mcp")}]});
        let answer = json!({"jsonrpc": "2.0", "id": 1, "result": result});
        let server = format!("{}; read -r _; echo '{answer}'; cat >/dev/null", script());
        let mut relay = Process::start(self.command(&["mcp", "wrap", "--", "sh", "-c", &server]));
        relay.send(&call.to_string());
        assert_eq!(relay.read_line(), answer.to_string());
        relay.hang_up();
    }

    fn through_events(&self) {
        let arguments = json!({
            "note": "seen-event", "signature": key("signature"), "api_key": [word("list")],
        });
        let events = [
            json!({
                "type": "session_start", "folder": key("folder"), "branch": key("branch"),
                "host": key("host"), "tags": {key("name"): key("value")},
            }),
            json!({"type": "tool_call", "call_id": key("id"), "name": "in", "arguments": arguments}),
            json!({"type": "tool_result", "call_id": key("id"), "error": key("error")}),
            json!({"type": "http_request", "url": url(), "http_status": 200}),
        ];
        let mut sender = Process::start(self.command(&["event", "--session", &key("session")]));
        sender.send_part(&jsonl(&events));
        assert_eq!(sender.hang_up().0, Some(0));
    }

    /// A log of Claude Code.
    fn through_import(&self) {
        let line = |kind: &str, second: u8, message: Value| {
            json!({
                "type": kind, "sessionId": key("log"), "uuid": format!("line-{second}"),
                "timestamp": format!("2026-05-01T12:00:0{second}Z"), "cwd": key("cwd"),
                "gitBranch": key("branch"), "requestId": key("request"), "message": message,
            })
        };
        let reply = json!({
            "id": key("response"), "type": "message", "role": "assistant",
            "model": "claude-sonnet-4-5", "content": [{"type": "text", "text": key("reply")}],
            "stop_reason": "end_turn", "usage": {"input_tokens": 10, "output_tokens": 5},
        });
        let prompt = user(&format!("seen-import {}", key("prompt")));
        let path = self.me.sandbox.scratch().join("log.jsonl");
        fs::write(&path, jsonl(&[line("user", 1, prompt), line("assistant", 2, reply)])).unwrap();
        self.finish(&["import", path.to_str().unwrap()], 0);
    }

    /// Has a tool called and the next call refused. Returns the retry, and a stream for it.
    fn converse(&self, url: &str, marker: &str) -> (Call, Answer) {
        let history = [
            user(&format!("{marker} {} {}", key("prompt"), word("header"))),
            tool_call(&key("call"), &format!("echo {}", key("arguments"))),
            tool_result(&key("call"), &format!("DB_PASSWORD={}", word("result"))),
        ];
        let calls_tool = answer_from("gpt-4o", history[1].clone(), &key("finish"));
        self.exchange(url, call(&history[..1]), calls_tool);
        let refusal = format!("{marker} refuses {} and {}", word("header"), word("query"));
        self.exchange(
            url,
            call(&history),
            Answer::json(401, json!({"error": {"message": refusal}})),
        );

        let delta = |text: &str| {
            let logprobs = json!({"content": [{"token": text}]});
            let choice = json!({"index": 0, "delta": {"content": text}, "logprobs": logprobs});
            json!({"model": "gpt-4o", "choices": [choice]}).to_string()
        };
        let halves = [delta("Done: sk-PLANTED"), delta("-PLANTED-0000000000")];
        (call(&history), Answer::events(&[halves, last_events()].concat()))
    }

    fn exchange(&self, url: &str, call: Call, answer: Answer) {
        let waiting = self.me.upstream.begin(url, call);
        let sent = self.me.upstream.answer_next(answer);
        assert!(sent.contains(&key("prompt")), "the model gets the real bytes");
        assert!(waiting.response().1.contains(PLANTED), "and so does the agent");
    }

    /// Also returns the last word of its line that has `notice`.
    fn listener(&self, arguments: &[&str], notice: &str) -> (Process, String) {
        let log = self.next_log();
        let arguments = [arguments, &["--listen", "127.0.0.1:0"]].concat();
        let process = Process::start(self.command(&arguments));
        let address = || {
            let said = fs::read_to_string(&log).ok()?;
            let line = said.split_inclusive('\n').find(|line| line.contains(notice))?;
            line.strip_suffix('\n')?.rsplit(' ').next().map(str::to_owned)
        };
        wait_until(|| address().is_some());
        (process, address().unwrap())
    }

    /// Standard output is the command's own, and has its secrets.
    fn finish(&self, arguments: &[&str], code: i32) {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}");
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.me.sandbox.command("sh");
        command.args(["-c", r#"exec "$@" 2>"$0""#]).arg(self.next_log());
        command.arg(env!("CARGO_BIN_EXE_wakeline")).args(arguments).env("WAKELINE_LOG", "trace");
        self.processes.set(self.processes.get() + 1);
        command
    }

    fn next_log(&self) -> PathBuf {
        self.logs.join(self.processes.get().to_string())
    }
}

fn call(messages: &[Value]) -> Call {
    let mut call = chat::call(messages);
    call.path += &format!("?key={}", word("query"));
    call.header("authorization", &format!("Bearer {}", word("header")))
        .header("cookie", &word("cookie"))
        .header("x-wakeline-user", &key("user"))
        .header("x-wakeline-tags", &format!("DB_PASSWORD={}", word("tag")))
}

fn through_otlp(server: &str) {
    let said = |role: &str, text: String| {
        json!([{"role": role, "parts": [{"type": "text", "content": text}]}]).to_string()
    };
    let attributes = [
        ("gen_ai.operation.name", "chat".to_owned()),
        ("gen_ai.request.model", key("model")),
        ("gen_ai.response.id", key("span")),
        ("gen_ai.input.messages", said("user", format!("seen-otlp {}", key("input")))),
        ("gen_ai.output.messages", said("assistant", key("output"))),
        ("http.request.header.authorization", word("attribute")),
    ];
    let attributes = attributes.map(|(key, it)| json!({"key": key, "value": {"stringValue": it}}));
    let span = json!({
        "traceId": "1".repeat(32), "spanId": "1".repeat(16), "name": "chat",
        "startTimeUnixNano": "1780000000000000000", "endTimeUnixNano": "1780000001000000000",
        "attributes": attributes,
    });
    let body = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string();
    let vendor_key = word("vendor");
    let post = |path: &str| {
        let headers = [JSON, ("x-vendor-key", vendor_key.as_str())];
        request(Method::POST, &format!("{server}{path}"), &headers, body.clone().into()).status
    };
    assert_eq!(post("/v1/traces"), 200);
    assert_eq!(post(&format!("/v1/{}/traces", word("in-a-wrong-path"))), 404);
}

fn stop(process: Process) {
    process.signal(Signal::TERM);
    assert_eq!(process.finish().0, Some(0));
}
