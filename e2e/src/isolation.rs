//! Namespaces with only loopback, made by bubblewrap, which needs no root for them.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// The providers' host names. In an isolated sandbox they resolve to 127.0.0.1.
pub const MODEL_HOSTS: [&str; 5] = [
    "api.anthropic.com",
    "api.openai.com",
    "chatgpt.com",
    "cloudcode-pa.googleapis.com",
    "generativelanguage.googleapis.com",
];

/// Machine-wide agent settings, which an empty home folder does not hide.
const MANAGED_SETTINGS: [&str; 4] =
    ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"];

const HOSTS_HEADER: &str = "# Wakeline's sandbox";

/// Whether this process descends from [`Sandbox::isolated_command`](crate::Sandbox::isolated_command).
///
/// A machine that is merely offline does not count: its loopback has other people's servers on it.
pub fn is_isolated() -> bool {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    read("/etc/hosts").starts_with(HOSTS_HEADER)
        && read("/proc/net/route").lines().skip(1).all(|route| route.starts_with("lo\t"))
}

pub(crate) fn hosts_file() -> String {
    format!("{HOSTS_HEADER}\n127.0.0.1 localhost {}\n", MODEL_HOSTS.join(" "))
}

/// Adds all of bubblewrap's arguments but the command to run.
pub(crate) fn configure(bubblewrap: &mut Command, hosts: &Path, options: &[&str]) {
    bubblewrap
        .args(["--unshare-net", "--unshare-pid", "--unshare-uts", "--die-with-parent"])
        .args(["--hostname", "localhost"])
        .args(["--cap-add", "CAP_NET_BIND_SERVICE"])
        .args(["--dev-bind", "/", "/", "--proc", "/proc"])
        .args(["--ro-bind".as_ref(), hosts, "/etc/hosts".as_ref()]);
    for folder in MANAGED_SETTINGS.iter().filter(|folder| Path::new(folder).is_dir()) {
        bubblewrap.args(["--tmpfs", folder]);
    }
    bubblewrap.args(options).arg("--");
}

/// Tries an empty command, so that a missing prerequisite is not taken for the program's failure.
pub(crate) fn probe(mut bubblewrap: Command) -> io::Result<()> {
    let cause = match bubblewrap.arg("true").output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => format!("bwrap: {error}"),
    };
    Err(io::Error::other(format!(
        "cannot isolate the sandbox ({cause}); it needs Linux, the package `bubblewrap`, \
         and either root or user namespaces"
    )))
}
