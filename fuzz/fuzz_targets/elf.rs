//! Anyone's program, as the tracer reads it: ELF, x86-64, arm64, and a script's first line.
//!
//! The input is the file.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

#[cfg(target_os = "linux")]
fn check(program: &[u8]) {
    use std::io::Write;
    use std::os::fd::AsRawFd;
    use std::path::PathBuf;

    use wakeline_ebpf::tls::{Examiner, Tls, interpreter};

    // It has no name, so a crash leaves nothing behind.
    let mut file = tempfile::tempfile().expect("the temporary folder is writable");
    file.write_all(program).expect("the disk has room");
    let path = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));

    interpreter(&path);
    if let Some(binary) = Examiner::default().at(&path)
        && let Tls::Named(sites) | Tls::Inferred(sites) = &*binary.tls
    {
        let size = program.len() as u64;
        assert!(sites.iter().all(|site| site.offset < size), "{sites:?} are not all in the file");
    }
}

#[cfg(not(target_os = "linux"))]
fn check(_: &[u8]) {}
