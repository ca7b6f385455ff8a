//! HTTP as plain text, for an upstream that is asked more often than its client asks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use crate::support::User;

/// Gives its replies in turn, and the last one for ever.
pub(super) struct Script {
    pub(super) url: String,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Script {
    pub(super) fn start(replies: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let heard = Arc::<Mutex<Vec<String>>>::default();
        let (log, replies) =
            (heard.clone(), Vec::from_iter(replies.iter().map(|it| it.to_string())));
        thread::spawn(move || {
            for (turn, mut stream) in listener.incoming().map(Result::unwrap).enumerate() {
                let body = read_body(&stream);
                log.lock().unwrap().push(body);
                let _ = stream.write_all(replies[turn.min(replies.len() - 1)].as_bytes());
            }
        });
        Self { url, heard }
    }

    /// The bodies so far.
    pub(super) fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

/// Each of `headers` ends in a line break.
pub(super) fn reply(status: u16, headers: &str, body: impl ToString) -> String {
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{}", body.to_string())
}

pub(super) fn send(url: &str, path: &str, headers: &str, body: &str) -> TcpStream {
    let address = url.trim_start_matches("http://").trim_end_matches('/');
    let (mut stream, length) = (TcpStream::connect(address).unwrap(), body.len());
    let head = format!("POST {path} HTTP/1.0\r\nhost: {address}\r\ncontent-length: {length}\r\n");
    write!(stream, "{head}{headers}\r\n{body}").unwrap();
    stream
}

/// The status and the body.
pub(super) fn post(url: &str, path: &str, headers: &str, body: &str) -> (u16, String) {
    let response = std::io::read_to_string(send(url, path, headers, body)).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}

/// The `heal` steps of the last session.
pub(super) fn actions(me: &User) -> Vec<Value> {
    me.steps().into_iter().filter(|step| step["kind"] == "heal").collect()
}

/// Whether each of them helped.
pub(super) fn helped(me: &User) -> Value {
    actions(me).iter().map(|step| step["attributes"]["helped"].clone()).collect()
}

pub(super) fn read_body(stream: &TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let head = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let length = |line: String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let length = head.filter_map(length).last().unwrap_or(0);
    std::io::read_to_string(reader.take(length)).unwrap()
}
