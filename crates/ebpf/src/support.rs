//! What tracing needs of the system. Nothing is loaded to find out.

use std::fs;
use std::path::Path;

use procfs::KernelVersion;
use rustix::thread::CapabilitySet;

use crate::census;

const BTF: &str = "/sys/kernel/btf/vmlinux";
const UPROBE_SOURCE: &str = "/sys/bus/event_source/devices/uprobe/type";
const LOCKDOWN: &str = "/sys/kernel/security/lockdown";
const UID_MAP: &str = "/proc/self/uid_map";

/// Since the fix for CVE-2025-38466, which every maintained kernel has, a uprobe takes
/// `CAP_SYS_ADMIN`. That also serves for `CAP_BPF` and `CAP_PERFMON`. The other two open the
/// programs of the traced processes.
const CAPABILITIES: CapabilitySet =
    CapabilitySet::SYS_ADMIN.union(CapabilitySet::SYS_PTRACE).union(CapabilitySet::DAC_READ_SEARCH);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Requirement {
    pub name: &'static str,
    /// What this system has.
    pub found: String,
    /// `None` if it is met.
    pub fix: Option<&'static str>,
}

pub fn check() -> Vec<Requirement> {
    let held = rustix::thread::capabilities(None).map(|sets| sets.effective);
    vec![
        kernel(&rustix::system::uname().release().to_string_lossy()),
        architecture(std::env::consts::ARCH),
        file(
            "BTF",
            BTF,
            "Use a kernel built with CONFIG_DEBUG_INFO_BTF; in a container, mount /sys.",
        ),
        file(
            "uprobes",
            UPROBE_SOURCE,
            "Use a kernel built with CONFIG_UPROBE_EVENTS; in a container, mount /sys.",
        ),
        capabilities(
            held.unwrap_or(CapabilitySet::empty()),
            fs::read_to_string(UID_MAP).ok().as_deref(),
        ),
        lockdown(&fs::read_to_string(LOCKDOWN).unwrap_or_default()),
        processes(),
    ]
}

impl Requirement {
    fn new(name: &'static str, found: impl Into<String>, is_met: bool, fix: &'static str) -> Self {
        Self { name, found: found.into(), fix: (!is_met).then_some(fix) }
    }

    pub fn is_met(&self) -> bool {
        self.fix.is_none()
    }
}

fn kernel(release: &str) -> Requirement {
    let is_recent = KernelVersion::from_str(release).is_ok_and(|it| (it.major, it.minor) >= (5, 8));
    Requirement::new("kernel", format!("Linux {release}"), is_recent, "Use Linux 5.8 or later.")
}

fn architecture(name: &str) -> Requirement {
    let has_probes = matches!(name, "x86_64" | "aarch64");
    Requirement::new("architecture", name, has_probes, "Use an x86-64 or arm64 machine.")
}

fn file(name: &'static str, path: &str, fix: &'static str) -> Requirement {
    let exists = Path::new(path).exists();
    let found = if exists { path.to_owned() } else { format!("there is no {path}") };
    Requirement::new(name, found, exists, fix)
}

fn capabilities(held: CapabilitySet, uid_map: Option<&str>) -> Requirement {
    const NAME: &str = "capabilities";
    let is_identity = |map: &str| map.split_whitespace().eq(["0", "0", "4294967295"]);
    if !uid_map.is_none_or(is_identity) {
        let found = "this is a user namespace, where they do not count";
        return Requirement::new(NAME, found, false, "Trace from the host, with sudo.");
    }
    let missing = CAPABILITIES.difference(held);
    let found = if missing.is_empty() {
        format!("has {}", names(CAPABILITIES))
    } else {
        format!("lacks {}", names(missing))
    };
    let fix = "Run it with sudo; in a container, add them with --cap-add.";
    Requirement::new(NAME, found, missing.is_empty(), fix)
}

fn names(set: CapabilitySet) -> String {
    set.iter_names().map(|(name, _)| format!("CAP_{name}")).collect::<Vec<_>>().join(", ")
}

/// The file lists the modes, with the present one in brackets.
fn lockdown(modes: &str) -> Requirement {
    let mode = modes.split(['[', ']']).nth(1).unwrap_or("none is reported");
    let fix = "Boot with lockdown=integrity, which lets probes read the kernel's memory.";
    Requirement::new("lockdown", mode, mode != "confidentiality", fix)
}

fn processes() -> Requirement {
    let is_ours = census::is_proc_ours();
    let found = if is_ours { "this PID namespace's" } else { "not this PID namespace's" };
    Requirement::new("/proc", found, is_ours, "Mount a new /proc, as `unshare --mount-proc` does.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_compared_by_its_numbers() {
        for (release, is_met) in [
            ("5.4.0-150-generic", false),
            ("5.8.0", true),
            ("5.15.167.4-microsoft-standard-WSL2", true),
            ("6.1.0+", true),
        ] {
            assert_eq!(kernel(release).is_met(), is_met, "{release}");
        }
    }

    #[test]
    fn missing_capabilities_are_named_and_a_user_namespaces_do_not_count() {
        let host = Some("         0          0 4294967295\n");
        assert!(capabilities(CapabilitySet::all(), host).is_met());
        assert!(!capabilities(CapabilitySet::all(), Some("0 1000 1\n")).is_met());
        let short = capabilities(CapabilitySet::all() - CapabilitySet::SYS_PTRACE, host);
        assert_eq!((short.is_met(), short.found.as_str()), (false, "lacks CAP_SYS_PTRACE"));
    }

    #[test]
    fn only_the_strictest_lockdown_is_in_the_way() {
        assert!(lockdown("").is_met() && lockdown("none [integrity] confidentiality\n").is_met());
        assert!(!lockdown("none integrity [confidentiality]\n").is_met());
    }
}
