//! Puts probes on one process's TLS functions.

use std::num::NonZeroU32;
use std::os::fd::AsRawFd;

use anyhow::{Context, Result};
use aya::programs::UProbe;
use aya::programs::uprobe::UProbeScope;
use aya::{Btf, Ebpf};

use super::sweeper::{Link, Sweeper};
use super::{multi, object, program, refusal};
use crate::tls::Function::{self, Free, Read, ReadEx, Write, WriteEx};
use crate::tls::{Binary, Site};

const ON_RETURN: &str = "on_return";
/// In the order of attaching. A write starts the copying, so all else must be on by then.
const PROBES: [(&str, &[Function]); 6] = [
    (ON_RETURN, &[Read, ReadEx, Write, WriteEx]),
    ("on_free", &[Free]),
    ("on_read", &[Read]),
    ("on_read_ex", &[ReadEx]),
    ("on_write", &[Write]),
    ("on_write_ex", &[WriteEx]),
];

pub(crate) struct Uprobes {
    probes: Ebpf,
    /// Where the kernel has such links, they stand in for the uprobes of `probes`.
    multi: Option<multi::Programs>,
    /// Dropped last, so that its heir inherits no probe but the retired ones.
    sweeper: Sweeper,
}

#[derive(Default)]
pub(crate) struct Attached(Vec<Link>);

impl Uprobes {
    /// Before any map is taken out of `probes`.
    pub(super) fn load(mut probes: Ebpf, kernel: &Btf) -> Result<Self> {
        let mut names = PROBES.into_iter().map(|(name, _)| name);
        let multi = if multi::is_supported() {
            Some(multi::Programs::load(names, object()?, &probes, kernel)?)
        } else {
            names.try_for_each(|name| uprobe(&mut probes, name)?.load().map_err(refusal))?;
            None
        };
        Ok(Self { probes, sweeper: Sweeper::start(multi.is_none()), multi })
    }

    pub(super) fn probes(&mut self) -> &mut Ebpf {
        &mut self.probes
    }

    /// It need not have loaded the file yet, and the probes outlast an exec.
    pub(crate) fn attach(
        &mut self,
        pid: u32,
        binary: &Binary,
        sites: &[Site],
        Attached(links): &mut Attached,
    ) -> Result<()> {
        self.sweeper.take(Vec::new());
        let scope = UProbeScope::OneProcess(NonZeroU32::new(pid).context("no such process")?);
        let path = format!("/proc/self/fd/{}", binary.file.as_raw_fd());
        for (name, functions) in PROBES {
            let own = sites.iter().filter(|site| functions.contains(&site.function));
            let offsets = Vec::from_iter(own.map(|site| site.offset));
            match &self.multi {
                _ if offsets.is_empty() => {}
                Some(multi) => {
                    let link = multi.attach((name, name == ON_RETURN), &path, &offsets, pid)?;
                    links.push(Box::new(link));
                }
                None => {
                    let probe = uprobe(&mut self.probes, name)?;
                    for offset in offsets {
                        let link = probe.attach(offset, &path, scope)?;
                        links.push(Box::new(probe.take_link(link)?));
                    }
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
