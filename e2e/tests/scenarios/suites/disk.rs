//! Wakeline's home on a small file system that really fills.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};

use hyper::Request;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::lab::{self, Lab, isolate, scenario, tools, wait_until};
use crate::provider::Script;
use crate::recording::Service;

/// Each scenario has a file system of its own there.
const DISK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/small-disk");
const BALLAST: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/small-disk/ballast");
const DISK_BYTES: u64 = 64 << 20;
const FULL: &str = "the disk is full";

#[test]
fn an_agent_starts_on_a_full_disk_and_its_calls_pass_and_their_loss_is_told() {
    on_a_small_disk(|lab| {
        record(lab, &session(1, 100));
        fill();
        let agent = Agent::start(lab);
        agent.calls_its_model();
        let said = agent.finish();
        for notice in [FULL, "dropped 1 of 1 call", "nothing can be approved", "CA certificate"] {
            assert!(said.contains(notice), "{notice}: {said}");
        }

        free();
        assert_eq!(model_calls(lab), 1);
        assert_eq!(fs::read_dir(lab.sandbox.wakeline_home().join("runs")).unwrap().count(), 0);
    });
}

#[test]
fn a_run_stores_the_calls_that_it_holds_once_there_is_room() {
    on_a_small_disk(|lab| {
        record(lab, &session(1, 100));
        let agent = Agent::start(lab);
        fill();
        agent.calls_its_model();
        // Either the reader cannot open the store, or the run tells it why it is behind.
        let output = wakeline(lab, &["sessions"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(FULL), "{output:?}");

        free();
        agent.calls_its_model();
        wait_until("both calls are stored", || model_calls(lab) == 3);
        assert!(!agent.finish().contains("dropped"));
        lab::run(&mut wakeline(lab, &["store", "check"]));
    });
}

#[test]
fn a_server_has_its_senders_try_again_until_there_is_room() {
    on_a_small_disk(|lab| {
        let server = Service::serve(lab);
        let post = |events: &str| {
            let request = Request::post(format!("{}/api/v1/events", server.url));
            lab::send(request, events.to_owned())
        };
        assert_eq!(post(&session(1, 100)).0, 200);
        fill();
        let events = session(2, 300_000);
        let (status, body) = post(&events);
        assert!(status == 503 && body.contains(FULL), "{status}: {body}");

        free();
        assert_eq!(post(&events).0, 200);
        assert_eq!(model_calls(lab), 2);
        assert!(server.stop_and_listen().contains(FULL));
        lab::run(&mut wakeline(lab, &["store", "check"]));
    });
}

#[test]
fn prune_makes_room_on_a_full_disk() {
    on_a_small_disk(|lab| {
        record(lab, &String::from_iter((1..=30).map(|days| session(days, 300_000))));
        // It finds the store large enough for a reserve.
        record(lab, &session(31, 100));
        fill();
        let output = wakeline(lab, &["sessions"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(FULL), "{output:?}");

        lab::run(&mut wakeline(lab, &["prune", "--max-size-mb", "4"]));
        let store = lab.sandbox.wakeline_home().join("wakeline.db");
        assert!(store.metadata().unwrap().len() < 4 << 20);
        assert_eq!(model_calls(lab), 31);
    });
}

fn on_a_small_disk(body: impl FnOnce(&Lab)) {
    fs::create_dir_all(DISK).unwrap();
    isolate::current_test_with(&["--size", &DISK_BYTES.to_string(), "--tmpfs", DISK], || {
        scenario(Script::asides_only(), |lab| {
            let home = format!("{DISK}/home");
            fs::create_dir(&home).unwrap();
            symlink(home, lab.sandbox.wakeline_home()).unwrap();
            body(lab);
        });
    });
}

fn fill() {
    // Bounded, in case this is not the small one.
    let mut zeros = io::repeat(0).take(DISK_BYTES + 1);
    let refusal = io::copy(&mut zeros, &mut File::create(BALLAST).unwrap()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::StorageFull);
}

fn free() {
    fs::remove_file(BALLAST).unwrap();
}

/// A shell under `run`, whose calls the test makes. Its temporary files are on the disk too.
struct Agent {
    run: Child,
    base_url: String,
}

impl Agent {
    fn start(lab: &Lab) -> Self {
        let mut command = wakeline(lab, &["run", "--", "sh", "-c", "echo $OPENAI_BASE_URL; cat"]);
        command.env("TMPDIR", DISK);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut agent = Self { run: command.spawn().unwrap(), base_url: String::new() };
        BufReader::new(agent.run.stdout.as_mut().unwrap()).read_line(&mut agent.base_url).unwrap();
        agent
    }

    /// With more than the store's log has room for.
    fn calls_its_model(&self) {
        let request = Request::post(format!("{}/chat/completions", self.base_url.trim()));
        let messages = json!([{"role": "user", "content": noise(0, 300_000)}]);
        let body = json!({"model": "gpt-4o", "messages": messages}).to_string();
        let request = request.header("content-type", "application/json");
        assert!(lab::fetch(request, body).contains("An aside"));
    }

    /// Returns all that the run had to say.
    fn finish(self) -> String {
        let output = self.run.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

fn wakeline(lab: &Lab, words: &[&str]) -> Command {
    let mut command = lab.command(tools::wakeline());
    command.args(words);
    command
}

fn record(lab: &Lab, events: &str) {
    let path = lab.sandbox.scratch().join("events");
    fs::write(&path, events).unwrap();
    assert!(wakeline(lab, &["event"]).stdin(File::open(path).unwrap()).status().unwrap().success());
}

fn model_calls(lab: &Lab) -> u64 {
    let report = lab::run(&mut wakeline(lab, &["token", "--period", "all", "--json"]));
    serde_json::from_str::<Value>(&report).unwrap()["total"]["model_calls"].as_u64().unwrap()
}

/// The events of one that ended so many days ago, with a call of about so many bytes.
fn session(days: i64, bytes: usize) -> String {
    let (id, at) =
        (format!("day-{days}"), Timestamp::now() - SignedDuration::from_hours(24 * days));
    let call = json!({
        "type": "model_call", "id": "call", "session_id": id, "time": at, "model": "gpt-4o",
        "messages": [{"role": "user", "content": noise(days, bytes)}], "output": "Done.",
    });
    let end = json!({"type": "session_end", "session_id": id, "time": at, "status": "succeeded"});
    format!("{call}\n{end}\n")
}

/// Words that take a little over `bytes` once they are compressed.
fn noise(seed: i64, bytes: usize) -> String {
    let word = |index: usize| {
        let mut hasher = DefaultHasher::new();
        (seed, index).hash(&mut hasher);
        format!("{:016x} ", hasher.finish())
    };
    String::from_iter((0..bytes / 8).map(word))
}
