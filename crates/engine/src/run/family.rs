//! A process and its descendants. The agent shares Wakeline's process group, so no signal to a
//! group can reach them alone.

use std::collections::HashSet;

use rustix::process::{Pid, Signal, kill_process};

pub(super) struct Family(HashSet<i32>);

struct Process {
    id: i32,
    parent: i32,
}

impl Family {
    pub(super) fn of(root: Pid) -> Self {
        Self(HashSet::from([root.as_raw_pid()]))
    }

    pub(super) fn is_alive(&mut self) -> bool {
        self.update();
        !self.0.is_empty()
    }

    pub(super) fn signal(&mut self, signal: Signal) {
        self.update();
        self.0
            .iter()
            .filter_map(|id| Pid::from_raw(*id))
            .for_each(|it| _ = kill_process(it, signal));
    }

    /// Takes in new children, and forgets the dead, whose ids others may get.
    fn update(&mut self) {
        let Some(living) = living() else { return };
        self.0.retain(|id| living.iter().any(|process| process.id == *id));
        let is_new = |members: &HashSet<_>, it: &Process| {
            members.contains(&it.parent) && !members.contains(&it.id)
        };
        while let Some(child) = living.iter().find(|it| is_new(&self.0, it)) {
            self.0.insert(child.id);
        }
    }
}

impl Process {
    /// From `/proc/ID/stat`, in which the command's name may hold anything.
    fn of_stat(id: &str, stat: &str) -> Option<Self> {
        Self::read(id, stat.rsplit_once(')')?.1)
    }

    /// From a row of `ps -o pid=,state=,ppid=`.
    fn of_row(row: &str) -> Option<Self> {
        let (id, fields) = row.trim().split_once(' ')?;
        Self::read(id, fields)
    }

    /// From its state, its parent's id and perhaps more. A zombie is none.
    fn read(id: &str, fields: &str) -> Option<Self> {
        let mut fields = fields.split_whitespace();
        fields.next().filter(|state| !state.starts_with('Z'))?;
        Some(Self { id: id.parse().ok()?, parent: fields.next()?.parse().ok()? })
    }
}

#[cfg(target_os = "linux")]
fn living() -> Option<Vec<Process>> {
    let read = |entry: std::fs::DirEntry| {
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        Process::of_stat(entry.file_name().to_str()?, &String::from_utf8_lossy(&stat))
    };
    // One that was mounted for another PID namespace has other ids.
    std::fs::read_link("/proc/self").ok().filter(|it| *it == *std::process::id().to_string())?;
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(read).collect())
}

#[cfg(not(target_os = "linux"))]
fn living() -> Option<Vec<Process>> {
    let ps = std::process::Command::new("/bin/ps").args(["-Ao", "pid=,state=,ppid="]).output();
    let table = String::from_utf8(ps.ok().filter(|it| it.status.success())?.stdout).ok()?;
    Some(table.lines().filter_map(Process::of_row).collect())
}

/// The parent that a text names as a file of `/proc` and as a row of `ps`, for fuzzing.
pub fn parents_in(text: &str) -> [Option<i32>; 2] {
    [Process::of_stat("1", text), Process::of_row(text)].map(|process| Some(process?.parent))
}
