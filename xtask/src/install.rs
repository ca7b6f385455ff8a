//! Installs pinned tools under `target/tools`, each only when its pins have changed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::project::{self, command, read, run};

/// Installs the npm packages that are locked in the project's folder `pins`.
pub(crate) fn npm(name: &str, pins: &str) -> Result<PathBuf> {
    const FIND_NODE: &str = "assert(parseInt(process.versions.node) >= 20); process.execPath";
    let node = read(command("node").args(["--print", FIND_NODE]))
        .context("Node 20 or later is missing")?;
    let pins = project::root().join(pins);
    let lock = fs::read_to_string(pins.join("package-lock.json"))?;

    once(name, &format!("{node}\n{lock}"), |folder| {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(pins.join(file), folder.join(file))?;
        }
        // The sandbox's PATH has only the system's folders, and Node is often elsewhere.
        fs::create_dir(folder.join("bin"))?;
        run(command("ln").arg("-s").arg(&node).arg(folder.join("bin/node")))?;
        let options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        run(command("npm").current_dir(folder).arg("ci").args(options))
    })
}

/// Installs the compiler and the types that the TypeScript example pins.
pub(crate) fn typescript() -> Result<PathBuf> {
    npm("typescript", "examples/typescript")
}

/// Makes a virtual environment with exactly the packages in the project's file `requirements`.
pub(crate) fn pip(name: &str, requirements: &str) -> Result<PathBuf> {
    pip_with(name, requirements, &[])
}

fn pip_with(name: &str, requirements: &str, flags: &[&str]) -> Result<PathBuf> {
    const FIND_PYTHON: &str =
        "import sys; assert sys.version_info >= (3, 11); print(sys.executable)";
    let python = read(command("python3").args(["-c", FIND_PYTHON]))
        .context("Python 3.11 or later is missing")?;
    let pins = fs::read_to_string(project::root().join(requirements))?;

    once(name, &format!("{python}\n{pins}"), |folder| {
        run(command(&python).args(["-m", "venv"]).arg(folder))
            .context("Python's `venv` module is missing (Debian: python3-venv)")?;
        let options = ["--quiet", "--no-deps", "--no-compile", "--requirement", requirements];
        run(command(folder.join("bin/pip")).arg("install").args(flags).args(options))
    })
}

/// Harbor asks for Python 3.12, and its validator of ATIF runs on 3.11 too.
pub(crate) fn atif_validator() -> Result<PathBuf> {
    pip_with("atif", "e2e/tools/atif/requirements.txt", &["--ignore-requires-python"])
}

/// Arize Phoenix, for the tests and the benchmark. Returns its program.
pub(crate) fn phoenix() -> Result<PathBuf> {
    Ok(pip("phoenix", "e2e/tools/phoenix/requirements.txt")?.join("bin/phoenix"))
}

/// The current engine of ClickHouse, for the tests and the benchmark.
pub(crate) fn chdb() -> Result<PathBuf> {
    pip("chdb", "e2e/tools/chdb/requirements.txt")
}

/// The agents and SDKs from PyPI.
pub(crate) fn python_tools() -> Result<PathBuf> {
    pip("python", "e2e/tools/python/requirements.txt")
}

/// Returns its program.
pub(crate) fn ollama() -> Result<PathBuf> {
    Ok(conda("ollama", "ollama=0.24.0=cpu*")?.join("bin/ollama"))
}

/// Returns its program.
pub(crate) fn actionlint() -> Result<PathBuf> {
    Ok(conda("actionlint", "actionlint=1.7.12")?.join("bin/actionlint"))
}

/// Downloads what Ollama imports of a `repository` at Hugging Face.
pub(crate) fn model(name: &str, repository: &str) -> Result<PathBuf> {
    let client = python_tools()?.join("bin/hf");
    once(name, repository, |folder| {
        let patterns = ["*.json", "merges.txt", "model.safetensors"];
        let mut download = command(client);
        download.args(["download", repository]).args(patterns.map(|it| format!("--include={it}")));
        // A home of its own keeps the client from the user's token and cache.
        run(download.arg("--local-dir").arg(folder).env("HF_HOME", folder.join(".cache")))
    })
}

/// Installs the conda-forge package `spec`.
fn conda(name: &str, spec: &str) -> Result<PathBuf> {
    once(name, spec, |folder| {
        read(command("micromamba").arg("--version")).context("micromamba is missing")?;
        // It refuses a folder that exists.
        fs::remove_dir(folder)?;
        let options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"];
        run(command("micromamba").args(["create", spec]).args(options).arg("--prefix").arg(folder))
    })
}

/// Has `install` fill an empty folder, unless it already did so with the same `pins`.
pub(crate) fn once(
    name: &str,
    pins: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let tools = project::target()?.join("tools");
    fs::create_dir_all(&tools)?;
    // Checkouts can then share the folder through a link.
    let folder = tools.canonicalize()?.join(name);
    let receipt_path = folder.join(".installed");
    // Installed programs embed their folder's path, so a moved project needs them anew.
    let receipt = format!("{}\n{pins}", folder.display());
    if fs::read_to_string(&receipt_path).is_ok_and(|found| found == receipt) {
        return Ok(folder);
    }

    eprintln!("Installing {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    install(&folder).with_context(|| format!("cannot install the {name} tools"))?;
    fs::write(receipt_path, receipt)?;
    Ok(folder)
}
