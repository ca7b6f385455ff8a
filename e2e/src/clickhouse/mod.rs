//! ClickHouse for tests, in two forms: the current [`Engine`] alone, and a [`Cluster`] of Debian's
//! much older server, which can replicate and be killed.

mod cluster;
mod engine;

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process};

pub use self::cluster::{Cluster, Node};
pub use self::engine::Engine;

/// Holds the [`Engine::address`] of the one that tests share.
pub const SHARED_ENGINE: &str = "WAKELINE_TEST_CLICKHOUSE";

/// The address of a new database on the shared engine. Without one, says that `test` is skipped.
pub fn fresh_store(test: &str) -> Option<String> {
    static STORES: AtomicU32 = AtomicU32::new(0);
    let Ok(engine) = env::var(SHARED_ENGINE) else {
        println!("skipped: no ClickHouse in {SHARED_ENGINE} ({test})");
        return None;
    };
    let second = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let number = STORES.fetch_add(1, Ordering::Relaxed);
    Some(format!("{engine}/test_{second}_{}_{number}", process::id()))
}

/// Asks the database of a [`fresh_store`]. The answer is tab-separated text.
pub fn query_store(address: &str, sql: &str) -> io::Result<String> {
    let (port, database) = place_of(address)?;
    post(port, &format!("/?database={database}"), sql)
}

/// How many statements the database of a [`fresh_store`] has been sent.
pub fn queries_to(address: &str) -> io::Result<u64> {
    let (port, database) = place_of(address)?;
    post(port, &format!("/queries?database={database}"), "")?.parse().map_err(io::Error::other)
}

fn place_of(address: &str) -> io::Result<(u16, &str)> {
    let place = address.rsplit_once(':').and_then(|(_, place)| place.split_once('/'));
    let (port, database) = place.ok_or_else(|| io::Error::other("it names no port"))?;
    Ok((port.parse().map_err(io::Error::other)?, database))
}

fn query(port: u16, sql: &str) -> io::Result<String> {
    post(port, "/?database=default", sql)
}

fn post(port: u16, path: &str, sql: &str) -> io::Result<String> {
    let request = format!("POST {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{sql}", sql.len());
    let answer = exchange(port, &request)?;
    match answer.split_once("\r\n\r\n") {
        Some((head, body)) if head.split(' ').nth(1) == Some("200") => Ok(body.trim().to_owned()),
        _ => Err(io::Error::other(format!("`{sql}` was answered with: {answer}"))),
    }
}

/// With a server on loopback that hangs up after its answer.
fn exchange(port: u16, request: &str) -> io::Result<String> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    server.write_all(request.as_bytes())?;
    let mut answer = String::new();
    server.read_to_string(&mut answer).map(|_| answer)
}
