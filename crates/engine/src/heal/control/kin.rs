//! Whether a process is an agent's own, as far as the system tells. One that sets out to hide, by
//! leaving both its parent and its environment, is not found.

use std::iter::successors;

use crate::courier::parent;

const MARK: &str = "WAKELINE_RUN=/";

/// Whether `pid` is this process or descends from it, or was started under any run.
pub(super) fn is_agents(pid: u32) -> bool {
    let mut line = successors(Some(pid), |pid| parent(*pid));
    is_marked(pid) || line.any(|pid| pid == std::process::id())
}

#[cfg(target_os = "linux")]
fn is_marked(pid: u32) -> bool {
    let environment = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    environment.split(|byte| *byte == 0).any(|variable| variable.starts_with(MARK.as_bytes()))
}

#[cfg(not(target_os = "linux"))]
fn is_marked(pid: u32) -> bool {
    let mut ps = std::process::Command::new("/bin/ps");
    let listed = ps.args(["-Eww", "-o", "command=", "-p", &pid.to_string()]).output();
    listed.is_ok_and(|ps| String::from_utf8_lossy(&ps.stdout).contains(MARK))
}
