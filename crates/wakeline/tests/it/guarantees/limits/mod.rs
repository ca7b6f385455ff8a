//! Input past the limits of size, nesting, values and decompression is refused under a memory cap,
//! and the proxy still forwards it. No test measures time: a bomb would break the cap if it were
//! unpacked.

mod bombs;
mod commands;
mod import;
mod proxy;
mod server;
mod storing;

use std::process::Command;

use crate::support::server::Server;
use crate::support::{Process, Recorder, User};

const MIB: usize = 1 << 20;
const TOO_DEEP: &str = "nested more than 127 levels deep";
const TOO_MANY: &str = "over the limit of 8 million values";

/// With 2 GiB of memory, where the system enforces that. Unlike `-v`, `-d` leaves out the address
/// space that the allocator only reserves.
fn capped(me: &User, arguments: &[&str]) -> Command {
    let script = r#"ulimit -d 2097152 2>/dev/null; exec "$0" "$@""#;
    let mut command = me.sandbox.command("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_wakeline")]).args(arguments);
    command
}

fn capped_server(me: &User, flags: &[&str]) -> Server {
    let arguments = [&["serve", "--listen", "127.0.0.1:0", "--no-otlp-ports"], flags].concat();
    let mut process = Process::start(capped(me, &arguments));
    let link = process.wait_for_notice("?token=");
    let (url, token) = link.trim_start_matches("Open ").split_once("/?token=").unwrap();
    Server { url: url.to_owned(), token: token.to_owned(), process }
}

fn capped_proxy<'a>(me: &'a User, upstream: &str, flags: &[&str]) -> Recorder<'a> {
    let arguments = [&["proxy", "--listen", "127.0.0.1:0", "--upstream", upstream], flags].concat();
    me.listening(capped(me, &arguments))
}

/// Arrays within arrays.
fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

/// An array of just over so many million. Thirty would break the cap if they were parsed.
fn zeros(millions: usize) -> String {
    format!("[{}0]", "0,".repeat(millions * 1_000_000))
}

fn thought(session: &str) -> String {
    serde_json::json!({"type": "thought", "session_id": session, "text": "hm"}).to_string()
}
