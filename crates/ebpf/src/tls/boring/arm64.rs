//! arm64. As on x86-64, an error's arguments may have moved down by one register.

use memchr::memmem::{self, Finder};

use super::{Machine, Window};

/// `add x0, x0, #0`, which completes an address with its place in the page.
const ADD: u32 = 0x9100_0000;
/// `mov w0, #0`
const MOV: u32 = 0x5280_0000;
/// `stp x29, x30, [sp, #-N]!` and `sub sp, sp, #N`, each after the mask that leaves out N.
const PROLOGUES: [(u32, u32); 2] = [(0xffe0_7fff, 0xa9a0_7bfd), (0xffc0_03ff, 0xd100_03ff)];
/// `ldr x8, [x19]; cbz x8, 1f; ldr x8, [x8, #16]; mov x0, x19; blr x8; 1:`
const FREE_PROTOCOL: [u32; 5] = [0xf940_0268, 0xb400_0088, 0xf940_0908, 0xaa13_03e0, 0xd63f_0100];
/// The last byte of `bl`, which holds two bits of the distance.
const CALLS: [&[u8]; 4] = [&[0x94], &[0x95], &[0x96], &[0x97]];

pub(super) struct Arm64;

impl Machine for Arm64 {
    fn mentions(&self, code: &Window, address: u64) -> Vec<u64> {
        let in_page = (address & 0xfff) as u32;
        let mut mentions = Vec::new();
        for register in [2, 3] {
            let add = (ADD | in_page << 10 | register << 5 | register).to_le_bytes();
            mentions.extend(code.find(&Finder::new(&add)).filter(|at| at % 4 == 0));
        }
        mentions
    }

    fn reports(&self, code: &[u8], reason: u16) -> bool {
        let moves = [1, 2].map(|register| (MOV | u32::from(reason) << 5 | register).to_le_bytes());
        moves.iter().any(|instruction| memmem::find(code, instruction).is_some())
    }

    fn prologues(&self, code: &Window) -> Vec<u64> {
        let is_prologue = |word| PROLOGUES.iter().any(|&(mask, bits)| word & mask == bits);
        let addresses = (code.address..code.address + code.own().len() as u64).step_by(4);
        addresses.filter(|&at| instruction(code, at).is_some_and(is_prologue)).collect()
    }

    fn callees(&self, code: &Window) -> Vec<u64> {
        let mut callees = Vec::new();
        for last_byte in CALLS {
            let finder = Finder::new(last_byte);
            let calls = code.find(&finder).filter(|last| last % 4 == 3);
            callees.extend(calls.filter_map(|last| call_target(code, last - 3)));
        }
        callees
    }

    fn frees_protocol(&self, code: &[u8]) -> bool {
        memmem::find(code, FREE_PROTOCOL.map(u32::to_le_bytes).as_flattened()).is_some()
    }
}

fn instruction(code: &Window, at: u64) -> Option<u32> {
    code.from(at).first_chunk().copied().map(u32::from_le_bytes)
}

fn call_target(code: &Window, at: u64) -> Option<u64> {
    let instructions = (instruction(code, at)? << 6).cast_signed() >> 6;
    at.checked_add_signed(4 * i64::from(instructions))
}
