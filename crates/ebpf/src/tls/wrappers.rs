//! In common x86-64 builds of OpenSSL 3.0, `SSL_read_ex` and `SSL_write_ex` only pass their
//! arguments on to a function that `SSL_read` and `SSL_write` call too.
//!
//! That one is the better site. It serves both, and the kernel can emulate its first instruction,
//! where it has to single-step a wrapper's at the price of another trap.

use super::elf::Elf;
use super::{Function, Site};

/// `sub rsp, 8`, and the opcode of `call`.
const BEFORE: [u8; 5] = [0x48, 0x83, 0xec, 0x08, CALL];
/// Makes a negative result zero.
const AFTER: [u8; 7] = [0x31, 0xd2, 0x85, 0xc0, 0x0f, 0x48, 0xc2];
const CALL: u8 = 0xe8;
const CALL_LENGTH: usize = 5;
/// The plain function has made its call within so many bytes.
const REACH: usize = 64;

pub(super) fn see_through(elf: &Elf, mut sites: Vec<Site>) -> Vec<Site> {
    let code = |site: &Site| elf.bytes(site.offset, REACH).unwrap_or_default();
    for (wrapper, plain) in
        [(Function::ReadEx, Function::Read), (Function::WriteEx, Function::Write)]
    {
        let Some(site) = sites.iter_mut().find(|site| site.function == wrapper) else { continue };
        let inner = wrapped(&code(site), site.offset).filter(|at| elf.bytes(*at, 1).is_some());
        let Some(inner) = inner else { continue };
        site.offset = inner;
        sites.retain(|site| site.function != plain || !calls(&code(site), site.offset, inner));
    }
    sites
}

fn wrapped(code: &[u8], offset: u64) -> Option<u64> {
    let call = BEFORE.len() - 1;
    let is_wrapper =
        code.starts_with(&BEFORE) && code.get(call + CALL_LENGTH..)?.starts_with(&AFTER);
    target(code, offset, call).filter(|_| is_wrapper)
}

fn calls(code: &[u8], offset: u64, function: u64) -> bool {
    (0..code.len()).any(|index| target(code, offset, index) == Some(function))
}

/// Of the call at `index`, if that is one.
fn target(code: &[u8], offset: u64, index: usize) -> Option<u64> {
    let distance = code.get(index..)?.strip_prefix(&[CALL])?.first_chunk()?;
    (offset + (index + CALL_LENGTH) as u64).checked_add_signed(i32::from_le_bytes(*distance).into())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use object::elf::EM_X86_64;

    use super::*;
    use crate::tls::tests::image::{CONSTANTS_AT, image};

    #[test]
    fn only_a_wrapper_that_changes_no_argument_is_seen_through() {
        let call =
            |before: &[u8], after: &[u8]| [before, &(-0x109_i32).to_le_bytes(), after].concat();
        assert_eq!(wrapped(&call(&BEFORE, &AFTER), 0x300), Some(0x200));
        assert_eq!(wrapped(&call(&BEFORE, &[0x90; 7]), 0x300), None);
        assert_eq!(wrapped(&call(&[0x48, 0x89, 0xc8, 0x90, CALL], &AFTER), 0x300), None);

        let plain = call(&[0x90, 0x90, 0x90, 0x90, CALL], &[]);
        assert!(calls(&plain, 0x300, 0x200) && !calls(&plain, 0x300, 0x210));
    }

    #[test]
    fn a_wrapper_that_calls_out_of_the_file_stays_the_site() {
        let code = [&BEFORE[..], &i32::MAX.to_le_bytes()[..], &AFTER[..], &[0; REACH][..]].concat();
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&image(EM_X86_64, &[], &code)).unwrap();
        let sites = vec![Site { function: Function::ReadEx, offset: CONSTANTS_AT }];
        assert_eq!(see_through(&Elf::read(&file).unwrap(), sites.clone()), sites);
    }
}
