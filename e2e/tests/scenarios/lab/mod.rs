//! What every scenario works in: a sandbox, namespaces of its own, and a scripted provider.

mod http;
pub(crate) mod isolate;
mod terminal;
pub(crate) mod tools;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;
use wakeline_e2e::Sandbox;

pub(crate) use self::http::{fetch, send, try_send};
pub(crate) use self::terminal::Terminal;
use crate::provider::{Identity, Provider, Script};

/// Runs the calling test's `body` in namespaces of its own, with `script` being served.
pub(crate) fn scenario(script: Script, body: impl FnOnce(&Lab)) {
    isolate::current_test(|| body(&Lab::open(script)));
}

pub(crate) struct Lab {
    pub(crate) sandbox: Sandbox,
    pub(crate) provider: Provider,
    authority: PathBuf,
}

impl Lab {
    fn open(script: Script) -> Self {
        let sandbox = Sandbox::new();
        let identity = Identity::generate();
        let authority = sandbox.scratch().join("authority.pem");
        fs::write(&authority, identity.authority_pem()).unwrap();
        Self { sandbox, provider: Provider::start(script, &identity), authority }
    }

    /// A sandboxed command that finds Node and trusts the provider.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command
            .env("PATH", tools::search_path())
            .env("NODE_EXTRA_CA_CERTS", &self.authority)
            .env("SSL_CERT_FILE", &self.authority);
        command
    }

    /// A command for `program`, with the environment that `inner` was given.
    pub(crate) fn wrap(&self, program: impl AsRef<OsStr>, inner: &Command) -> Command {
        let variables = inner.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut command = self.command(program);
        command.env_clear().envs(variables);
        command
    }

    /// `inner` as the last arguments of `launcher`, and in its own environment.
    pub(crate) fn behind(&self, launcher: &[&str], inner: &Command) -> Command {
        let mut command = self.wrap(launcher[0], inner);
        command.args(&launcher[1..]).arg(inner.get_program()).args(inner.get_args());
        command
    }

    /// Writes Wakeline's own `wakeline.toml`.
    pub(crate) fn configure(&self, settings: &str) {
        fs::create_dir_all(self.sandbox.wakeline_home()).unwrap();
        fs::write(self.sandbox.wakeline_home().join("wakeline.toml"), settings).unwrap();
    }

    /// Prompts quote the folders' paths, so a second run needs the same folders, emptied.
    pub(crate) fn start_afresh(&self, script: Script) {
        for folder in [self.sandbox.home(), self.sandbox.workspace(), self.sandbox.wakeline_home()]
        {
            if folder.exists() {
                fs::remove_dir_all(&folder).unwrap();
            }
            fs::create_dir(folder).unwrap();
        }
        self.provider.restart(script);
    }

    /// Puts a file into the home folder.
    pub(crate) fn write_home(&self, path: &str, content: &Value) {
        let path = self.sandbox.home().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }
}

impl Drop for Lab {
    /// Leaves the provider's log and, after a failure, Wakeline's store where someone can read them.
    fn drop(&mut self) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scenarios");
        let path = folder.join(isolate::test_name().replace("::", "-")).with_extension("json");
        let log = serde_json::to_string_pretty(&self.provider.log()).unwrap();
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, log)).unwrap();
        let store = path.with_extension("home");
        let _ = fs::remove_dir_all(&store);
        if thread::panicking() {
            let _ =
                Command::new("cp").arg("-r").arg(self.sandbox.wakeline_home()).arg(store).status();
        }
        println!("the provider's log is in {}", path.display());
    }
}

/// Runs `command` to a successful end, and returns its standard output.
pub(crate) fn run(command: &mut Command) -> String {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{program} ended with {}:\n{stdout}", output.status);
    stdout
}

/// Polls for a minute or more, which only a broken scenario uses up.
pub(crate) fn wait_until(what: &str, condition: impl Fn() -> bool) {
    for _ in 0..600 {
        if condition() {
            return;
        }
        thread::sleep(Duration::from_millis(100));
    }
    panic!("gave up waiting until {what}");
}
