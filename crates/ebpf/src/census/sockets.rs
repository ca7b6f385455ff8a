//! Processes' TCP sockets, each in its own network namespace.

use std::collections::HashMap;
use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::FDTarget;

use super::process::{Handle, open};

#[derive(Debug, Default)]
pub(super) struct Sockets {
    /// The far ends of the connections that it opened.
    pub(super) peers: Vec<SocketAddr>,
    pub(super) listening_ports: Vec<u16>,
}

/// Each namespace's sockets by inode, read once.
#[derive(Default)]
pub(super) struct Tables(HashMap<PathBuf, HashMap<u64, TcpNetEntry>>);

impl Tables {
    /// `None` if it has no socket, or is not ours to look into.
    pub(super) fn sockets_of(&mut self, pid: u32) -> Option<Sockets> {
        let handle = open(pid)?;
        let inodes = socket_inodes(&handle).filter(|inodes| !inodes.is_empty())?;
        let namespace = fs::read_link(format!("/proc/{pid}/ns/net")).ok()?;
        let table = self.0.entry(namespace).or_insert_with(|| table(&handle));
        let own = |state| {
            inodes.iter().filter_map(|inode| table.get(inode)).filter(move |it| it.state == state)
        };
        let listening_ports: Vec<_> =
            own(TcpState::Listen).map(|it| it.local_address.port()).collect();
        let opened = own(TcpState::Established)
            .filter(|it| !listening_ports.contains(&it.local_address.port()));
        let peers = opened.map(|it| canonical(it.remote_address)).collect();
        Some(Sockets { peers, listening_ports })
    }
}

fn socket_inodes(handle: &Handle) -> Option<Vec<u64>> {
    let inodes = handle.fd().ok()?.filter_map(|file| match file.ok()?.target {
        FDTarget::Socket(inode) => Some(inode),
        _ => None,
    });
    Some(inodes.collect())
}

fn table(handle: &Handle) -> HashMap<u64, TcpNetEntry> {
    let entries = [handle.tcp(), handle.tcp6()].into_iter().flatten().flatten();
    entries.map(|entry| (entry.inode, entry)).collect()
}

/// An IPv6 socket may reach an IPv4 address.
fn canonical(address: SocketAddr) -> SocketAddr {
    (address.ip().to_canonical(), address.port()).into()
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_connection_that_was_accepted_is_not_one_that_was_opened() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let _opened = TcpStream::connect(server).unwrap();
        let (_accepted, client) = listener.accept().unwrap();
        let sockets = Tables::default().sockets_of(std::process::id()).unwrap();
        assert!(sockets.listening_ports.contains(&server.port()));
        assert!(sockets.peers.contains(&server) && !sockets.peers.contains(&client));
    }
}
