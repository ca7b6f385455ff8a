//! The project's folders, and running programs in them.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo's output folder, wherever the user has it.
pub(crate) fn target() -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    Ok(xtask.ancestors().nth(2).context("xtask is not in Cargo's output folder")?.to_owned())
}

/// The project's files that match one of `patterns`, committed or not.
pub(crate) fn files(patterns: &[&str]) -> Result<Vec<String>> {
    let list = ["ls-files", "--cached", "--others", "--exclude-standard"];
    let names = read(command("git").args(list).args(patterns));
    let names = names.context("cannot list the files")?;
    Ok(names.lines().filter(|name| root().join(name).exists()).map(str::to_owned).collect())
}

/// Prepares `program` to run at the project's root.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

pub(crate) fn cargo() -> Command {
    let mut cargo = command(env!("CARGO"));
    // These describe xtask itself. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

pub(crate) enum Profile {
    Debug,
    Release,
}

/// Builds one package alone, so that it gets no features from another. Returns its program.
pub(crate) fn build(package: &str, profile: Profile) -> Result<PathBuf> {
    let (profile, folder) = match profile {
        Profile::Debug => ("dev", "debug"),
        Profile::Release => ("release", "release"),
    };
    run(cargo().args(["build", "--locked", "--profile", profile, "--package", package]))?;
    Ok(target()?.join(folder).join(package))
}

/// Runs `command` to a successful end.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start `{program}`"))?;
    ensure!(status.success(), "`{program}` ended with {status}");
    Ok(())
}

/// Runs `command` to a successful end, and returns its standard output.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program}` ended with {}. {}", output.status, stderr.trim());
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
