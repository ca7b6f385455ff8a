//! `cargo xtask dist`: the archive of a release, for the machine that builds it.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use wakeline_e2e::Sandbox;

use crate::project::{self, command, read};

/// Where each shell looks, below a prefix such as `~/.local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/wakeline"),
    ("fish", "share/fish/vendor_completions.d/wakeline.fish"),
    ("zsh", "share/zsh/site-functions/_wakeline"),
];

const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

const SERVICES: &[&str] = if cfg!(target_os = "macos") {
    &["launchd/wakeline.plist"]
} else {
    &["systemd/wakeline.service", "systemd/wakeline-trace@.service"]
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Pack this program instead of building Wakeline
    #[arg(long, value_name = "PATH")]
    wakeline: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let wakeline = match &args.wakeline {
        Some(program) => path::absolute(program)?,
        None => project::build("wakeline", project::Profile::Release)?,
    };
    println!("{}", pack(&wakeline, &project::target()?.join("dist"))?.display());
    Ok(())
}

/// Writes the archive into `folder`, and returns its path.
pub(crate) fn pack(wakeline: &Path, folder: &Path) -> Result<PathBuf> {
    let sandbox = Sandbox::try_new()?;
    let prefix = sandbox.workspace();
    lay_out(wakeline, &sandbox, &prefix)?;

    let host = read(command("rustc").args(["--print", "host-tuple"]))?;
    let name = format!("wakeline-{}-{host}", env!("CARGO_PKG_VERSION"));
    let path = with_parent(folder.join(format!("{name}.tar.gz")))?;
    let mut archive =
        tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(name, prefix)?;
    archive.into_inner()?.finish()?;
    Ok(path)
}

fn lay_out(wakeline: &Path, sandbox: &Sandbox, prefix: &Path) -> Result<()> {
    let copy = |from: &Path, to: &str| {
        let to = with_parent(prefix.join(to))?;
        fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))
    };
    copy(wakeline, "bin/wakeline")?;
    for licence in LICENCES {
        copy(&project::root().join(licence), &format!("share/doc/wakeline/{licence}"))?;
    }
    for service in SERVICES {
        copy(
            &project::root().join("packaging").join(service),
            &format!("share/doc/wakeline/{service}"),
        )?;
    }
    for (shell, place) in COMPLETIONS {
        let script = read(sandbox.command(wakeline).args(["completions", shell]))?;
        fs::write(with_parent(prefix.join(place))?, script + "\n")?;
    }
    let manual = prefix.join("share/man/man1");
    fs::create_dir_all(&manual)?;
    project::run(sandbox.command(wakeline).arg("man-pages").arg(manual))
}

fn with_parent(path: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Ok(path)
}
