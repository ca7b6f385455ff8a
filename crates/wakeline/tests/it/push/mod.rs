//! Pushing to a team server.

mod content;
mod distrust;
mod erasure;
mod queue;
mod terms;
mod wire;

use serde_json::Value;

use crate::support::chat::{answer, assistant, call, user};
use crate::support::server::Server;
use crate::support::{Recorder, User, column};

/// A server, and the user whose home it has.
struct Team {
    owner: User,
    server: Server,
}

impl Team {
    fn start() -> Self {
        Self::of(User::new(), &[])
    }

    fn of(owner: User, flags: &[&str]) -> Self {
        Self { server: owner.serve(flags), owner }
    }

    /// One that may send to the project.
    fn token(&self, project: &str) -> String {
        let name = format!("for-{project}");
        let create = ["access", "create", &name, "--role", "ingest", "--project", project];
        String::from_utf8(self.owner.output(&create).stdout).unwrap().trim().to_owned()
    }

    /// One whose settings name this server, with `more` in the same table.
    fn member(&self, more: &str) -> User {
        member_of(&self.server.url, more)
    }
}

fn member_of(url: &str, more: &str) -> User {
    User::with_settings(&format!("[team]\nserver = '{url}'\n{more}"))
}

fn say(recorder: &Recorder<'_>, session: &str, words: &str) {
    recorder.exchange(call(&[user(words)]).in_session(session), answer(assistant("Yes.")));
}

fn one_call(me: &User, session: &str) -> String {
    let proxy = me.proxy();
    say(&proxy, session, "hi");
    proxy.stop()
}

/// In order of name.
fn sessions(of: &User) -> Vec<String> {
    let mut ids: Vec<String> =
        serde_json::from_value(column(&of.json(&["sessions"]), "id")).unwrap();
    ids.sort();
    ids
}

fn total(of: &User) -> Value {
    of.json(&["token", "--period", "all"])["total"].take()
}
