//! Files and rollback through the server.

use serde_json::{Value, json};

use crate::support::server::{Reply, Server};
use crate::support::{User, column};

struct Session {
    server: Server,
    path: String,
}

impl Session {
    fn of(me: &User) -> Self {
        me.sh("echo 0 > a");
        me.has_agent_run(&["echo 1 > a; mkdir d; echo DB_PASSWORD=hunter2hunter2 > d/env", "rm a"]);
        let id = me.json(&["sessions"])[0]["id"].as_str().unwrap().to_owned();
        Self { server: me.serve(&[]), path: format!("sessions/{id}") }
    }

    fn get(&self, path: &str) -> Reply {
        self.server.ask(&format!("{}{path}", self.path))
    }

    fn roll_back(&self, order: Value) -> Reply {
        self.server.tell(&format!("{}/rollback", self.path), &order)
    }
}

#[test]
fn a_step_has_its_changes_and_the_files_as_it_left_them() {
    let me = User::new();
    let session = Session::of(&me);

    assert_eq!(session.get("").json()["has_checkpoints"], true);
    for step in 1..=3 {
        let files = &session.get(&format!("/steps/{step}/files")).json()["files"];
        assert_eq!(column(files, "path"), json!(["a", "d/env"]), "step {step}");
    }
    assert_eq!(session.get("/steps/2/files/diff?path=a").json()["text"], "@@ -1 +1 @@\n-0\n+1\n");
    assert_eq!(session.get("/steps/1/workspace?path=a").json()["text"], "0\n");
    assert_eq!(session.get("/steps/2/workspace?path=a").json()["text"], "1\n");
    assert_eq!(column(&session.get("/steps/5/workspace").json()["entries"], "name"), json!(["d"]));
    assert!(session.get("/steps/2/workspace?path=d/env").says("DB_PASSWORD=[redacted"));
    for (path, status) in [("a", 404), ("../wakeline/server.token", 400), ("/a", 400)] {
        assert_eq!(session.get(&format!("/steps/5/workspace?path={path}")).status, status);
    }
    let relayed = [("authorization", &*session.server.bearer()), ("x-forwarded-for", "192.0.2.1")];
    let path = format!("/api/v1/{}/steps/2/workspace?path=a", session.path);
    assert_eq!(session.server.get(&path, &relayed).status, 403);
}

#[test]
fn a_rollback_does_only_what_its_preview_said() {
    let me = User::new();
    let session = Session::of(&me);
    let preview = session.roll_back(json!({})).json();
    assert_eq!(json!([preview["write"], preview["delete"]]), json!([["a"], ["d/env"]]));

    assert_eq!(
        session.roll_back(json!({"step": "2", "confirm": preview["fingerprint"]})).status,
        409
    );
    assert_eq!(session.roll_back(json!({"undo": true})).status, 422);
    assert!(me.files().starts_with("d/env="));
    assert!(
        session.roll_back(json!({"confirm": preview["fingerprint"]})).json()["done"].is_object()
    );
    assert_eq!(me.files(), "a=0");
}
