//! Puts probes on one process's TLS functions, and takes them off again.

use std::num::NonZeroU32;
use std::os::fd::AsRawFd;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use aya::Ebpf;
use aya::programs::UProbe;
use aya::programs::uprobe::{UProbeLink, UProbeScope};

use super::program;
use crate::tls::{Binary, Function, Site};

const ON_RETURN: &str = "on_return";
/// In the order of attaching. A write starts the copying, so all else must be on by then.
const ON_ENTRY: [(Function, &str); 5] = [
    (Function::Free, "on_free"),
    (Function::Read, "on_read"),
    (Function::ReadEx, "on_read_ex"),
    (Function::Write, "on_write"),
    (Function::WriteEx, "on_write_ex"),
];
/// Removing a probe takes tens of milliseconds, in which none can be attached. So it waits for a
/// lull of this length, unless too many have piled up.
const LULL: Duration = Duration::from_secs(2);
const MOST_RETIRED: usize = 2048;

pub(crate) struct Uprobes {
    probes: Ebpf,
    sweeper: Sender<Attached>,
}

#[derive(Default)]
pub(crate) struct Attached(Vec<UProbeLink>);

impl Uprobes {
    pub(super) fn load(probes: &mut Ebpf) -> Result<()> {
        let mut names = ON_ENTRY.map(|(_, name)| name).into_iter().chain([ON_RETURN]);
        names.try_for_each(|name| Ok(uprobe(probes, name)?.load()?))
    }

    pub(super) fn new(probes: Ebpf) -> Self {
        let (sweeper, retired) = mpsc::channel();
        thread::spawn(move || sweep(&retired));
        Self { probes, sweeper }
    }

    /// It need not have loaded the file yet, and the probes outlast an exec.
    pub(crate) fn attach(
        &mut self,
        pid: u32,
        binary: &Binary,
        sites: &[Site],
        attached: &mut Attached,
    ) -> Result<()> {
        self.retire(Attached::default());
        let scope = UProbeScope::OneProcess(NonZeroU32::new(pid).context("no such process")?);
        let path = format!("/proc/self/fd/{}", binary.file.as_raw_fd());
        for (function, on_entry) in ON_ENTRY {
            let on_return = (function != Function::Free).then_some(ON_RETURN);
            for site in sites.iter().filter(|site| site.function == function) {
                for name in on_return.into_iter().chain([on_entry]) {
                    let probe = uprobe(&mut self.probes, name)?;
                    let link = probe.attach(site.offset, &path, scope)?;
                    attached.0.push(probe.take_link(link)?);
                }
            }
        }
        Ok(())
    }

    /// Also tells the sweeper that there is no lull.
    pub(crate) fn retire(&self, attached: Attached) {
        let _ = self.sweeper.send(attached);
    }
}

impl Attached {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn uprobe<'a>(probes: &'a mut Ebpf, name: &str) -> Result<&'a mut UProbe> {
    Ok(program(probes, name)?.try_into()?)
}

fn sweep(retired: &Receiver<Attached>) {
    let (mut links, mut patience) = (Vec::new(), LULL);
    loop {
        match retired.recv_timeout(patience) {
            Ok(more) => {
                links.extend(more.0);
                links.truncate(MOST_RETIRED);
                patience = LULL;
            }
            Err(RecvTimeoutError::Timeout) => {
                patience = if links.pop().is_some() { Duration::ZERO } else { LULL };
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
