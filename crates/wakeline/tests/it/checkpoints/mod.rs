//! Checkpoints and rollback, with the test itself as the agent and as everyone else.

mod authorship;
mod commands;
mod rollback;
mod taking;

use std::fs;

use serde_json::Value;

use crate::support::chat::{answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Recorder, User};

struct Agent<'a> {
    me: &'a User,
    run: Recorder<'a>,
    messages: Vec<Value>,
}

impl User {
    /// In the workspace.
    pub(crate) fn sh(&self, script: &str) -> String {
        let identity = ["GIT_AUTHOR", "GIT_COMMITTER"].into_iter().flat_map(|who| {
            [(format!("{who}_NAME"), "ann"), (format!("{who}_EMAIL"), "ann@example.com")]
        });
        let output = self.sandbox.command("sh").args(["-ec", script]).envs(identity).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Every file outside `.git`, as `path=content`.
    pub(crate) fn files(&self) -> String {
        let paths = self.sh("find . -name .git -prune -o -type f -print | LC_ALL=C sort");
        let file = |path: &str| {
            let content = fs::read(self.sandbox.workspace().join(path)).unwrap();
            format!("{}={}", &path[2..], String::from_utf8_lossy(&content).trim())
        };
        Vec::from_iter(paths.lines().map(file)).join(" ")
    }

    fn agent(&self, flags: &[&str]) -> Agent<'_> {
        Agent { me: self, run: self.run(flags), messages: vec![user("Tidy up")] }
    }

    /// A whole session, with one round for each script.
    pub(crate) fn has_agent_run(&self, scripts: &[&str]) -> String {
        let mut agent = self.agent(&[]);
        scripts.iter().for_each(|script| agent.runs(script));
        agent.finish()
    }

    /// The number of the tool step that ran this.
    fn step_of(&self, script: &str) -> String {
        let steps = self.steps();
        steps.iter().find(|it| it["arguments"]["command"] == script).unwrap()["number"].to_string()
    }

    /// The preview of a rollback that must be refused, and the reason.
    fn is_refused(&self, arguments: &[&str]) -> (Value, String) {
        let before = self.files();
        let output = self.output(&[&["rollback", "--yes", "--json"], arguments].concat());
        assert_eq!((output.status.code(), self.files()), (Some(1), before), "{output:?}");
        (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

impl Agent<'_> {
    /// The call stays open until the next one to the model.
    fn is_asked_to_run(&mut self, command: &str) {
        let id = format!("call-{}", self.messages.len());
        self.run.exchange(call(&self.messages), answer(tool_call(&id, command)));
        self.messages.extend([tool_call(&id, command), tool_result(&id, "ok")]);
    }

    fn runs(&mut self, script: &str) {
        self.is_asked_to_run(script);
        self.me.sh(script);
    }

    fn ends_turn(&mut self) {
        self.run.exchange(call(&self.messages), answer(assistant("Done.")));
        self.messages.extend([assistant("Done."), user("Now do the rest")]);
    }

    /// Returns what `run` had to say.
    fn finish(mut self) -> String {
        self.ends_turn();
        self.run.process.hang_up().1
    }
}
