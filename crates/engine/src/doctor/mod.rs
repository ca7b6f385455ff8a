//! Looks at what each source needs. It sends nothing, and changes nothing.

mod proxy;
mod settings;
mod storage;
mod team;

use std::io;
use std::path::Path;

use rustix::fs::Access;
use serde::Serialize;

pub use self::proxy::proxy;
pub use self::settings::settings;
pub use self::storage::storage;
pub use self::team::team;

const WITHOUT_TRACING: &str =
    "`wakeline run -- CMD` and `wakeline import --watch` record agents on any system";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub found: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Ok,
    /// Something that only one source needs is not there.
    Absent,
    /// It works, but perhaps not as the user means it to.
    Warning,
    /// Commands will fail.
    Broken,
}

impl Check {
    pub fn ok(name: &'static str, found: impl Into<String>) -> Self {
        Self { name, status: Status::Ok, found: found.into(), fix: None }
    }

    pub fn absent(name: &'static str, found: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name, status: Status::Absent, found: found.into(), fix: Some(fix.into()) }
    }

    pub fn warning(name: &'static str, found: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warning, ..Self::absent(name, found, fix) }
    }

    fn broken(name: &'static str, found: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Broken, ..Self::absent(name, found, fix) }
    }
}

#[cfg(target_os = "linux")]
pub fn tracing() -> Vec<Check> {
    let requirements = wakeline_ebpf::support::check().into_iter();
    let checks = requirements.map(|it| match it.fix {
        None => Check::ok(it.name, it.found),
        Some(fix) => Check::absent(it.name, it.found, fix),
    });
    checks.collect()
}

#[cfg(not(target_os = "linux"))]
pub fn tracing() -> Vec<Check> {
    vec![Check::absent("kernel", "it needs Linux", format!("{WITHOUT_TRACING}."))]
}

/// Clients' settings start `mcp wrap` by this program's name.
pub fn mcp() -> Check {
    match which::which("wakeline") {
        Ok(path) => Check::ok("command", path.display().to_string()),
        Err(_) => {
            let fix = "Add its folder to PATH, or give its full path in the MCP client's settings.";
            Check::absent("command", "`wakeline` is not on PATH", fix)
        }
    }
}

/// The error of a command that has no other way to work on this system.
pub fn needs_linux(command: &str) -> anyhow::Error {
    anyhow::anyhow!("`wakeline {command}` needs Linux; {WITHOUT_TRACING}")
}

fn check_writable(folder: &Path) -> io::Result<()> {
    if !folder.metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    Ok(rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK)?)
}
