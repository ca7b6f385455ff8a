//! Projects, tokens and their roles, TLS, limits, and what people did.

mod deeds;
mod limits;
mod projects;
mod proxy;
mod routes;
mod tls;
mod tokens;

use serde_json::{Value, json};

use crate::support::User;
use crate::support::server::{JSON, Reply, Server};

/// Makes a request look as if a reverse proxy had passed it on.
const FROM_ELSEWHERE: (&str, &str) = ("x-forwarded-for", "192.0.2.7");

/// The secret of a token.
pub(crate) struct Key(pub(crate) String);

impl User {
    pub(crate) fn key(&self, name: &str, role: &str, project: &str) -> Key {
        let made = self.json(&["access", "create", name, "--role", role, "--project", project]);
        Key(made["token"].as_str().unwrap().to_owned())
    }

    /// Each is named `PROJECT-ROLE`. They are made side by side, as each takes a moment.
    fn keys<const N: usize>(&self, roles: [&str; N], project: &str) -> [Key; N] {
        std::thread::scope(|threads| {
            let make =
                |role| threads.spawn(move || self.key(&format!("{project}-{role}"), role, project));
            roles.map(make).map(|thread| thread.join().unwrap())
        })
    }
}

impl Key {
    fn of_owner(server: &Server) -> Self {
        Self(server.token.clone())
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.0)
    }

    fn get(&self, server: &Server, path: &str) -> Reply {
        server.get(&format!("/api/v1/{path}"), &[("authorization", &self.bearer())])
    }

    fn read(&self, server: &Server, path: &str) -> Value {
        let reply = self.get(server, path);
        assert_eq!(reply.status, 200, "{path}: {reply:?}");
        reply.json()
    }

    fn post(&self, server: &Server, path: &str, body: &Value) -> Reply {
        let headers = [("authorization", &*self.bearer()), JSON];
        server.post(&format!("/api/v1/{path}"), &headers, body.to_string())
    }
}

fn thought(session: &str, text: &str) -> Value {
    json!({"type": "thought", "session_id": session, "text": text})
}
