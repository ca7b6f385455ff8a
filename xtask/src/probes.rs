//! `cargo xtask probes`: compiles the eBPF objects, which are committed so that users need no clang.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::project::{self, command, files};

/// Another release would compile other bytes.
const LLVM: u32 = 19;
const ARCHITECTURES: [&str; 2] = ["x86_64", "aarch64"];
const SOURCE: &str = "probes.c";
/// `v2` is the newest set of instructions whose bounds every supported kernel can verify.
const OPTIONS: [&str; 8] = [
    "--target=bpfel",
    "-mcpu=v2",
    "-O2",
    "-g",
    "-fdebug-compilation-dir=.",
    "-Wall",
    "-Wextra",
    "-Werror",
];

pub(crate) fn build() -> Result<()> {
    ARCHITECTURES.into_iter().try_for_each(|it| compile(it, &object(it)))
}

pub(crate) fn check_objects() -> Result<()> {
    let fresh = project::target()?.join("probes.o");
    for architecture in ARCHITECTURES {
        compile(architecture, &fresh)?;
        ensure!(
            fs::read(&fresh)? == fs::read(object(architecture))?,
            "{architecture}.o does not match its source; run `cargo xtask probes`"
        );
    }
    Ok(())
}

pub(crate) fn lint() -> Result<()> {
    let mut format = command(format!("clang-format-{LLVM}"));
    project::run(format.args(["--dry-run", "--Werror"]).args(files(&["*.c", "*.h"])?))?;
    ARCHITECTURES.into_iter().try_for_each(|architecture| {
        let mut tidy = llvm("clang-tidy");
        tidy.args(["--quiet", SOURCE, "--"]).args(OPTIONS).arg(define(architecture));
        project::run(&mut tidy)
    })
}

fn compile(architecture: &str, object: &Path) -> Result<()> {
    let mut clang = llvm("clang");
    project::run(
        clang.args(OPTIONS).arg(define(architecture)).args(["-c", SOURCE, "-o"]).arg(object),
    )?;
    // The loader needs BTF, and no DWARF.
    project::run(llvm("llvm-strip").arg("--strip-debug").arg(object))
}

fn llvm(tool: &str) -> Command {
    let mut command = Command::new(format!("{tool}-{LLVM}"));
    command.current_dir(folder());
    command
}

fn define(architecture: &str) -> String {
    format!("-DARCH_{architecture}")
}

fn object(architecture: &str) -> PathBuf {
    folder().join(architecture).with_extension("o")
}

fn folder() -> PathBuf {
    project::root().join("crates/ebpf/probes")
}
