//! Finds the functions by their names.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use object::elf::{self, Sym64};
use object::{LittleEndian as Le, pod};

use super::elf::{Elf, Section};
use super::{Function, Site};

const PREFIX: &[u8] = b"SSL_";
const NAMES: [(&[u8], Function); 5] = [
    (b"SSL_write\0", Function::Write),
    (b"SSL_write_ex\0", Function::WriteEx),
    (b"SSL_read\0", Function::Read),
    (b"SSL_read_ex\0", Function::ReadEx),
    (b"SSL_free\0", Function::Free),
];
/// A linker makes a name the tail of any longer one that it can, so a name can occur many times.
const MOST_NAMES: usize = 256;
/// A program may hold two copies of the library, but each site costs a probe.
const MOST_SITES: usize = 4 * NAMES.len();

/// The sites in the order of the file, if it defines both a way to write and a way to read.
pub(super) fn sites(elf: &Elf) -> Option<Vec<Site>> {
    let tables = elf.sections().iter();
    let tables = tables
        .filter(|section| matches!(section.sh_type.get(Le), elf::SHT_DYNSYM | elf::SHT_SYMTAB));
    let mut sites: Vec<_> = tables.flat_map(|table| defined_in(elf, table)).collect();
    sites.sort_by_key(|site| site.offset);
    sites.dedup_by_key(|site| site.offset);
    sites.truncate(MOST_SITES);

    let has = |wanted: [Function; 2]| sites.iter().any(|site| wanted.contains(&site.function));
    (has([Function::Write, Function::WriteEx]) && has([Function::Read, Function::ReadEx]))
        .then_some(sites)
}

fn defined_in(elf: &Elf, table: &Section) -> Vec<Site> {
    let strings = elf.sections().get(table.sh_link.get(Le) as usize);
    let names = strings.map(|strings| names_in(elf, strings)).unwrap_or_default();
    if names.is_empty() {
        return Vec::new();
    }
    let site = |symbol: &Sym64<Le>| {
        let function = *names.get(&symbol.st_name.get(Le).into())?;
        let offset = elf.code_offset(symbol.st_value.get(Le))?;
        // An imported function may have an address too: that of its stub.
        (symbol.st_type() == elf::STT_FUNC && symbol.st_shndx.get(Le) != elf::SHN_UNDEF)
            .then_some(Site { function, offset })
    };
    let sites = elf.windows(table).flat_map(|window| {
        let symbols = pod::slice_from_all_bytes(window.own()).unwrap_or_default();
        symbols.iter().filter_map(site).collect::<Vec<_>>()
    });
    sites.take(MOST_SITES).collect()
}

/// Where the wanted names are in a table of strings. Searching it is far quicker than looking up
/// each symbol's name, and for most files it is all that has to be read.
fn names_in(elf: &Elf, strings: &Section) -> BTreeMap<u64, Function> {
    let prefix = Finder::new(PREFIX);
    let names = elf.windows(strings).flat_map(|window| {
        let name = |address: u64| {
            let rest = window.from(address);
            let (_, function) = NAMES.iter().find(|(name, _)| rest.starts_with(name))?;
            Some((address - strings.sh_addr.get(Le), *function))
        };
        window.find(&prefix).filter_map(name).collect::<Vec<_>>()
    });
    names.take(MOST_NAMES).collect()
}
