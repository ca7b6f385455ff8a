//! Replanning, with the test itself as the agent.

mod conversations;
mod corpus;
mod notes;
mod reviewers;

use serde_json::Value;

use crate::support::chat::{PATH, answer, assistant, call, tool_call, tool_result, user};
use crate::support::{Call, Recorder, User};

const FORBIDDEN: &str = "Exit code 22\ncurl: (22) The requested URL returned error: 403";
const FETCH: &str = "curl -f https://example.test/report";

struct Agent<'a> {
    via: &'a Recorder<'a>,
    messages: Vec<Value>,
    header: (&'static str, &'static str),
}

impl<'a> Agent<'a> {
    fn new(via: &'a Recorder<'a>) -> Self {
        Self { via, messages: vec![user("Fetch the report")], header: ("accept", "*/*") }
    }

    fn call(&self) -> Call {
        call(&self.messages).header(self.header.0, self.header.1)
    }

    /// Returns the messages that the model got as it asked for this.
    fn runs(&mut self, command: &str, result: &str) -> Vec<Value> {
        let id = format!("call-{}", self.messages.len());
        let arrived = self.gets(tool_call(&id, command));
        self.messages.push(tool_result(&id, result));
        arrived
    }

    fn fails(&mut self, times: usize) {
        (0..times).for_each(|_| drop(self.runs(FETCH, FORBIDDEN)));
    }

    fn gets(&mut self, reply: Value) -> Vec<Value> {
        let arrived = self.via.forward(self.call(), answer(reply.clone()));
        self.messages.push(reply);
        serde_json::from_value(
            serde_json::from_slice::<Value>(&arrived).unwrap()["messages"].take(),
        )
        .unwrap()
    }

    /// Returns the notes that the model got.
    fn finishes(&mut self) -> Vec<String> {
        let arrived = self.gets(assistant("I cannot get it."));
        let texts = arrived.iter().filter_map(|message| message["content"].as_str());
        texts.filter(|text| text.starts_with("[Wakeline]")).map(str::to_owned).collect()
    }

    /// Returns why.
    fn is_refused(&self, me: &User) -> String {
        let body = String::from_utf8(self.call().body.into()).unwrap();
        let (status, said) = me.upstream.call_elsewhere(&format!("{}{PATH}", self.via.url), &body);
        assert!((400..500).contains(&status), "{status} {said}");
        said
    }
}

fn actions(me: &User) -> Vec<Value> {
    me.steps().into_iter().filter(|step| step["kind"] == "heal").collect()
}
