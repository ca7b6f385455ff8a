//! Finds the agents that run now.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::net::SocketAddr;

use serde::Serialize;

use super::hosts::is_port_of_local_server;
use super::sockets::Tables;
use super::{Error, Process, Selection, program_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub process: Process,
    pub name: String,
    pub evidence: Evidence,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// It is one of the agents that Wakeline knows.
    Command,
    /// One of the user's rules matches it.
    Rule,
    /// It is connected to an address of this host's, which others may share.
    ModelHost { host: String, address: SocketAddr },
    /// It is connected to this server's usual port.
    LocalServer { server: &'static str, address: SocketAddr },
    /// The user gave its id.
    Pid,
}

impl Selection {
    /// The agents that run now, by id: the topmost of each tree. It may wait for DNS.
    pub fn find(&self) -> Result<Vec<Found>, Error> {
        let processes = Process::all()?;
        let lineage = Lineage::of(&processes);
        let admitted = || processes.iter().filter(|process| self.admits(process));
        let mut found: Vec<_> = admitted().filter_map(|it| self.recognise(it)).collect();
        let named = ids(&found);
        let unexplained =
            admitted().filter(|it| !it.is_browser() && !lineage.is_within(it.pid, &named));
        found.extend(self.connected_to_models(unexplained));
        let agents = ids(&found);
        found.retain(|it| !lineage.is_within(it.process.parent, &agents));
        found.sort_by_key(|it| it.process.pid);
        Ok(found)
    }

    /// One that has changed its title is still known by its program.
    fn recognise(&self, process: &Process) -> Option<Found> {
        let by_program = || self.by_command(&[process.program.as_ref()?.to_str()?.to_owned()]);
        let (name, evidence) = self.by_command(&process.command).or_else(by_program)?;
        Some(Found { process: process.clone(), name: name.to_owned(), evidence })
    }

    fn connected_to_models<'a>(&self, processes: impl Iterator<Item = &'a Process>) -> Vec<Found> {
        let mut tables = Tables::default();
        let clients: Vec<_> = processes
            .filter_map(|process| Some((process, tables.sockets_of(process.pid)?)))
            .filter(|(_, sockets)| {
                !sockets.listening_ports.iter().any(|it| is_port_of_local_server(*it))
            })
            .collect();
        let peers: Vec<_> = clients.iter().flat_map(|(_, it)| &it.peers).copied().collect();
        let models = self.hosts.identify(&peers);
        let found = clients.into_iter().filter_map(|(process, sockets)| {
            let evidence = sockets.peers.iter().find_map(|peer| models.get(peer))?.clone();
            Some(Found { process: process.clone(), name: program_name(&process.command), evidence })
        });
        found.collect()
    }
}

/// Each process's parent.
struct Lineage(HashMap<u32, u32>);

impl Lineage {
    fn of(processes: &[Process]) -> Self {
        Self(processes.iter().map(|it| (it.pid, it.parent)).collect())
    }

    /// An id that was used again while `/proc` was read could make a loop.
    fn is_within(&self, pid: u32, roots: &HashSet<u32>) -> bool {
        let upwards = iter::successors(Some(pid), |pid| self.0.get(pid).copied());
        upwards.take(self.0.len()).any(|pid| roots.contains(&pid))
    }
}

fn ids(found: &[Found]) -> HashSet<u32> {
    found.iter().map(|it| it.process.pid).collect()
}
