//! Finds `SSL_write`, `SSL_read` and `SSL_free` in a program that has BoringSSL inside and no
//! symbols, as those built with Bun do.
//!
//! Addresses and registers change with each release, but errors do not: BoringSSL reports each
//! with the name of its source file and a public reason code. So we look at the functions that
//! name `ssl_lib.cc`, and tell them apart by their reasons.
//!
//! A probe anywhere but on a function's first instruction can crash the program. A site must
//! therefore both set up a stack frame and be the target of a call, or there are no sites at all.

mod arm64;
mod x86;

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem::Finder;
use object::elf::{EM_AARCH64, EM_X86_64};

use super::elf::{Elf, Section, Window};
use super::{Function, Site};

pub(super) const SOURCE_FILE: &str = "ssl_lib.cc\0";
const LONGEST_PATH: u64 = 512;
/// Bun has about 40.
const MOST_MENTIONS: usize = 512;
/// `SSL_new` has about 20.
const MOST_CALLEES: usize = 256;
/// How far a function may extend either way from where it names the file.
const REACH: u64 = 8 << 10;
/// `SSL_write` and `SSL_read` take half of this. A longer function is a caller with one inlined.
const LONGEST_SITE: usize = 1024;

const SHOULD_NOT_HAVE_BEEN_CALLED: u16 = 66;
const BAD_LENGTH: u16 = 111;
const NULL_SSL_CTX: u16 = 185;
const HANDSHAKE_FAILURE: u16 = 215;
const UNINITIALIZED: u16 = 226;

/// The few instructions that we need to recognize. Nothing is disassembled, so any single match may
/// be chance.
trait Machine {
    /// Where the code passes `address` as the file of an error.
    fn mentions(&self, code: &Window, address: u64) -> Vec<u64>;
    /// Whether the code passes `reason` as the reason of an error.
    fn reports(&self, code: &[u8], reason: u16) -> bool;
    /// Where the code sets up a stack frame, in order.
    fn prologues(&self, code: &Window) -> Vec<u64>;
    /// The targets of the code's direct calls.
    fn callees(&self, code: &Window) -> Vec<u64>;
    /// Whether the code has `if (method != nullptr) method->ssl_free(this)`.
    fn frees_protocol(&self, code: &[u8]) -> bool;
}

pub(super) fn sites(elf: &Elf) -> Option<Vec<Site>> {
    let machine: &dyn Machine = match elf.machine() {
        EM_X86_64 => &x86::X86,
        EM_AARCH64 => &arm64::Arm64,
        _ => return None,
    };
    let program = Program { elf, machine };
    let functions = program.functions_that_mention(source_path(elf)?);
    let write = program.ssl_write(&functions)?.address;
    let read = program.ssl_read(&functions)?.address;
    let site = |function, address| Some(Site { function, offset: elf.code_offset(address)? });
    let mut sites = vec![site(Function::Write, write)?, site(Function::Read, read)?];
    sites.extend(program.destructor(&functions).and_then(|free| site(Function::Free, free)));
    program.calls_all(vec![write, read]).then_some(sites)
}

/// The address of the string that ends in [`SOURCE_FILE`].
fn source_path(elf: &Elf) -> Option<u64> {
    let name = Finder::new(SOURCE_FILE);
    elf.constants().find_map(|section| {
        let address = elf.windows(section).find_map(|window| window.find(&name).next())?;
        let before = elf.part(section, address.saturating_sub(LONGEST_PATH)..address)?;
        let folders = before.bytes.iter().rev().take_while(|byte| byte.is_ascii_graphic());
        Some(address - folders.count() as u64)
    })
}

struct Program<'a> {
    elf: &'a Elf<'a>,
    machine: &'a dyn Machine,
}

impl Program<'_> {
    fn functions_that_mention(&self, address: u64) -> Vec<Window> {
        let mentions = self.elf.code().flat_map(|section| {
            let windows = self.elf.windows(section);
            let mentions = windows.flat_map(|code| self.machine.mentions(&code, address));
            mentions.map(move |mention| (section, mention))
        });
        let functions: BTreeMap<_, _> = mentions
            .take(MOST_MENTIONS)
            .filter_map(|(section, mention)| self.function_around(section, mention))
            .map(|function| (function.address, function))
            .collect();
        functions.into_values().collect()
    }

    /// The code from the last prologue before `address` up to the next.
    fn function_around(&self, section: &Section, address: u64) -> Option<Window> {
        let limit = address.saturating_add(REACH);
        let around = self.elf.part(section, address.saturating_sub(REACH)..limit)?;
        let prologues = self.machine.prologues(&around);
        let (before, after) = prologues.split_at(prologues.partition_point(|&at| at <= address));
        self.elf.part(section, *before.last()?..after.first().copied().unwrap_or(limit))
    }

    fn ssl_write<'f>(&self, functions: &'f [Window]) -> Option<&'f Window> {
        let reasons = [SHOULD_NOT_HAVE_BEEN_CALLED, UNINITIALIZED, HANDSHAKE_FAILURE, BAD_LENGTH];
        let writers = functions.iter().filter(|function| {
            function.bytes.len() <= LONGEST_SITE && self.reports(function, &reasons)
        });
        // Any other has `SSL_write` inlined.
        writers.min_by_key(|function| function.bytes.len())
    }

    /// `SSL_read` has one common reason of its own, and leaves the rest to `ssl_read_impl`.
    fn ssl_read<'f>(&self, functions: &'f [Window]) -> Option<&'f Window> {
        let is_read_impl = |address: &u64| {
            functions.iter().any(|function| {
                function.address == *address
                    && self.reports(function, &[UNINITIALIZED, HANDSHAKE_FAILURE])
                    && !self.reports(function, &[BAD_LENGTH])
            })
        };
        let readers = functions.iter().filter(|function| {
            function.bytes.len() <= LONGEST_SITE
                && self.reports(function, &[SHOULD_NOT_HAVE_BEEN_CALLED])
                && !self.reports(function, &[UNINITIALIZED])
                && self.machine.callees(function).iter().any(is_read_impl)
        });
        // `SSL_peek` looks the same, but for the code that consumes what was read.
        readers.max_by_key(|function| function.bytes.len())
    }

    /// `SSL_free` reports no errors and is inlined, but all it does is destroy the object, as
    /// `SSL_new` does when it fails.
    fn destructor(&self, functions: &[Window]) -> Option<u64> {
        let ssl_new = functions.iter().find(|function| self.reports(function, &[NULL_SSL_CTX]))?;
        let callees = BTreeSet::from_iter(self.machine.callees(ssl_new));
        let mut destructors = callees.into_iter().take(MOST_CALLEES).filter(|&callee| {
            let function = self.elf.code().find_map(|code| self.function_around(code, callee));
            function.is_some_and(|function| {
                function.address == callee && self.machine.frees_protocol(&function.bytes)
            })
        });
        destructors.next().filter(|_| destructors.next().is_none())
    }

    fn reports(&self, function: &Window, reasons: &[u16]) -> bool {
        reasons.iter().all(|&reason| self.machine.reports(&function.bytes, reason))
    }

    fn calls_all(&self, mut uncalled: Vec<u64>) -> bool {
        self.elf.code().flat_map(|section| self.elf.windows(section)).any(|code| {
            let callees = self.machine.callees(&code);
            uncalled.retain(|address| !callees.contains(address));
            uncalled.is_empty()
        })
    }
}
