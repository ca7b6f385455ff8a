//! Checks, and what follows from them: a verdict, a refusal, another start, or a rollback.

mod attempts;
#[cfg(feature = "dashboard")]
mod attended;
mod checks;
mod hooks;
mod rollback;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Recorder, User};

/// The test itself makes its calls and runs its tools.
struct Agent<'a> {
    me: &'a User,
    run: Recorder<'a>,
    messages: Vec<Value>,
}

impl User {
    fn checked_agent(&self, flags: &[&str]) -> Agent<'_> {
        Agent { me: self, run: self.run(flags), messages: vec![user("Tidy up")] }
    }

    /// The exit code, and what `run` had to say.
    fn runs_script(&self, flags: &[&str], script: &str) -> (Option<i32>, String) {
        let output = self.output(&[&["run"], flags, &["--", "sh", "-c", script]].concat());
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    fn last_status(&self) -> Value {
        self.json(&["show", "last"])["session"]["status"].take()
    }

    /// Each as its occasion and its status.
    fn checks_run(&self) -> Vec<String> {
        let checks = self.steps().into_iter().filter(|step| step["kind"] == "check");
        let words = |it: Value| format!("{} {}", it["attributes"]["occasion"], it["status"]);
        checks.map(|it| words(it).replace('"', "")).collect()
    }

    /// Each as its name, and whether it helped.
    fn actions_taken(&self) -> Vec<String> {
        let actions = self.steps().into_iter().filter(|step| step["kind"] == "heal");
        let words = |it: Value| format!("{} {}", it["name"], it["attributes"]["helped"]);
        actions.map(|it| words(it).replace('"', "")).collect()
    }

    /// What the hook prints. It always succeeds.
    fn hook(&self, run: &str, input: &str) -> String {
        let mut command = self.command(&["hook", run]);
        let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Agent<'_> {
    /// Returns what the model got, when it asked for this.
    fn runs(&mut self, script: &str) -> String {
        let id = format!("call-{}", self.messages.len());
        let asked = self.hears(tool_call(&id, script));
        self.me.sh(script);
        self.messages.push(tool_result(&id, &format!("ran {id}")));
        asked
    }

    fn says(&mut self, text: &str) -> String {
        self.hears(assistant(text))
    }

    fn hears(&mut self, reply: Value) -> String {
        let waiting = self.me.upstream.begin(&self.run.url, call(&self.messages));
        let asked = self.me.upstream.answer_next(answer(reply.clone()));
        assert_eq!(waiting.response().0, 200);
        self.messages.push(reply);
        asked
    }

    /// Why it may not.
    fn tries_to_stop(&mut self) -> Option<String> {
        self.run.process.send(r#"echo "$WAKELINE_RUN""#);
        let input = json!({"hook_event_name": "Stop", "stop_hook_active": false});
        let said = self.me.hook(&self.run.process.read_line(), &input.to_string());
        let said: Value = serde_json::from_str(Some(&said).filter(|it| !it.is_empty())?).unwrap();
        assert_eq!(said["decision"], "block");
        let reason = said["reason"].as_str().unwrap();
        self.messages.push(user(reason));
        Some(reason.to_owned())
    }

    fn exits(self) -> (Option<i32>, String) {
        self.run.process.hang_up()
    }
}
