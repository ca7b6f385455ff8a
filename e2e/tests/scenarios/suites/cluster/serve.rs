//! A `serve` on a machine of its own: all that it shares with others is the store's address.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};

use hyper::Request;
use serde_json::Value;
use wakeline_e2e::Sandbox;

use crate::lab::{self, tools, try_send, wait_until};

pub(super) struct Machine {
    sandbox: Sandbox,
    store: String,
}

pub(super) struct Serve {
    machine: Machine,
    port: u16,
    flags: &'static [&'static str],
    process: Option<Child>,
}

impl Machine {
    pub(super) fn on(store: &str) -> Self {
        Self { sandbox: Sandbox::new(), store: store.to_owned() }
    }

    pub(super) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&lab::run(self.wakeline().args(arguments).arg("--json"))).unwrap()
    }

    pub(super) fn serve(self, port: u16, flags: &'static [&'static str]) -> Serve {
        let mut serve = Serve { machine: self, port, flags, process: None };
        serve.revive();
        serve
    }

    fn wakeline(&self) -> Command {
        let mut command = self.sandbox.command(tools::wakeline());
        command.env("WAKELINE_STORE", &self.store);
        command
    }
}

impl Serve {
    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// With SIGKILL.
    pub(super) fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).unwrap();
        }
    }

    pub(super) fn revive(&mut self) {
        let log = File::options().create(true).append(true).open(self.log_path()).unwrap();
        let mut command = self.machine.wakeline();
        command.args(["serve", "--no-otlp-ports", "--listen", &format!("127.0.0.1:{}", self.port)]);
        self.process = Some(command.args(self.flags).stderr(log).spawn().unwrap());
        let health = || try_send(Request::get(format!("{}/healthz", self.url())), String::new());
        wait_until("`serve` listens", || health().is_ok());
    }

    fn log_path(&self) -> PathBuf {
        self.machine.sandbox.scratch().join("serve.log")
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        self.kill();
        println!(
            "`serve` on {} said:\n{}",
            self.port,
            fs::read_to_string(self.log_path()).unwrap()
        );
    }
}
