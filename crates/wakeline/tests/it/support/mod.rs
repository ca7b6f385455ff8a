pub(crate) mod chat;
pub(crate) mod endpoint;
pub(crate) mod events;
mod http;
mod process;
pub(crate) mod release;
pub(crate) mod server;
#[cfg(feature = "dashboard")]
pub(crate) mod terminal;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use wakeline_e2e::Sandbox;

pub(crate) use self::http::{Answer, Call, Upstream};
pub(crate) use self::process::{Process, is_running, wait_until};

/// It tells its base URL, and then does each line that it is sent.
pub(crate) const SHELL_AGENT: &str =
    r#"echo "$OPENAI_BASE_URL"; while read -r line; do eval "$line"; done"#;

/// A user with an empty home, and an upstream that answers what it is told to.
pub(crate) struct User {
    pub(crate) sandbox: Sandbox,
    pub(crate) upstream: Upstream,
}

/// A `wakeline proxy` or `wakeline run` that the test makes calls through.
pub(crate) struct Recorder<'a> {
    pub(crate) process: Process,
    pub(crate) url: String,
    upstream: &'a Upstream,
}

impl User {
    pub(crate) fn new() -> Self {
        Self { sandbox: Sandbox::new(), upstream: Upstream::start() }
    }

    pub(crate) fn with_settings(settings: &str) -> Self {
        let user = Self::new();
        user.sets(settings);
        user
    }

    /// In place of the home's settings so far.
    pub(crate) fn sets(&self, settings: &str) {
        fs::create_dir_all(self.sandbox.wakeline_home()).unwrap();
        fs::write(self.sandbox.wakeline_home().join("wakeline.toml"), settings).unwrap();
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(env!("CARGO_BIN_EXE_wakeline"));
        command.args(arguments).env("TZ", "UTC").env("USER", "ann");
        command
    }

    pub(crate) fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Standard output, then standard error, of a command that must succeed.
    pub(crate) fn text(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{arguments:?}: {text}");
        text
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        let output = self.output(&[arguments, &["--json"]].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Those of the last session.
    pub(crate) fn steps(&self) -> Vec<Value> {
        serde_json::from_value(self.json(&["show", "last"])["steps"].take()).unwrap()
    }

    /// Nobody can write to the store until the result is dropped.
    pub(crate) fn lock_store(&self) -> rusqlite::Connection {
        self.json(&["sessions"]);
        let lock =
            rusqlite::Connection::open(self.sandbox.wakeline_home().join("wakeline.db")).unwrap();
        lock.execute_batch("BEGIN IMMEDIATE").unwrap();
        lock
    }

    /// The exit code and message of a command that must fail.
    pub(crate) fn failure(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.output(arguments);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    pub(crate) fn proxy(&self) -> Recorder<'_> {
        self.proxy_with(&["--upstream", &self.upstream.url])
    }

    pub(crate) fn proxy_with(&self, arguments: &[&str]) -> Recorder<'_> {
        self.listener(&["proxy"], arguments)
    }

    pub(crate) fn listener(&self, command: &[&str], arguments: &[&str]) -> Recorder<'_> {
        let arguments = [command, &["--listen", "127.0.0.1:0"], arguments].concat();
        self.listening(self.command(&arguments))
    }

    pub(crate) fn listening(&self, command: Command) -> Recorder<'_> {
        let mut process = Process::start(command);
        let url = process.wait_for_notice("Recording").rsplit(' ').next().unwrap().to_owned();
        Recorder { process, url, upstream: &self.upstream }
    }

    pub(crate) fn run(&self, flags: &[&str]) -> Recorder<'_> {
        self.supervise(&[&["run"], flags, &["--", "sh", "-c", SHELL_AGENT]].concat())
    }

    /// For a command that starts [`SHELL_AGENT`].
    pub(crate) fn supervise(&self, arguments: &[&str]) -> Recorder<'_> {
        let mut command = self.command(arguments);
        command.env("OPENAI_BASE_URL", &self.upstream.url);
        let mut process = Process::start(command);
        Recorder { url: process.read_line(), process, upstream: &self.upstream }
    }

    /// The stored content and observations, unpacked.
    pub(crate) fn records(&self) -> String {
        let store =
            rusqlite::Connection::open(self.sandbox.wakeline_home().join("wakeline.db")).unwrap();
        let sql = "SELECT body FROM content UNION ALL SELECT body FROM observations";
        let mut records = store.prepare(sql).unwrap();
        let records = records.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap();
        let dictionary = include_bytes!("../../../../store/src/dictionary.txt");
        let mut zstd = zstd::bulk::Decompressor::with_dictionary(dictionary).unwrap();
        let unpacked = records.flat_map(|it| zstd.decompress(&it.unwrap(), 64 << 20).unwrap());
        String::from_utf8_lossy(&unpacked.collect::<Vec<_>>()).into()
    }

    /// The records, and every byte of every file.
    pub(crate) fn all_stored(&self) -> String {
        let entries = fs::read_dir(self.sandbox.wakeline_home()).unwrap();
        let files: Vec<_> =
            entries.filter_map(|entry| fs::read(entry.unwrap().path()).ok()).collect();
        self.records() + &String::from_utf8_lossy(&files.concat())
    }
}

impl Recorder<'_> {
    /// Makes the call, and checks that both ends got exactly the other's bytes.
    pub(crate) fn exchange(&self, call: Call, answer: Answer) {
        self.upstream.exchange(&self.url, call, answer);
    }

    /// Makes the call, and returns the body that the upstream got.
    pub(crate) fn forward(&self, call: Call, answer: Answer) -> bytes::Bytes {
        let (arrived, stream) = self.upstream.forward(&self.url, call, answer);
        assert!(stream.end());
        arrived
    }

    /// Returns all that the process had to say.
    pub(crate) fn stop(self) -> String {
        self.process.signal(rustix::process::Signal::TERM);
        self.process.finish().1
    }
}

/// One field of each object of an array.
pub(crate) fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
