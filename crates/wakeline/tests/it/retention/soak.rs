//! Two processes write ten times the size limit into one store, as fast as they can take it.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::{MEBIBYTE, end, finished_call, noise};
use crate::import::jsonl;
use crate::support::chat::{answer, assistant, call, user};
use crate::support::server::Server;
use crate::support::{Process, Recorder, User};

const LIMIT: u64 = 32 * MEBIBYTE;
/// Of content, once it is compressed.
const MESSAGE_BYTES: usize = 64 << 10;
const TURNS: usize = 4;
/// Each is a conversation through the proxy, and as many calls as it has turns to the server.
const ROUNDS: usize = 10 * LIMIT as usize / (2 * TURNS * MESSAGE_BYTES);

#[test]
#[ignore = "takes minutes; `cargo xtask test --only soak` runs it"]
fn the_store_stays_within_its_limit_with_flat_memory() {
    let me = User::with_settings(&format!("retention.max_size_mb = {}", LIMIT / MEBIBYTE));
    me.has_session("pinned", 1, MESSAGE_BYTES);
    me.text(&["pin", "pinned"]);
    let (server, proxy) = (me.serve(&[]), me.proxy());
    let is_over = AtomicBool::new(false);
    let mut memory = Vec::new();
    let largest = thread::scope(|scope| {
        let largest = scope.spawn(|| largest_size(&me, &is_over));
        let _also_on_a_panic = Raise(&is_over);
        for round in 0..ROUNDS {
            write(&server, &proxy, round);
            memory.push([&server.process, &proxy.process].map(resident_bytes));
        }
        is_over.store(true, Ordering::Relaxed);
        largest.join().unwrap()
    });
    let said = proxy.stop() + &server.stop();

    let peaks = |part: &[[u64; 2]]| [0, 1].map(|of| part.iter().map(|it| it[of]).max().unwrap());
    let (early, late) = (peaks(&memory[..ROUNDS / 2]), peaks(&memory[ROUNDS / 2..]));
    println!("largest: {}% of the limit", 100 * largest / LIMIT);
    println!("peak memory of serve and proxy: {early:?} in the first half, {late:?} in the second");
    assert!(largest <= LIMIT * 11 / 10, "{said}");
    assert!(early.into_iter().zip(late).all(|(early, late)| late <= early * 12 / 10));

    assert!(!said.contains("only metadata") && !said.contains("cannot"), "{said}");
    assert_eq!(me.counts()[0], json!(1 + 2 * TURNS * ROUNDS));
    assert!(me.still_has("pinned"));
    every_unpruned_conversation_is_whole(&me);
}

/// Sets the flag as it is dropped.
struct Raise<'a>(&'a AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn write(server: &Server, proxy: &Recorder<'_>, round: usize) {
    let session = format!("wire-{round}");
    // They come round again just as they are about to be swept.
    let mut history = vec![user(&noise(&format!("rules {}", round % 45), 1_000))];
    let mut events = Vec::new();
    for turn in 0..TURNS {
        history.push(user(&noise(&format!("{session} {turn}"), MESSAGE_BYTES)));
        proxy.exchange(call(&history).in_session(&session), answer(assistant("Yes.")));
        history.push(assistant("Yes."));
        let name = format!("events-{round}-{turn}");
        events.extend(finished_call(&name, Timestamp::now(), &noise(&name, MESSAGE_BYTES)));
    }
    events.push(end(&session, Timestamp::now()));
    assert_eq!(server.post("/api/v1/events", &[], jsonl(&events)).status, 200);
}

fn every_unpruned_conversation_is_whole(me: &User) {
    let sessions = me.json(&["sessions", "--limit", "0"]);
    let unpruned = sessions.as_array().unwrap().iter().filter(|it| it["pruned_until"].is_null());
    let ids = unpruned.filter_map(|it| it["id"].as_str()).filter(|id| id.starts_with("wire"));
    let ids = Vec::from_iter(ids);
    assert!(ids.len() > 10, "{ids:?}");
    for id in ids {
        let shown = me.json(&["show", id, "--step", &TURNS.to_string()]);
        assert!(shown["steps"][0]["raw_request"].is_object(), "{id}");
    }
}

fn largest_size(me: &User, is_over: &AtomicBool) -> u64 {
    let mut largest = 0;
    while !is_over.load(Ordering::Relaxed) {
        largest = largest.max(me.bytes_on_disk());
        thread::sleep(Duration::from_millis(5));
    }
    largest
}

fn resident_bytes(process: &Process) -> u64 {
    let pid = process.pid().as_raw_nonzero().to_string();
    let kibibytes = Command::new("ps").args(["-o", "rss=", "-p", &pid]).output().unwrap().stdout;
    1024 * String::from_utf8_lossy(&kibibytes).trim().parse::<u64>().unwrap()
}
