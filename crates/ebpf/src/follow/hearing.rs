//! Puts probes on the TLS of each process that needs them, and knows why they hear nothing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::census::Process;
use crate::kernel::{Attached, Uprobes};
use crate::sighting::Unread;
use crate::tls::{Binary, Examiner, FileId, Library, Tls};

/// How long a request may take to follow its handshake.
const PATIENCE: SignedDuration = SignedDuration::from_secs(10);
/// A process that keeps connecting has its libraries listed again after this long.
const LOOK_INTERVAL: SignedDuration = SignedDuration::from_secs(1);

pub(super) struct Hearing {
    uprobes: Uprobes,
    examiner: Examiner,
    ears: HashMap<u32, Ear>,
}

#[derive(Default)]
struct Ear {
    attached: Attached,
    files: HashSet<FileId>,
    looked_at: Option<Timestamp>,
    /// When the latest probes were on.
    ready_at: Option<Timestamp>,
    unreadable: Option<Library>,
    failure: Option<String>,
    is_heard: bool,
    /// A model's host that it has greeted, and when.
    awaited: Option<(String, Timestamp)>,
}

/// Where to look for TLS.
pub(super) enum Clue<'a> {
    Program,
    /// As the process names it.
    Library(&'a Path),
    Mappings,
    /// Its mappings too, but not for each of many connections.
    Connection,
    /// What it is about to run, and its `PATH`.
    Intention(&'a Path, &'a std::ffi::OsStr),
}

impl Hearing {
    pub(super) fn new(uprobes: Uprobes) -> Self {
        Self { uprobes, examiner: Examiner::default(), ears: HashMap::new() }
    }

    pub(super) fn listen(&mut self, pid: u32, clue: Clue<'_>) {
        let (examiner, folder) = (&mut self.examiner, Path::new("/proc").join(pid.to_string()));
        let binaries = match clue {
            Clue::Program => Vec::from_iter(examiner.at(&folder.join("exe"))),
            Clue::Library(path) => {
                let within = path.strip_prefix("/").unwrap_or(path);
                Vec::from_iter(examiner.at(&folder.join("root").join(within)))
            }
            Clue::Connection if !self.ears.entry(pid).or_default().wants_a_look() => Vec::new(),
            Clue::Mappings | Clue::Connection => examiner.mapped_by(pid),
            Clue::Intention(program, search_path) => examiner.likely_for(program, search_path),
        };
        for binary in binaries {
            self.ears.entry(pid).or_default().take_up(pid, &binary, &mut self.uprobes);
        }
    }

    /// Returns from when to when it may have spoken unheard.
    pub(super) fn heard(&mut self, pid: u32) -> Option<(Timestamp, Timestamp)> {
        let ear = self.ears.get_mut(&pid)?;
        ear.is_heard = true;
        let (_, greeted_at) = ear.awaited.take()?;
        ear.ready_at.filter(|at| *at > greeted_at).map(|ready_at| (greeted_at, ready_at))
    }

    /// It has greeted a model's host, so a request should follow.
    pub(super) fn expect(&mut self, pid: u32, host: String, at: Timestamp) {
        let ear = self.ears.entry(pid).or_default();
        if !ear.is_heard && ear.awaited.is_none() {
            ear.awaited = Some((host, at));
            self.listen(pid, Clue::Mappings);
        }
    }

    /// The probes stay on, but what was known of the last program no longer holds.
    pub(super) fn exec(&mut self, pid: u32) -> Option<Unread> {
        let ear = self.ears.get_mut(&pid)?;
        let unread = ear.give_up(pid);
        (ear.is_heard, ear.looked_at, ear.unreadable) = (false, None, None);
        unread
    }

    pub(super) fn exit(&mut self, pid: u32) -> Option<Unread> {
        let mut ear = self.ears.remove(&pid)?;
        let unread = ear.give_up(pid);
        self.uprobes.retire(ear.attached);
        unread
    }

    pub(super) fn overdue(&mut self, now: Timestamp) -> Vec<Unread> {
        let is_due = |ear: &Ear| ear.awaited.as_ref().is_some_and(|(_, at)| *at + PATIENCE < now);
        let due = self.ears.iter_mut().filter(|(_, ear)| is_due(ear));
        due.filter_map(|(pid, ear)| ear.give_up(*pid)).collect()
    }
}

impl Drop for Hearing {
    fn drop(&mut self) {
        self.ears.drain().for_each(|(_, ear)| self.uprobes.retire(ear.attached));
    }
}

impl Ear {
    fn wants_a_look(&mut self) -> bool {
        let now = Timestamp::now();
        let is_due = !self.is_heard && self.looked_at.is_none_or(|at| at + LOOK_INTERVAL < now);
        if is_due {
            self.looked_at = Some(now);
        }
        is_due
    }

    fn take_up(&mut self, pid: u32, binary: &Binary, uprobes: &mut Uprobes) {
        match &*binary.tls {
            Tls::Named(sites) | Tls::Inferred(sites) if self.files.insert(binary.id) => {
                let attached = uprobes.attach(pid, binary, sites, &mut self.attached);
                let failure = attached.err().filter(|_| Process::read(pid).is_some());
                self.failure = failure.map(|error| format!("{error:#}"));
                self.ready_at = Some(Timestamp::now());
            }
            Tls::Unreadable(library) => drop(self.unreadable.get_or_insert(*library)),
            _ => {}
        }
    }

    fn give_up(&mut self, pid: u32) -> Option<Unread> {
        let (host, at) = self.awaited.take()?;
        let why = match (&self.failure, self.ready_at, &self.unreadable) {
            (Some(failure), ..) => format!("its probes could not be attached: {failure}"),
            (_, Some(ready_at), _) if ready_at > at => "it was quicker than the probes".to_owned(),
            (.., Some(library)) => format!("its TLS is {library}"),
            (_, Some(_), _) => "no HTTP passed the TLS functions that were found".to_owned(),
            _ => "no OpenSSL or BoringSSL was found in it while it ran".to_owned(),
        };
        Some(Unread { at, pid, host, why })
    }
}

/// The host that a TLS client asks for.
pub fn server_name(mut hello: &[u8]) -> Option<String> {
    let mut acceptor = rustls::server::Acceptor::default();
    while acceptor.read_tls(&mut hello).ok()? > 0 {}
    Some(acceptor.accept().ok()??.client_hello().server_name()?.to_owned())
}
