//! What goes out with a release, each checked by the tool that reads it.

use anyhow::{Result, ensure};
use wakeline_e2e::Sandbox;

use super::outcome::Tally;
use crate::project::{self, command, read};
use crate::{dist, install};

type Check = fn() -> Result<()>;

const CHECKS: [(&str, Check); 4] = [
    ("the archive", archive),
    ("the workflow", workflow),
    ("the systemd unit", systemd_unit),
    ("the launchd agent", launchd_agent),
];

pub(super) fn run() -> Tally {
    let complain = |name: &str, error| println!("{name} FAILED: {error:#}");
    let failed = CHECKS.iter().filter_map(|(name, it)| it().err().map(|it| complain(name, it)));
    let failed = failed.count();
    Tally { passed: CHECKS.len() - failed, failed }
}

/// As docs/installing.md has it, with the debug build.
fn archive() -> Result<()> {
    const INSTALL: &str = r#"
        mkdir -p ~/.local && tar -xzf wakeline-*.tar.gz -C ~/.local --strip-components 1
        export PATH="$HOME/.local/bin:$PATH"
        wakeline run -- true
        . ~/.local/share/bash-completion/completions/wakeline && complete -p wakeline
        man wakeline-rollback"#;
    let sandbox = Sandbox::try_new()?;
    dist::pack(&project::target()?.join("debug/wakeline"), &sandbox.workspace())?;
    let manual = read(sandbox.command("bash").args(["-ec", INSTALL]))?;
    ensure!(manual.contains("wakeline rollback --undo"), "the manual has no examples: {manual}");
    Ok(())
}

fn workflow() -> Result<()> {
    project::run(&mut command(install::actionlint()?))
}

fn systemd_unit() -> Result<()> {
    let sandbox = Sandbox::try_new()?;
    let mut verify = sandbox.isolated_command("systemd-analyze")?;
    verify.env("XDG_RUNTIME_DIR", sandbox.scratch()).args(["verify", "--user"]);
    // Without this, a misspelt key is only a warning.
    verify.arg("--recursive-errors=no");
    read(verify.arg(project::root().join("packaging/systemd/wakeline.service"))).map(drop)
}

fn launchd_agent() -> Result<()> {
    const PARSE: &str = "import plistlib, sys; plistlib.load(open(sys.argv[1], 'rb'))";
    read(command("python3").args(["-c", PARSE, "packaging/launchd/wakeline.plist"])).map(drop)
}
