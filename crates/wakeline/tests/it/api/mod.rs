//! The API behind the dashboard.

mod access;
mod figures;
mod files;
mod inbox;
mod lists;
mod live;
mod session;

use serde_json::Value;

use crate::support::server::{JSON, Reply, Server};

impl Server {
    pub(crate) fn ask(&self, path: &str) -> Reply {
        self.get(&format!("/api/v1/{path}"), &[("authorization", &self.bearer())])
    }

    pub(crate) fn read(&self, path: &str) -> Value {
        let reply = self.ask(path);
        assert_eq!(reply.status, 200, "{path}: {reply:?}");
        reply.json()
    }

    pub(crate) fn tell(&self, path: &str, body: &Value) -> Reply {
        let headers = [("authorization", &*self.bearer()), JSON];
        self.post(&format!("/api/v1/{path}"), &headers, body.to_string())
    }

    pub(crate) fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }
}
