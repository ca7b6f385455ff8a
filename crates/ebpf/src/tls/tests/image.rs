//! Writes ELF files without symbols, for either architecture.

use object::elf;

/// Where the file is loaded.
pub(super) const BASE: u64 = 0x20_0000;
pub(in crate::tls) const CONSTANTS_AT: u64 = 0x200;
/// The size of the headers.
pub(super) const HEADERS: usize = 64 + 56 + 3 * 64;
const NAMES: &[u8] = b"\0.rodata\0";

/// The code follows the constants at once.
pub(in crate::tls) fn image(machine: u16, constants: &[u8], code: &[u8]) -> Vec<u8> {
    let code_at = CONSTANTS_AT + constants.len() as u64;
    let size = code_at + code.len() as u64;
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    let mut put = |width: usize, values: &[u64]| {
        values.iter().for_each(|value| file.extend(&value.to_le_bytes()[..width]));
    };
    put(2, &[elf::ET_EXEC.into(), machine.into(), 1, 0]);
    put(8, &[BASE + code_at, 64, 64 + 56]);
    put(2, &[0, 0, 64, 56, 1, 64, 3, 2]);

    put(4, &[elf::PT_LOAD.into(), (elf::PF_R | elf::PF_X).into()]);
    put(8, &[0, BASE, BASE, size, size, 0x1000]);

    for (name, flags, at, length) in [
        (1, 0, CONSTANTS_AT, constants.len()),
        (0, elf::SHF_EXECINSTR, code_at, code.len()),
        (0, 0, HEADERS as u64, NAMES.len()),
    ] {
        put(4, &[name, elf::SHT_PROGBITS.into()]);
        put(8, &[flags.into(), BASE + at, at, length as u64, 0, 1, 0]);
    }
    file.extend(NAMES);
    file.resize(CONSTANTS_AT as usize, 0);
    [&file, constants, code].concat()
}
