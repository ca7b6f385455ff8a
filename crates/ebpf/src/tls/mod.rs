//! Finds where a program or a library handles the plain text of its TLS connections.
//!
//! The files are anyone's and the reader is root, so nothing in them is trusted.

mod boring;
mod elf;
mod examiner;
mod files;
mod marks;
mod symbols;
#[cfg(test)]
mod tests;
mod wrappers;

use std::fs::File;
use std::path::Path;

use self::elf::Elf;
pub use self::examiner::{Binary, Examiner};
pub use self::files::FileId;
#[doc(hidden)]
pub use self::files::{code_mapping, interpreter, library_name};
pub use self::marks::Library;

/// What a file has for TLS.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tls {
    /// OpenSSL or one of its forks, found by its symbols.
    Named(Vec<Site>),
    /// BoringSSL without symbols, found by its code.
    Inferred(Vec<Site>),
    Unreadable(Library),
    Absent,
}

/// The first instruction of a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Site {
    pub function: Function,
    /// From the start of the file.
    pub offset: u64,
}

/// `SSL_write`, `SSL_write_ex`, `SSL_read`, `SSL_read_ex` or `SSL_free`. The last may be missing, or
/// be the destructor behind it, which takes the same argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Function {
    Write,
    WriteEx,
    Read,
    ReadEx,
    Free,
}

impl Tls {
    fn of(file: &File, path: &Path) -> Self {
        let Some(elf) = Elf::read(file) else { return Self::Absent };
        if let Some(sites) = symbols::sites(&elf) {
            return Self::Named(wrappers::see_through(&elf, sites));
        }
        // A process maps dozens of libraries, too many to search.
        if let Some(name) = files::library_name(path) {
            return Library::named(name).map_or(Self::Absent, Self::Unreadable);
        }
        match Library::marked_in(&elf) {
            Some(library @ Library::StrippedBoringSsl) => {
                boring::sites(&elf).map_or(Self::Unreadable(library), Self::Inferred)
            }
            Some(library) => Self::Unreadable(library),
            None => Self::Absent,
        }
    }
}
