use std::fs;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use http::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::support::server::request;
use crate::support::terminal::{Desktop, Terminal};
use crate::support::{Process, wait_until};

const STARTED: &str = "wakeline open --stop";

/// The link, and what else the command said.
fn open(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    (String::from_utf8(output.stdout).unwrap().trim_end().to_owned(), said)
}

fn address(link: &str) -> &str {
    link.split('/').nth(2).unwrap()
}

fn token(link: &str) -> &str {
    link.rsplit_once("token=").unwrap().1
}

fn signs_in(link: &str) -> bool {
    let url = format!("http://{}/api/v1/facets?token={}", address(link), token(link));
    request(Method::GET, &url, &[], Vec::new()).status == 200
}

fn is_free(link: &str) -> bool {
    TcpListener::bind(address(link)).is_ok()
}

#[test]
fn a_server_is_started_once_and_its_token_survives_a_restart() {
    let me = Desktop::new();
    let (link, said) = open(&mut me.command(&["open"]));
    assert!(said.contains(STARTED) && signs_in(&link), "{said}");
    assert_eq!(me.visited(), [link.as_str()]);
    assert_eq!(open(&mut me.command(&["open"])), (link.clone(), String::new()));
    let log = fs::read_to_string(me.user.sandbox.wakeline_home().join("server.log")).unwrap();
    assert!(log.contains(address(&link)) && !log.contains(token(&link)), "{log}");

    assert!(me.user.text(&["open", "--stop"]).starts_with("Stopped") && is_free(&link));
    assert!(me.user.text(&["open", "--stop"]).starts_with("No server"));
    let (again, _) = open(&mut me.command(&["open"]));
    assert!(signs_in(&again) && token(&again) == token(&link));
}

#[test]
fn several_at_once_start_one_server() {
    let me = Desktop::new();
    let start = |_| me.command(&["open"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let links = [(); 4].map(start).map(|it| it.unwrap().wait_with_output().unwrap().stdout);
    assert!(!links[0].is_empty() && links.iter().all(|link| *link == links[0]));
}

#[test]
fn a_running_server_is_used_and_left_alone() {
    let me = Desktop::new();
    let server = me.user.serve(&[]);
    let event = json!({ "type": "thought", "session_id": "a b/c?d#é%" }).to_string();
    me.user.text(&["event", &event]);

    let (link, said) = open(&mut me.command(&["open", "last", "--step", "1"]));
    let (url, token) = (&server.url, &server.token);
    assert_eq!(link, format!("{url}/sessions/a%20b%2Fc%3Fd%23%C3%A9%25?step=1&token={token}"));
    assert_eq!(said, "");
    assert!(me.user.text(&["open", "--stop"]).starts_with("No server") && signs_in(&link));
    assert!(me.user.failure(&["open", "nobody"]).1.contains("no session starts with"));
}

#[test]
fn the_token_is_not_sent_to_whoever_took_the_port_of_a_dead_server() {
    let me = Desktop::new();
    let server = me.user.serve(&[]);
    server.process.signal(Signal::KILL);
    server.process.finish();
    let taken = address(&server.url);
    let stranger = TcpListener::bind(taken).unwrap();
    stranger.set_nonblocking(true).unwrap();

    let (link, said) = open(me.command(&["open"]).env("WAKELINE_SERVE_LISTEN", taken));
    assert!(said.contains(STARTED) && address(&link) != taken && signs_in(&link), "{said}");
    assert!(stranger.accept().is_err());
}

#[test]
fn serve_takes_over_from_the_background() {
    let me = Desktop::new();
    let (link, _) = open(&mut me.command(&["open", "--no-browser"]));
    let mut server = Process::start(me.command(&["serve", "--listen", address(&link)]));
    server.wait_for_notice("Taking over");
    assert_eq!(server.wait_for_notice("?token="), format!("Open {link}"));
    assert!(signs_in(&link));
}

#[test]
fn a_background_server_ends_with_its_home() {
    let me = Desktop::new();
    let (link, _) = open(me.command(&["open"]).env_remove("BROWSER"));
    let sandbox = &me.user.sandbox;
    fs::rename(sandbox.wakeline_home(), sandbox.scratch().join("trash")).unwrap();
    wait_until(|| is_free(&link));
}

#[test]
fn a_server_that_cannot_start_is_quoted() {
    let me = Desktop::new();
    let output = me.command(&["open"]).env("WAKELINE_SERVE_LISTEN", "no-port").output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("expected a host and a port"));
}

#[test]
fn serve_opens_the_browser_only_on_a_terminal_and_unless_told_not_to() {
    let me = Desktop::new();
    let mut piped = Process::start(me.command(&["serve"]));
    piped.wait_for_notice("?token=");
    let mut told_not_to = Terminal::start(me.command(&["serve", "--no-browser"]));
    told_not_to.wait_for("Open ");
    let mut watched = Terminal::start(me.command(&["serve"]));
    assert_eq!([watched.wait_for("Open ")], *me.visited());
}

#[test]
fn on_a_terminal_the_demo_ends_in_the_dashboard() {
    let me = Desktop::new();
    assert!(!open(&mut me.command(&["demo"])).1.contains("token="));
    let mut demo = Terminal::start(me.command(&["demo"]));
    demo.wait_for(STARTED);
    let link = demo.wait_for("Open ");
    assert!(demo.succeeds() && link.contains("/?demo=1&token=") && signs_in(&link), "{link}");
    assert_eq!(me.visited(), [link]);
}

#[test]
fn the_background_server_takes_no_labels_from_the_shell_and_outlasts_a_failed_serve() {
    let me = Desktop::new();
    let (link, _) = open(me.command(&["open"]).env("WAKELINE_AGENT", "of-one-project"));
    // It is well formed, and no interface has it.
    me.user.failure(&["serve", "--listen", "192.0.2.1:0"]);

    let event = json!({ "type": "thought", "session_id": "s" }).to_string();
    request(Method::POST, &format!("http://{}/api/v1/events", address(&link)), &[], event.into());
    assert_eq!(me.user.json(&["show", "s"])["session"]["agent"], json!(null));
}
