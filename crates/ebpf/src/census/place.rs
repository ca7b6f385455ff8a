//! The unit, container and pod that a control group's path tells of.

use serde::{Deserialize, Serialize};

/// As `docker ps` shows an id.
const SHORT_ID: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub cgroup: Option<String>,
    /// The innermost service or scope, other than a container's own.
    pub unit: Option<String>,
    pub container: Option<String>,
    /// Its uid: only Kubernetes knows its name.
    pub pod: Option<String>,
}

impl Place {
    /// From `/proc/PID/cgroup`. Version 1 has a line for each hierarchy, and the fullest counts.
    #[doc(hidden)]
    pub fn parse(lines: &str) -> Self {
        let places = lines.lines().filter_map(|line| line.splitn(3, ':').nth(2)).map(Self::at);
        let fullness = |it: &Self| {
            (it.container.is_some(), it.unit.is_some(), it.cgroup.as_ref().map(String::len))
        };
        places.max_by_key(fullness).unwrap_or_default()
    }

    fn at(path: &str) -> Self {
        let inside_out = || path.rsplit('/');
        let is_unit = |name: &&str| name.ends_with(".service") || name.ends_with(".scope");
        let unit = inside_out().filter(is_unit).find(|name| container_id(name).is_none());
        let container = inside_out().find_map(container_id).or_else(|| lxc_name(path));
        Self {
            cgroup: Some(path.to_owned()),
            unit: unit.map(str::to_owned),
            container: container.map(str::to_owned),
            pod: inside_out().find_map(pod_uid),
        }
    }
}

/// The id is bare, or follows its runtime's name. `conmon` watches a container from outside.
fn container_id(name: &str) -> Option<&str> {
    let id = name.trim_end_matches(".scope").rsplit(['-', ':']).next()?;
    (is_hex(id, 64) && !name.contains("conmon")).then(|| &id[..SHORT_ID])
}

fn lxc_name(path: &str) -> Option<&str> {
    let markers = ["/lxc.payload.", "/lxc.payload/", "/lxc/"];
    let (_, rest) = markers.iter().find_map(|marker| path.rsplit_once(marker))?;
    rest.split('/').next()
}

/// The systemd driver writes it with underscores, and a static pod's has no separators.
fn pod_uid(name: &str) -> Option<String> {
    let uid = name.rsplit_once("pod")?.1.split('.').next()?.replace('_', "-");
    is_hex(&uid.replace('-', ""), 32).then_some(uid)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "4f1c2a9be07d55aa4f1c2a9be07d55aa4f1c2a9be07d55aa4f1c2a9be07d55aa";
    const UID: &str = "7c9e6679-7425-40de-944b-e07fc1f90ae7";

    /// The unit, container and pod that are known.
    fn told_by(lines: &str) -> String {
        let lines = lines.replace("U_ID", &UID.replace('-', "_")).replace("UID", UID);
        let Place { unit, container, pod, .. } = Place::parse(&lines.replace("ID", ID));
        let known: Vec<_> = [unit, container, pod].into_iter().flatten().collect();
        known.join(" ").replace(UID, "UID").replace(ID, "ID")
    }

    #[test]
    fn each_managers_layout_is_read() {
        for (path, expected) in [
            ("/", ""),
            ("/system.slice/system-bot.slice/bot@a:b.service", "bot@a:b.service"),
            ("/user.slice/user-7.slice/user@7.service/app.slice/bot.service", "bot.service"),
            ("/user.slice/user-7.slice/session-2.scope", "session-2.scope"),
            ("/docker/ID", "4f1c2a9be07d"),
            ("/system.slice/docker-ID.scope", "4f1c2a9be07d"),
            ("/machine.slice/libpod-ID.scope/container", "4f1c2a9be07d"),
            ("/machine.slice/libpod-conmon-ID.scope", "libpod-conmon-ID.scope"),
            ("/system.slice/bot.service/libpod-payload-ID", "bot.service 4f1c2a9be07d"),
            ("/lxc.payload.web/system.slice/bot.service", "bot.service web"),
            ("/lxc/web", "web"),
            ("/lxc.monitor.web", ""),
            ("/kubepods/burstable/podUID/ID", "4f1c2a9be07d UID"),
            ("/kubepods.slice/kubepods-podU_ID.slice/crio-ID.scope", "4f1c2a9be07d UID"),
            ("/../../kubepods-podU_ID.slice/cri-containerd-ID.scope", "4f1c2a9be07d UID"),
            ("/kubepods-besteffort-podU_ID.slice:cri-containerd:ID", "4f1c2a9be07d UID"),
        ] {
            assert_eq!(told_by(&format!("0::{path}\n")), expected, "{path}");
        }
    }

    #[test]
    fn of_several_hierarchies_the_fullest_counts() {
        let docker = "4:cpu,cpuacct:/docker/ID\n3:rdma:/\n0::/system.slice/containerd.service\n";
        assert_eq!(told_by(docker), "4f1c2a9be07d");
        let service = "4:memory:/system.slice\n1:name=systemd:/system.slice/a.service\n0::/\n";
        assert_eq!(Place::parse(service).cgroup.unwrap(), "/system.slice/a.service");
        assert_eq!(Place::parse(""), Place::default());
    }
}
