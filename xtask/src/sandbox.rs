//! `cargo xtask sandbox`: the tests' sandbox, for trying things by hand.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use wakeline_e2e::Sandbox;

use crate::project;

const CAP_SYS_ADMIN: u32 = 21;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program: a path, or the name of one in the system's folders
    program: PathBuf,
    /// Its arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    // The command starts in another folder, where a relative path would mean something else.
    let is_path = args.program.components().count() > 1;
    let program = if is_path { path::absolute(&args.program)? } else { args.program.clone() };

    let sandbox = Sandbox::try_new()?;
    let status = sandbox.isolated_command(program)?.args(&args.arguments).status()?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Whether a program in the sandbox can load probes, nest namespaces, and has curl to trace.
pub(crate) fn check_tracing() -> Result<()> {
    let sandbox = Sandbox::try_new()?;
    ensure!(Path::new("/sys/kernel/btf/vmlinux").exists(), "tracing needs a kernel with BTF");
    let status = project::read(sandbox.isolated_command("cat")?.arg("/proc/self/status"))?;
    let held = status.lines().find_map(|line| line.strip_prefix("CapEff:"));
    let held = u64::from_str_radix(held.context("no capabilities are listed")?.trim(), 16)?;
    ensure!(
        held & (1 << CAP_SYS_ADMIN) != 0,
        "tracing needs root with CAP_SYS_ADMIN, to load eBPF programs and to nest namespaces"
    );
    let curl = project::read(sandbox.command("curl").arg("--version")).unwrap_or_default();
    ensure!(
        curl.contains("OpenSSL") && curl.contains("HTTP2"),
        "tracing needs the package `curl`, built with OpenSSL and HTTP/2"
    );
    Ok(())
}
