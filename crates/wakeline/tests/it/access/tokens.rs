use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{FROM_ELSEWHERE, Key, thought};
use crate::support::events::pick;
use crate::support::server::{GRPC, JSON, TRACE_SERVICE};
use crate::support::{User, column};

#[test]
fn a_token_is_shown_once_stored_as_a_hash_and_its_name_is_free_after_a_revocation() {
    let me = User::new();
    let printed = me.output(&["access", "create", "ci", "--role", "ingest"]).stdout;
    let secret = String::from_utf8(printed).unwrap().trim_end().to_owned();
    assert_eq!(secret.len(), 32);
    assert!(!me.all_stored().contains(&secret) && !me.text(&["access", "list"]).contains(&secret));
    let listed = me.json(&["access", "list"]);
    assert_eq!(
        pick(&listed[0], "name project role created_by"),
        json!(["ci", "default", "ingest", "ann"])
    );

    for (words, cause) in [
        (&["create", "ci", "--role", "read", "--project", "shop"][..], "`ci` already"),
        (&["create", "a b", "--role", "read"], "a token's name"),
        (&["create", "", "--role", "read"], "a token's name"),
        (&["create", "bo", "--role", "root"], "ingest, read, admin"),
        (&["create", "bo", "--role", "read", "--project", "../x"], "a project's name"),
        (&["revoke", "bo"], "no token `bo`"),
    ] {
        let (_, said) = me.failure(&[&["access"], words].concat());
        assert!(said.contains(cause), "{said}");
    }

    me.text(&["access", "revoke", "ci"]);
    me.key("ci", "read", "shop");
    assert_eq!(column(&me.json(&["access", "list"]), "role"), json!(["read"]));
    assert_eq!(column(&me.json(&["access", "list", "--all"]), "role"), json!(["ingest", "read"]));
}

#[test]
fn this_machine_sends_without_a_token_only_while_no_ingest_token_exists() {
    let me = User::new();
    let server = me.serve(&[]);
    let send = |headers: &[(&str, &str)]| {
        let over_grpc = server.post(TRACE_SERVICE, &[headers, &[GRPC]].concat(), [0; 5]).headers;
        let status = server.post("/v1/traces", &[headers, &[JSON]].concat(), "{}").status;
        (status, over_grpc["grpc-status"].to_str().unwrap().parse::<u8>().unwrap())
    };
    let (taken, unauthenticated) = ((200, 0), (401, 16));
    let reader = me.key("bo", "read", "default").bearer();
    assert_eq!(send(&[]), taken);
    assert_eq!(send(&[("authorization", &reader)]), (403, 7));
    assert_eq!(send(&[("x-wakeline-project", "shop")]), unauthenticated);

    let sender = me.key("ci", "ingest", "shop").bearer();
    assert_eq!(send(&[]), unauthenticated);
    assert_eq!(send(&[("authorization", &sender), FROM_ELSEWHERE]), taken);
    assert_eq!(send(&[("authorization", &server.bearer())]), taken);

    me.text(&["access", "revoke", "ci"]);
    assert_eq!(send(&[("authorization", &sender)]), unauthenticated);
    assert_eq!(send(&[]), taken);
    assert!(server.stop().contains("refused telemetry without a token"));
}

#[test]
fn a_token_is_taken_in_each_form_that_a_client_has() {
    let me = User::new();
    let (Key(secret), server) = (me.key("ci", "ingest", "shop"), me.serve(&[]));
    for (name, value, status) in [
        ("authorization", format!("bearer {secret}"), 200),
        ("authorization", format!("Basic {}", BASE64_STANDARD.encode(format!("pk:{secret}"))), 200),
        ("x-agentops-api-key", secret.clone(), 200),
        ("authorization", format!("Bearer {secret}/a-session"), 200),
        ("authorization", format!("Bearer guess/{secret}"), 401),
    ] {
        let headers = [(name, value.as_str()), JSON, FROM_ELSEWHERE];
        assert_eq!(server.post("/v1/traces", &headers, "{}").status, status, "{value}");
    }
}

#[test]
fn a_revocation_ends_an_open_stream_and_a_wait_for_changes() {
    let me = User::new();
    let (key, server) = (me.key("bo", "admin", "shop"), me.serve(&[]));
    key.post(&server, "events", &thought("s", "before"));
    let stamp = key.read(&server, "changes?after=0")["stamp"].take();
    let [mut stream, mut wait] =
        ["events".to_owned(), format!("changes?after={stamp}")].map(|path| {
            let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
            let head =
                format!("host: localhost\r\nconnection: close\r\nauthorization: {}", key.bearer());
            write!(socket, "GET /api/v1/{path} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
            BufReader::new(socket)
        });
    assert!((&mut stream).lines().any(|line| line.unwrap().contains("before")));

    me.text(&["access", "revoke", "bo"]);
    stream.read_to_end(&mut Vec::new()).unwrap();
    let mut status = String::new();
    wait.read_line(&mut status).unwrap();
    assert_eq!(status, "HTTP/1.1 401 Unauthorized\r\n");
}

#[test]
fn a_teams_token_signs_its_notes_and_is_shown_no_checkpoints() {
    let me = User::new();
    me.has_agent_run(&["echo 1 > a"]);
    me.has_agent_run(&["echo 2 > a"]);
    let (key, server) = (me.key("bo", "admin", "default"), me.serve(&[]));
    let ids = column(&me.json(&["sessions"]), "id");
    let [a, b] = [0, 1].map(|at| ids[at].as_str().unwrap());
    for (key, is_owner) in [(&key, false), (&Key::of_owner(&server), true)] {
        assert_eq!(key.read(&server, "access")["is_local_owner"], is_owner);
        assert_eq!(key.read(&server, &format!("sessions/{a}"))["has_checkpoints"], is_owner);
        assert_eq!(
            key.read(&server, &format!("sessions/{a}/diff/{b}"))["files"][0].is_object(),
            is_owner
        );
    }
    let note = json!({"note": "Looks fine", "author": "ann"});
    let session = key.post(&server, &format!("sessions/{a}/marks"), &note).json();
    assert_eq!(session["notes"][0]["author"], "bo");
}
