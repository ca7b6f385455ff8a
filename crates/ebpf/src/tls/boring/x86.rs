//! x86-64. The reason and the file are the third and fourth arguments of `ERR_put_error`, or the
//! second and third where the optimizer has dropped the unused one before them.

use memchr::memmem::{self, Finder};

use super::{Machine, Window};

const MOV_ECX: u8 = 0xb9;
const MOV_EDX: u8 = 0xba;
const MOV_ESI: u8 = 0xbe;
const LEA_RCX: &[u8] = &[0x48, 0x8d, 0x0d];
const LEA_RDX: &[u8] = &[0x48, 0x8d, 0x15];
const CALL: &[u8] = &[0xe8];
/// `mov rax, [rbx]; test rax, rax; je 1f; mov rdi, rbx; call [rax + 16]; 1:`
const FREE_PROTOCOL: &[u8] = b"\x48\x8b\x03\x48\x85\xc0\x74\x06\x48\x89\xdf\xff\x50\x10";
/// `push rbp; mov rbp, rsp`
const PROLOGUE: &[u8] = &[0x55, 0x48, 0x89, 0xe5];

pub(super) struct X86;

impl Machine for X86 {
    fn mentions(&self, code: &Window, address: u64) -> Vec<u64> {
        let mut mentions = Vec::new();
        if let Ok(address) = u32::try_from(address) {
            for opcode in [MOV_ECX, MOV_EDX] {
                mentions.extend(code.find(&Finder::new(&mov(opcode, address))));
            }
        }
        for lea in [LEA_RCX, LEA_RDX] {
            let is_mention = |&at: &u64| target(code, at, lea) == Some(address);
            mentions.extend(code.find(&Finder::new(lea)).filter(is_mention));
        }
        mentions
    }

    fn reports(&self, code: &[u8], reason: u16) -> bool {
        let moves = [MOV_EDX, MOV_ESI].map(|opcode| mov(opcode, reason.into()));
        moves.iter().any(|instruction| memmem::find(code, instruction).is_some())
    }

    fn prologues(&self, code: &Window) -> Vec<u64> {
        code.find(&Finder::new(PROLOGUE)).collect()
    }

    fn callees(&self, code: &Window) -> Vec<u64> {
        code.find(&Finder::new(CALL)).filter_map(|at| target(code, at, CALL)).collect()
    }

    fn frees_protocol(&self, code: &[u8]) -> bool {
        memmem::find(code, FREE_PROTOCOL).is_some()
    }
}

fn mov(opcode: u8, value: u32) -> [u8; 5] {
    let [a, b, c, d] = value.to_le_bytes();
    [opcode, a, b, c, d]
}

/// Where an instruction points that ends with a distance from its own end.
fn target(code: &Window, at: u64, opcode: &[u8]) -> Option<u64> {
    let operand = at.checked_add(opcode.len() as u64)?;
    let distance = i32::from_le_bytes(*code.from(operand).first_chunk()?);
    operand.checked_add_signed(4 + i64::from(distance))
}
