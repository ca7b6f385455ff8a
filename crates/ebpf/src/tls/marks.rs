//! Recognizes the TLS libraries that cannot be probed, to tell the user why.

use std::fmt;

use memchr::memmem::Finder;

use super::boring;
use super::elf::Elf;

/// Of several in one program, the first is the likeliest to carry its calls: Bun has Rust code in
/// it, and a Rust program often links OpenSSL for the sake of one dependency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Library {
    StrippedBoringSsl,
    Rustls,
    Go,
    StrippedOpenSsl,
    GnuTls,
    Nss,
    Java,
}

/// Strings that a library leaves in a program that it is linked into.
const MARKS: [(&str, Library); 4] = [
    (boring::SOURCE_FILE, Library::StrippedBoringSsl),
    ("/rustls-0.", Library::Rustls),
    ("tls: handshake message of length", Library::Go),
    ("ssl/ssl_lib.c\0", Library::StrippedOpenSsl),
];

const FILE_NAMES: [(&str, Library); 3] =
    [("libgnutls", Library::GnuTls), ("libssl3", Library::Nss), ("libjvm", Library::Java)];

impl Library {
    /// By the name of a shared library, up to its `.so`.
    pub(super) fn named(name: &str) -> Option<Self> {
        FILE_NAMES.iter().find(|(known, _)| *known == name).map(|(_, library)| *library)
    }

    pub(super) fn marked_in(elf: &Elf) -> Option<Self> {
        let marks = MARKS.map(|(mark, library)| (Finder::new(mark), library));
        let windows = elf.constants().flat_map(|section| elf.windows(section));
        let found = windows.filter_map(|window| {
            let present = marks.iter().filter(|(mark, _)| mark.find(&window.bytes).is_some());
            present.map(|(_, library)| *library).min()
        });
        found.min()
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StrippedBoringSsl => "stripped BoringSSL",
            Self::Rustls => "rustls",
            Self::Go => "Go's crypto/tls",
            Self::StrippedOpenSsl => "stripped OpenSSL",
            Self::GnuTls => "GnuTLS",
            Self::Nss => "NSS",
            Self::Java => "Java's JSSE",
        })
    }
}
