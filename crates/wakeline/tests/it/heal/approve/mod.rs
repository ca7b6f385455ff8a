//! Calls that wait for a person, and a person who steers.

mod answering;
mod holding;
mod steering;

use serde_json::Value;

use crate::support::{Answer, Call, User, chat, wait_until};

const RULES: &str = "[[heal.approve.rules]]\nname = 'deleting'\ncommand = '^rm '\n";

fn task() -> Call {
    chat::call(&[chat::user("tidy up")])
}

fn command(id: &str, command: &str) -> Answer {
    chat::answer(chat::tool_call(id, command))
}

fn delivered(answer: Answer) -> (u16, String) {
    (200, String::from_utf8(answer.body.into()).unwrap())
}

impl User {
    /// Once there is one.
    fn approval(&self) -> Value {
        wait_until(|| !self.json(&["approve"])[0].is_null());
        self.json(&["approve"])[0].take()
    }

    fn answer_approval(&self, flags: &[&str]) {
        self.text(&[&["approve", self.approval()["id"].as_str().unwrap()], flags].concat());
    }

    fn steps_of_kind(&self, kind: &str) -> Value {
        self.steps().into_iter().filter(|step| step["kind"] == kind).collect()
    }
}
