//! Which processes on this machine are at the other end of a connection.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Ports {
    pub(crate) client: u16,
    pub(crate) server: u16,
}

#[cfg(target_os = "linux")]
impl Ports {
    /// None for another machine's or another user's. It blocks.
    pub(crate) fn clients(self) -> Vec<u32> {
        use std::fs::{read_dir, read_to_string};

        let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(read_to_string);
        let rows = tables.iter().flatten().flat_map(|table| table.lines());
        let sockets = Vec::from_iter(rows.filter_map(|row| self.socket_in(row)));
        let has_one = |pid: &u32| {
            let open = read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
            open.filter_map(|file| file.path().read_link().ok()).any(|it| sockets.contains(&it))
        };
        let entries = read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).filter(has_one).collect()
    }

    fn socket_in(self, row: &str) -> Option<std::path::PathBuf> {
        let columns = Vec::from_iter(row.split_whitespace());
        let port = |at: usize| u16::from_str_radix(columns.get(at)?.split_once(':')?.1, 16).ok();
        let inode = columns.get(9)?;
        (port(1)? == self.client && port(2)? == self.server)
            .then(|| format!("socket:[{inode}]").into())
    }
}

/// The socket in a row of the kernel's table, if it joins these ports, for fuzzing.
#[cfg(target_os = "linux")]
pub fn socket_between(client: u16, server: u16, row: &str) -> Option<std::path::PathBuf> {
    Ports { client, server }.socket_in(row)
}

#[cfg(not(target_os = "linux"))]
impl Ports {
    /// None for another machine's or another user's. It blocks.
    pub(crate) fn clients(self) -> Vec<u32> {
        let mut lsof = std::process::Command::new("/usr/sbin/lsof");
        let listed = lsof.args(["-nP", "-Fpn", &format!("-iTCP:{}", self.client)]).output();
        let listed = listed.map(|lsof| lsof.stdout).unwrap_or_default();
        let (from, to) = (format!(":{}->", self.client), format!(":{}", self.server));
        let client = |process: &str| {
            let (pid, files) = process.trim_start_matches('p').split_once('\n')?;
            let has_one = files.lines().any(|it| it.contains(&from) && it.ends_with(&to));
            pid.parse().ok().filter(|_| has_one)
        };
        String::from_utf8_lossy(&listed).split("\np").filter_map(client).collect()
    }
}
