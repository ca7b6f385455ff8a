//! Wakeline's long-lived commands.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};

use super::Recording;
use crate::lab::{self, Lab, tools, wait_until};

/// Where `serve` listens with no flags. It takes OTLP's usual ports too.
pub(crate) const SERVER_URL: &str = "http://127.0.0.1:7396";
const PROXY_URL: &str = "http://127.0.0.1:7397";

pub(crate) struct Service {
    pub(crate) url: &'static str,
    process: Child,
    log: PathBuf,
}

/// Runs `command` to a successful end beside a server.
///
/// The server is still up while the recording is read: what it has acknowledged must be stored.
pub(crate) fn report_to_server(lab: &Lab, command: &mut Command) -> Recording {
    let server = Service::serve(lab);
    print!("{}", lab::run(command));
    let recording = Recording::read(lab);
    server.stop();
    recording
}

impl Service {
    pub(crate) fn serve(lab: &Lab) -> Self {
        Self::start(lab, &["serve"], SERVER_URL, "\nOpen ")
    }

    pub(crate) fn proxy(lab: &Lab, upstream: &str) -> Self {
        Self::start(lab, &["proxy", "--upstream", upstream], PROXY_URL, "Recording ")
    }

    pub(crate) fn start(
        lab: &Lab,
        arguments: &[&str],
        url: &'static str,
        when_ready: &str,
    ) -> Self {
        let log = lab.sandbox.scratch().join(arguments[0]).with_extension("log");
        let mut command = lab.command(tools::wakeline());
        let process = command.args(arguments).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let service = Self { url, process, log };
        wait_until("Wakeline listens", || service.said().contains(when_ready));
        service
    }

    /// It must have had nothing to warn of.
    pub(crate) fn stop(self) {
        let said = self.stop_and_listen();
        assert!(!said.contains("wakeline: "), "{said}");
    }

    /// Returns all that it has said.
    pub(crate) fn stop_and_listen(mut self) -> String {
        let terminate = format!("kill {}", self.process.id());
        lab::run(Command::new("sh").args(["-c", &terminate]));
        assert!(self.process.wait().unwrap().success(), "{}", self.said());
        self.said()
    }

    fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}
