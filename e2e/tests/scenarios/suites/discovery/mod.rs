//! `discover` lists the agents of its own PID namespace, and `doctor` says what is amiss there.

mod agents;
mod doctor;
mod selection;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::lab::Lab;
use crate::recording::query;

/// Connects to its first argument, if that is an address, and waits.
const BOT: &str = "
import socket, ssl, sys
host, _, port = (sys.argv + [''])[1].rpartition(':')
connection = port.isdigit() and socket.create_connection((host, port))
print('ready', flush=True)
sys.stdin.read()";

/// A process that lasts as long as this does.
struct Running(Child);

impl Running {
    /// Returns once it has printed a line.
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
        assert!(line.is_some(), "{command:?} ended at once");
        Self(child)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A Python script of this name.
fn bot(lab: &Lab, name: &str, arguments: &[&str]) -> Running {
    fs::write(lab.sandbox.workspace().join(name), BOT).unwrap();
    Running::start(lab.command("python3").args(["-u", name]).args(arguments))
}

fn discover(lab: &Lab, flags: &[&str]) -> Vec<Value> {
    query(lab, &[&["discover"], flags].concat())
}

fn names(lab: &Lab, flags: &[&str]) -> Vec<Value> {
    discover(lab, flags).iter().map(|found| found["agent"].clone()).collect()
}
