//! Naming the store.

use std::net::TcpListener;

use serde_json::json;

use super::Fleet;
use crate::support::User;
use crate::support::chat::hello;

#[test]
fn a_store_that_is_down_is_named_without_its_password_and_harms_no_call() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let me =
        User::with_settings(&format!("store = 'clickhouse://me:sesame@127.0.0.1:{port}/runs'"));
    let (_, refusal) = me.failure(&["sessions"]);
    assert!(
        refusal.contains(&format!("me@127.0.0.1:{port}/runs: ClickHouse does not answer")),
        "{refusal}"
    );

    let (proxy, (call, reply)) = (me.proxy(), hello());
    proxy.exchange(call, reply);
    let said = [refusal, proxy.stop(), me.text(&["config", "show"])].concat();
    assert!(!said.contains("sesame"), "{said}");
}

#[test]
fn a_bad_address_is_named_and_a_workspace_has_no_say() {
    let me = User::with_settings("\nstore = 'clickhouse://me:sesame@host'");
    let (_, said) = me.failure(&["access", "list"]);
    assert!(
        said.contains("line 2: the database needs a name") && !said.contains("sesame"),
        "{said}"
    );

    let me = User::new();
    me.save("wakeline.toml", "store = 'clickhouse://127.0.0.1:1/runs'");
    me.text(&["config", "trust"]);
    assert!(me.text(&["sessions"]).contains("is ignored"));
}

#[test]
fn a_token_that_one_machine_makes_or_revokes_holds_on_every_server() {
    let Some(fleet) = Fleet::new() else { return };
    let (me, operator) = (fleet.user(), fleet.user());
    let server = operator.serve(&[]);
    let made = me.json(&["access", "create", "ann", "--role", "read", "--project", "shop"]);
    let bearer = format!("Bearer {}", made["token"].as_str().unwrap());
    let ask = || server.get("/api/v1/access", &[("authorization", &bearer)]);
    assert_eq!(ask().json()["project"], json!("shop"));
    me.text(&["access", "revoke", "ann"]);
    assert_eq!(ask().status, 401);
}
