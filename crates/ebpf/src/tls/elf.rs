//! Reads a 64-bit ELF file a piece at a time, and only so much of it.

use std::cell::Cell;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::memmem::Finder;
use object::LittleEndian as Le;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::pod::{self, Pod};
use object::read::elf::FileHeader;

/// A sparse file can claim terabytes of code, and the tracer waits for the answer.
const MOST_READ: u64 = 512 << 20;
const MOST_HEADERS: u16 = 512;
/// A multiple of the sizes of a symbol and of an arm64 instruction.
const WINDOW: usize = 96 << 10;
/// Longer than anything that is searched for.
const OVERLAP: usize = 96;

pub(super) type Section = SectionHeader64<Le>;

pub(super) struct Elf<'a> {
    reader: Reader<'a>,
    header: FileHeader64<Le>,
    segments: Vec<ProgramHeader64<Le>>,
    sections: Vec<Section>,
}

impl<'a> Elf<'a> {
    pub(super) fn read(file: &'a File) -> Option<Self> {
        let reader = Reader::new(file)?;
        let start = reader.bytes(0, size_of::<FileHeader64<Le>>())?;
        let header = *FileHeader64::<Le>::parse(start.as_slice()).ok()?;
        header.endian().ok()?;
        let segments = reader.headers(header.e_phoff.get(Le), header.e_phnum.get(Le))?;
        let sections = reader.headers(header.e_shoff.get(Le), header.e_shnum.get(Le))?;
        Some(Self { reader, header, segments, sections })
    }

    pub(super) fn machine(&self) -> u16 {
        self.header.e_machine.get(Le)
    }

    pub(super) fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The sections with string literals. A linker may leave several of one name.
    pub(super) fn constants(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| self.is_named(section, b".rodata\0"))
    }

    pub(super) fn code(&self) -> impl Iterator<Item = &Section> {
        let code = u64::from(elf::SHF_EXECINSTR);
        self.sections.iter().filter(move |section| section.sh_flags.get(Le) & code != 0)
    }

    /// Where in the file the instruction at `address` is.
    pub(super) fn code_offset(&self, address: u64) -> Option<u64> {
        self.segments.iter().find_map(|segment| {
            let is_code =
                segment.p_type.get(Le) == elf::PT_LOAD && segment.p_flags.get(Le) & elf::PF_X != 0;
            let within = address.checked_sub(segment.p_vaddr.get(Le))?;
            let offset = segment.p_offset.get(Le).checked_add(within)?;
            (is_code && within < segment.p_filesz.get(Le) && offset < self.reader.size)
                .then_some(offset)
        })
    }

    /// The section's contents, as far as they can be read.
    pub(super) fn windows(&self, section: &Section) -> impl Iterator<Item = Window> {
        addresses(section).step_by(WINDOW).map_while(move |start| {
            self.part(section, start..start.saturating_add((WINDOW + OVERLAP) as u64))
        })
    }

    /// What the section has of a short range of addresses.
    pub(super) fn part(&self, section: &Section, wanted: Range<u64>) -> Option<Window> {
        let all = addresses(section);
        let address = wanted.start.max(all.start);
        let length = wanted.end.min(all.end).checked_sub(address)?;
        let offset = section.sh_offset.get(Le).checked_add(address - all.start)?;
        Some(Window { address, bytes: self.reader.bytes(offset, length as usize)? })
    }

    /// `offset` is in the file.
    pub(super) fn bytes(&self, offset: u64, length: usize) -> Option<Vec<u8>> {
        self.reader.bytes(offset, length)
    }

    fn is_named(&self, section: &Section, name: &[u8]) -> bool {
        let names = self.sections.get(usize::from(self.header.e_shstrndx.get(Le)));
        names
            .and_then(|names| names.sh_offset.get(Le).checked_add(section.sh_name.get(Le).into()))
            .and_then(|offset| self.reader.bytes(offset, name.len()))
            .is_some_and(|found| found == name)
    }
}

fn addresses(section: &Section) -> Range<u64> {
    let start = section.sh_addr.get(Le);
    start..start.saturating_add(section.sh_size.get(Le))
}

/// A piece of a section. It may end with the first bytes of the next piece.
pub(super) struct Window {
    pub(super) address: u64,
    pub(super) bytes: Vec<u8>,
}

impl Window {
    /// The bytes that no other window of the section starts with.
    pub(super) fn own(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(WINDOW)]
    }

    /// The bytes from `address` on.
    pub(super) fn from(&self, address: u64) -> &[u8] {
        self.bytes.get(address.wrapping_sub(self.address) as usize..).unwrap_or_default()
    }

    /// The addresses of the matches that start in this piece.
    pub(super) fn find(&self, finder: &Finder) -> impl Iterator<Item = u64> {
        let starts = finder.find_iter(&self.bytes).take_while(|&start| start < WINDOW);
        starts.map(|start| self.address + start as u64)
    }
}

struct Reader<'a> {
    file: &'a File,
    size: u64,
    allowance: Cell<u64>,
}

impl<'a> Reader<'a> {
    fn new(file: &'a File) -> Option<Self> {
        Some(Self { file, size: file.metadata().ok()?.len(), allowance: Cell::new(MOST_READ) })
    }

    fn bytes(&self, offset: u64, length: usize) -> Option<Vec<u8>> {
        // This also keeps us from the files of /proc: they look regular and empty, and some block.
        if offset.checked_add(length as u64)? > self.size {
            return None;
        }
        self.allowance.set(self.allowance.get().checked_sub(length as u64)?);
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, offset).ok()?;
        Some(bytes)
    }

    fn headers<T: Pod>(&self, offset: u64, count: u16) -> Option<Vec<T>> {
        let bytes = self.bytes(offset, usize::from(count.min(MOST_HEADERS)) * size_of::<T>())?;
        pod::slice_from_all_bytes(&bytes).ok().map(<[T]>::to_vec)
    }
}
