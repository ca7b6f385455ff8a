//! Puts probes on one process's TLS functions, and takes them off again.

use std::num::NonZeroU32;
use std::os::fd::AsRawFd;

use anyhow::{Context, Result};
use aya::Ebpf;
use aya::programs::UProbe;
use aya::programs::uprobe::{UProbeLink, UProbeScope};

use super::program;
use super::sweeper::Sweeper;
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

pub(crate) struct Uprobes {
    probes: Ebpf,
    /// Dropped last, so that its heir inherits no probe but the retired ones.
    sweeper: Sweeper,
}

#[derive(Default)]
pub(crate) struct Attached(Vec<UProbeLink>);

impl Uprobes {
    pub(super) fn load(probes: &mut Ebpf) -> Result<()> {
        let mut names = ON_ENTRY.map(|(_, name)| name).into_iter().chain([ON_RETURN]);
        names.try_for_each(|name| Ok(uprobe(probes, name)?.load()?))
    }

    pub(super) fn new(probes: Ebpf) -> Self {
        Self { probes, sweeper: Sweeper::start() }
    }

    /// It need not have loaded the file yet, and the probes outlast an exec.
    pub(crate) fn attach(
        &mut self,
        pid: u32,
        binary: &Binary,
        sites: &[Site],
        attached: &mut Attached,
    ) -> Result<()> {
        self.sweeper.take(Vec::new());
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

    pub(crate) fn retire(&self, Attached(links): Attached) {
        if !links.is_empty() {
            self.sweeper.take(links);
        }
    }
}

fn uprobe<'a>(probes: &'a mut Ebpf, name: &str) -> Result<&'a mut UProbe> {
    Ok(program(probes, name)?.try_into()?)
}
