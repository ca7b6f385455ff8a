//! Programs without symbols, made of the instructions that Bun's releases have.

use object::elf::{EM_AARCH64, EM_X86_64};

use self::Op::{Call, Enter, Error, FreeProtocol, Idle};
use super::examine;
use super::image::{BASE, CONSTANTS_AT, HEADERS, image};
use crate::tls::{Function, Library, Site, Tls};

const CONSTANTS: &[u8; 48] = b"other.cc\0../vendor/boringssl/ssl/ssl_lib.cc\0\0\0\0\0";
const PATH: u64 = BASE + CONSTANTS_AT + 9;
const CODE_AT: u64 = CONSTANTS_AT + CONSTANTS.len() as u64;
const UNREADABLE: Tls = Tls::Unreadable(Library::StrippedBoringSsl);

#[derive(Debug, Clone, Copy)]
enum Build {
    X86,
    /// Position-independent, and without the unused argument.
    X86Relative,
    Arm64,
}

const BUILDS: [Build; 3] = [Build::X86, Build::X86Relative, Build::Arm64];

/// Each takes [`OP_BYTES`].
#[derive(Clone, Copy)]
enum Op {
    Enter,
    Error(u32),
    Call(&'static str),
    FreeProtocol,
    Idle,
}

const OP_BYTES: usize = 20;

#[derive(Clone)]
struct Program(Vec<(&'static str, Vec<Op>)>);

impl Program {
    fn bun() -> Self {
        Self(vec![
            ("main", vec![Enter, Call("write"), Call("read"), Call("peek"), Call("shutdown")]),
            ("renegotiate", vec![Enter, Error(66), Error(182), Idle, Idle, Idle, Idle]),
            ("peek", vec![Enter, Error(66), Call("read_impl")]),
            ("read", vec![Enter, Error(66), Call("read_impl"), Idle]),
            ("read_impl", vec![Enter, Error(226), Error(215)]),
            ("write", vec![Enter, Error(66), Error(226), Error(215), Error(111)]),
            ("shutdown", vec![Enter, Error(226), Call("read_impl"), Error(291), Idle]),
            ("destructor", vec![Enter, Idle, FreeProtocol]),
            ("new", vec![Enter, Error(185), Call("renegotiate"), Call("destructor")]),
        ])
    }

    fn with(mut self, name: &str, change: impl FnOnce(&mut Vec<Op>)) -> Self {
        change(&mut self.0.iter_mut().find(|(known, _)| *known == name).unwrap().1);
        self
    }

    fn offset(&self, name: &str) -> u64 {
        let before = self.0.iter().take_while(|(known, _)| *known != name);
        CODE_AT + before.map(|(_, ops)| (ops.len() * OP_BYTES) as u64).sum::<u64>()
    }

    fn sites(&self) -> Vec<Site> {
        [(Function::Write, "write"), (Function::Read, "read"), (Function::Free, "destructor")]
            .map(|(function, name)| Site { function, offset: self.offset(name) })
            .into()
    }

    fn file(&self, build: Build) -> Vec<u8> {
        let mut code = Vec::new();
        for &op in self.0.iter().flat_map(|(_, ops)| ops) {
            let at = BASE + CODE_AT + code.len() as u64;
            let mut bytes = match build {
                Build::X86 | Build::X86Relative => self.x86(op, at, build),
                Build::Arm64 => {
                    self.arm64(op, at).iter().flat_map(|word| word.to_le_bytes()).collect()
                }
            };
            bytes.resize(OP_BYTES, 0);
            code.extend(bytes);
        }
        image(if let Build::Arm64 = build { EM_AARCH64 } else { EM_X86_64 }, CONSTANTS, &code)
    }

    fn x86(&self, op: Op, at: u64, build: Build) -> Vec<u8> {
        let with = |opcode: &[u8], value: u64| [opcode, &value.to_le_bytes()[..4]].concat();
        match (op, build) {
            (Enter, _) => vec![0x55, 0x48, 0x89, 0xe5],
            (Error(reason), Build::X86) => {
                [with(&[0xb9], PATH), with(&[0xba], reason.into())].concat()
            }
            (Error(reason), _) => {
                let file = with(&[0x48, 0x8d, 0x15], PATH.wrapping_sub(at + 7));
                [file, with(&[0xbe], reason.into())].concat()
            }
            (Call(name), _) => with(&[0xe8], (BASE + self.offset(name)).wrapping_sub(at + 5)),
            (FreeProtocol, _) => b"\x48\x8b\x03\x48\x85\xc0\x74\x06\x48\x89\xdf\xff\x50\x10".into(),
            (Idle, _) => vec![0x90],
        }
    }

    fn arm64(&self, op: Op, at: u64) -> Vec<u32> {
        match op {
            Enter => vec![0xa9bd_7bfd],
            Error(reason) => {
                vec![0x9100_0063 | (PATH as u32 & 0xfff) << 10, 0x5280_0002 | reason << 5]
            }
            Call(name) => {
                let distance = (BASE + self.offset(name)).wrapping_sub(at) as u32;
                vec![0x9400_0000 | (distance >> 2) & 0x03ff_ffff]
            }
            FreeProtocol => vec![0xf940_0268, 0xb400_0088, 0xf940_0908, 0xaa13_03e0, 0xd63f_0100],
            Idle => vec![0xd503_201f],
        }
    }

    #[track_caller]
    fn assert_is(&self, expected: &Tls) {
        for build in BUILDS {
            assert_eq!(&examine("bun", &self.file(build)), expected, "{build:?}");
        }
    }
}

#[test]
fn functions_are_told_from_their_neighbours_by_their_errors() {
    let program = Program::bun();
    program.assert_is(&Tls::Inferred(program.sites()));
}

#[test]
fn functions_are_found_wherever_a_window_ends() {
    let window = (96 << 10) / OP_BYTES;
    for idle in window - 36..window {
        let program = Program::bun().with("main", |ops| ops.extend(vec![Idle; idle]));
        program.assert_is(&Tls::Inferred(program.sites()));
    }
}

#[test]
fn a_prologue_that_nothing_calls_is_no_site() {
    for name in ["write", "read"] {
        Program::bun().with(name, |ops| ops.insert(0, Idle)).assert_is(&UNREADABLE);
    }
}

#[test]
fn a_caller_with_the_function_inlined_is_no_site() {
    Program::bun().with("write", |ops| ops.extend([Idle; 100])).assert_is(&UNREADABLE);
}

#[test]
fn a_doubtful_destructor_is_left_out() {
    let twice = Program::bun().with("renegotiate", |ops| ops.push(FreeProtocol));
    let misplaced = Program::bun().with("destructor", |ops| ops.insert(0, Idle));
    for program in [twice, misplaced] {
        program.assert_is(&Tls::Inferred(program.sites()[..2].into()));
    }
}

#[test]
fn damage_never_puts_a_site_outside_the_file() {
    for build in BUILDS {
        let whole = Program::bun().file(build);
        let cut = (0..whole.len()).step_by(32).map(|length| whole[..length].to_vec());
        let fields = (16..HEADERS).step_by(8);
        let values = [0, 3, 1 << 40, i64::MAX as u64, u64::MAX - 700, u64::MAX];
        let changed = fields.flat_map(|at| {
            values.map(|value| [&whole[..at], &value.to_le_bytes(), &whole[at + 8..]].concat())
        });
        for file in cut.chain(changed) {
            if let Tls::Inferred(sites) = examine("bun", &file) {
                assert!(sites.iter().all(|site| site.offset < file.len() as u64));
            }
        }
    }
}

#[test]
fn other_libraries_are_known_by_their_marks_or_names() {
    let (rustls, openssl) = ("src/rustls-0.23.1/src/conn.rs", "../ssl/ssl_lib.c\0");
    for (name, constants, library) in [
        ("agent", openssl, Some(Library::StrippedOpenSsl)),
        ("agent", &format!("{openssl}{rustls}"), Some(Library::Rustls)),
        ("agent", "tls: handshake message of length %d", Some(Library::Go)),
        ("agent", "hello", None),
        ("libgnutls.so.30.34.3", "", Some(Library::GnuTls)),
        ("libssl3.so (deleted)", "", Some(Library::Nss)),
        ("libother.so.1", rustls, None),
    ] {
        let tls = examine(name, &image(EM_X86_64, constants.as_bytes(), &[]));
        assert_eq!(tls, library.map_or(Tls::Absent, Tls::Unreadable), "{name}: {constants}");
    }
}
