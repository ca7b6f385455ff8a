//! `cargo xtask lint`: the formatter, the linter and the type checker of each language in the project.

use std::process::ExitCode;

use anyhow::Result;

use crate::project::{self, cargo, command, files};
use crate::web::WebApp;
use crate::{install, probes};

type Linter = fn() -> Result<()>;

const LINTERS: [(&str, Linter); 9] = [
    ("rustfmt", rustfmt),
    ("clippy", clippy),
    ("ruff", ruff),
    ("mypy", mypy),
    ("biome", biome),
    ("tsc", tsc),
    ("shellcheck", shellcheck),
    ("clang-tidy", probes::lint),
    ("probes", probes::check_objects),
];

/// Runs every linter, also after one has complained.
pub(crate) fn run() -> ExitCode {
    let results = LINTERS.map(|(name, lint)| (name, lint()));
    for (name, result) in &results {
        match result {
            Ok(()) => println!("{name:<12}ok"),
            Err(error) => println!("{name:<12}FAILED: {error:#}"),
        }
    }
    ExitCode::from(u8::from(results.iter().any(|(_, result)| result.is_err())))
}

fn rustfmt() -> Result<()> {
    project::run(cargo().args(["fmt", "--all", "--check"]))
}

fn clippy() -> Result<()> {
    let clippy = ["clippy", "--workspace", "--features=wakeline-fuzz/libfuzzer"];
    // `--all-targets` leaves out a test that plain `cargo test` does not run.
    ["--all-targets", "--test=scenarios"].into_iter().try_for_each(|targets| {
        project::run(cargo().args(clippy).args([targets, "--", "--deny=warnings"]))
    })
}

fn ruff() -> Result<()> {
    let ruff = install::pip("ruff", "xtask/linters/requirements.txt")?.join("bin/ruff");
    let options = ["--no-cache", "--config=xtask/linters/ruff.toml"];
    let files = files(&["*.py"])?;
    project::run(command(&ruff).arg("check").args(options).args(&files))?;
    project::run(command(&ruff).args(["format", "--diff"]).args(options).args(&files))
}

/// The clients in `e2e` are test code, and need no types.
fn mypy() -> Result<()> {
    let mypy = install::pip("mypy", "xtask/linters/mypy.txt")?.join("bin/mypy");
    let options = ["--strict", "--cache-dir=/dev/null"];
    project::run(command(mypy).args(options).args(files(&["examples/*.py", "e2e/tools/*.py"])?))
}

fn tsc() -> Result<()> {
    let modules = install::typescript()?.join("node_modules");
    let mut tsc = command(modules.join(".bin/tsc"));
    tsc.args(["--project", "examples/typescript", "--noEmit", "--typeRoots"]);
    project::run(tsc.arg(modules.join("@types")))?;

    let dashboard = WebApp::prepare()?;
    project::run(command(dashboard.tool("tsc")).current_dir(dashboard.folder()))
}

fn biome() -> Result<()> {
    let biome = install::npm("biome", "xtask/linters")?.join("node_modules/.bin/biome");
    let options = ["--error-on-warnings", "--indent-style=space", "--line-width=100"];
    let files = files(&["*.js", "*.mjs", "*.ts", "*.tsx", "*.css"])?;
    project::run(command(biome).arg("ci").args(options).args(files))
}

fn shellcheck() -> Result<()> {
    project::run(command("shellcheck").args(files(&["*.sh", ".ci/run"])?))
}
