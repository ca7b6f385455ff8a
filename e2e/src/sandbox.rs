//! Temporary folders, and an environment that names nothing else.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

use crate::isolation;

/// The API key that every provider's variable holds.
pub const DUMMY_KEY: &str = "dummy-key-for-tests";

const KEY_VARIABLES: [&str; 4] =
    ["ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"];

/// Only the system's folders. Programs under test are named by their full path.
const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin";

/// A home, a Wakeline home and a working folder, all empty, and removed on drop.
#[derive(Debug)]
pub struct Sandbox {
    root: PathBuf,
    _cleanup: TempDir,
}

impl Sandbox {
    /// Makes the folders.
    ///
    /// # Panics
    ///
    /// If they cannot be made. Outside tests, use [`Sandbox::try_new`].
    #[expect(clippy::new_without_default, reason = "a default value should not touch the disk")]
    pub fn new() -> Self {
        Self::try_new().expect("the temporary folder should be writable")
    }

    /// Makes the folders, or says why it cannot.
    pub fn try_new() -> io::Result<Self> {
        let folder = TempDir::with_prefix("sandbox-")?;
        // Programs report their working folder with its links resolved, and tests compare the two.
        let sandbox = Self { root: folder.path().canonicalize()?, _cleanup: folder };
        for path in [sandbox.home(), sandbox.workspace(), sandbox.scratch()] {
            fs::create_dir(path)?;
        }
        Ok(sandbox)
    }

    /// `$HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// `$WAKELINE_HOME`. Wakeline creates it, as it does for a new user.
    pub fn wakeline_home(&self) -> PathBuf {
        self.root.join("wakeline")
    }

    /// The folder in which commands start.
    pub fn workspace(&self) -> PathBuf {
        self.root.join("workspace")
    }

    /// `$TMPDIR`, and the place for a test's own files.
    pub fn scratch(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Prepares `program` to run in the workspace, with only the sandbox's variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.workspace())
            .env_clear()
            .env("PATH", SYSTEM_PATH)
            .env("LANG", "C.UTF-8")
            .env("HOME", self.home())
            .env("TMPDIR", self.scratch())
            .env("WAKELINE_HOME", self.wakeline_home())
            .envs(KEY_VARIABLES.map(|name| (name, DUMMY_KEY)));
        command
    }

    /// Like [`Sandbox::command`], in new network, process and mount namespaces.
    ///
    /// The only interface is loopback, [`MODEL_HOSTS`](crate::MODEL_HOSTS) resolve to it, and any
    /// port can be bound. Whatever `program` leaves running ends with it, or with the calling
    /// thread. Fails, with the remedy, where such namespaces cannot be made.
    pub fn isolated_command(&self, program: impl AsRef<OsStr>) -> io::Result<Command> {
        self.isolated_command_with(&[], program)
    }

    /// Like [`Sandbox::isolated_command`], with more of bubblewrap's `options`.
    pub fn isolated_command_with(
        &self,
        options: &[&str],
        program: impl AsRef<OsStr>,
    ) -> io::Result<Command> {
        let hosts = self.root.join("hosts");
        fs::write(&hosts, isolation::hosts_file())?;
        isolation::probe(self.bubblewrap(&hosts, options))?;

        let mut command = self.bubblewrap(&hosts, options);
        command.arg(program);
        Ok(command)
    }

    fn bubblewrap(&self, hosts: &Path, options: &[&str]) -> Command {
        let mut command = self.command("bwrap");
        isolation::configure(&mut command, hosts, options);
        command
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn stdout(command: &mut Command) -> String {
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }

    #[test]
    fn a_command_inherits_no_variable() {
        assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
        let sandbox = Sandbox::new();

        let variables = stdout(&mut sandbox.command("env"));

        assert!(!variables.contains("CARGO_MANIFEST_DIR"));
        assert!(variables.lines().any(|line| line == format!("HOME={}", sandbox.home().display())));
    }

    #[test]
    fn a_command_starts_in_a_workspace_that_goes_with_the_sandbox() {
        let sandbox = Sandbox::new();
        let workspace = sandbox.workspace();
        assert_eq!(Path::new(stdout(&mut sandbox.command("pwd")).trim()), workspace);

        drop(sandbox);

        assert!(!workspace.exists());
    }
}
