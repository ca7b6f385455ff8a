//! The agents that run now, and what tracing could read of each.

use std::iter;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use wakeline_ebpf::census::{
    Evidence, Found, Place, Process, Selection, is_wakeline, program_name,
};
use wakeline_ebpf::tls::{Binary, Examiner, Tls};
use wakeline_model::redact::Redactor;

use super::users::Account;
use crate::config::Settings;
use crate::home::throwaway_key;
use crate::record::command_line;

#[derive(Debug, Clone, Serialize)]
pub struct Discovered {
    pub pid: u32,
    pub uid: u32,
    pub user: String,
    pub agent: String,
    pub evidence: Evidence,
    /// Quoted as for a shell, and redacted.
    pub command: String,
    pub folder: Option<String>,
    pub started_at: Timestamp,
    #[serde(flatten)]
    pub place: Place,
    pub traffic: Traffic,
    /// The commands that record it, if tracing cannot read its traffic.
    pub instead: &'static [&'static str],
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Traffic {
    /// This file names its TLS functions.
    Named {
        file: String,
    },
    /// This file has code that looks like them. Seeing HTTP there will confirm it.
    Inferred {
        file: String,
    },
    /// It talks to a local server, which has no TLS.
    PlainHttp,
    /// No known TLS library is loaded. Plain HTTP can be read, as can a library that comes later.
    NoTls,
    Unreadable {
        file: String,
        library: String,
    },
    /// The process is not this user's to look into.
    Unknown,
}

/// Those that `selection` finds, or else the process `pid`, agent or not.
pub fn discover(
    selection: &Selection,
    settings: &Settings,
    pid: Option<u32>,
) -> Result<Vec<Discovered>> {
    let processes = Process::all()?;
    let found = match pid {
        Some(pid) => vec![chosen(selection, pid)?],
        None => selection.find()?,
    };
    // The home's own key would have to be made, perhaps by root.
    let redactor = Redactor::new(throwaway_key(), settings.redaction_rules()?);
    let mut examiner = Examiner::default();
    let describe = |found: Found| {
        let traffic = match found.evidence {
            Evidence::LocalServer { .. } => Traffic::PlainHttp,
            _ => Traffic::of(caller(&found, &processes, selection), &mut examiner),
        };
        Discovered::new(found, traffic, &redactor)
    };
    Ok(found.into_iter().map(describe).collect())
}

/// The root of a tree that the user has named, unless it may not be traced.
pub fn chosen(selection: &Selection, pid: u32) -> Result<Found> {
    let process = Process::read(pid).with_context(|| format!("there is no process {pid}"))?;
    ensure!(
        selection.users().contains(process.uid),
        "process {pid} is another user's; add --user {}",
        Account::of_uid(process.uid).name
    );
    ensure!(!is_wakeline(&process.command), "process {pid} is Wakeline itself");
    ensure!(selection.admits(&process), "the includes and excludes leave out process {pid}");
    let command = &process.command;
    let name = selection.agent(command).map_or_else(|| program_name(command), str::to_owned);
    Ok(Found { process, name, evidence: Evidence::Pid })
}

/// The process that makes the calls: an agent's script may only start its native program.
fn caller<'a>(found: &'a Found, processes: &'a [Process], selection: &Selection) -> &'a Process {
    let relaunched = |parent: &&Process| {
        let mut children = processes.iter().filter(|it| it.parent == parent.pid);
        children.find(|child| selection.agent(&child.command) == Some(&found.name))
    };
    let chain = iter::successors(Some(&found.process), relaunched);
    chain.take(processes.len()).last().unwrap_or(&found.process)
}

impl Discovered {
    fn new(
        Found { process, name, evidence }: Found,
        traffic: Traffic,
        redactor: &Redactor,
    ) -> Self {
        let redact = |text: &str| redactor.with(&[]).text(text).into_owned();
        let instead: &[_] = match (&traffic, &evidence) {
            (Traffic::Unreadable { .. }, Evidence::Command) => {
                &["wakeline run", "wakeline import --watch"]
            }
            (Traffic::Unreadable { .. }, _) => &["wakeline run", "wakeline proxy"],
            _ => &[],
        };
        Self {
            pid: process.pid,
            uid: process.uid,
            user: Account::of_uid(process.uid).name,
            agent: redact(&name),
            evidence,
            command: command_line(&process.command, redactor.with(&[])),
            folder: process.folder.map(|folder| redact(&folder.to_string_lossy())),
            started_at: process.started_at,
            place: process.place,
            traffic,
            instead,
        }
    }
}

impl Traffic {
    fn of(process: &Process, examiner: &mut Examiner) -> Self {
        let Some(program) = &process.program else { return Self::Unknown };
        // A program with TLS of its own seldom uses a library's.
        let rank = |it: &&Binary| (it.path != *program, matches!(*it.tls, Tls::Unreadable(_)));
        examiner.mapped_by(process.pid).iter().min_by_key(rank).map_or(Self::NoTls, Self::through)
    }

    fn through(binary: &Binary) -> Self {
        let file = binary.path.to_string_lossy().into_owned();
        match *binary.tls {
            Tls::Named(_) => Self::Named { file },
            Tls::Inferred(_) => Self::Inferred { file },
            Tls::Unreadable(library) => Self::Unreadable { file, library: library.to_string() },
            Tls::Absent => Self::NoTls,
        }
    }
}
