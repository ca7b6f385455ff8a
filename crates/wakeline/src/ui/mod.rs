//! What the user sees. Results go to standard output and all else to standard error. Colour is
//! dropped where the stream is no terminal or `NO_COLOR` is set.

pub(crate) mod access;
pub(crate) mod alerts;
pub(crate) mod audit;
pub(crate) mod checkpoints;
pub(crate) mod diff;
#[cfg(target_os = "linux")]
pub(crate) mod discovery;
pub(crate) mod doctor;
mod facets;
pub(crate) mod files;
pub(crate) mod format;
pub(crate) mod healing;
pub(crate) mod import;
pub(crate) mod insights;
pub(crate) mod interruptions;
pub(crate) mod marks;
pub(crate) mod notices;
mod page;
pub(crate) mod processes;
pub(crate) mod replay;
pub(crate) mod resent;
pub(crate) mod retention;
pub(crate) mod rollback;
pub(crate) mod search;
pub(crate) mod session;
pub(crate) mod sessions;
mod sheet;
pub(crate) mod spending;
pub(crate) mod stats;
pub(crate) mod steering;
pub(crate) mod step;
pub(crate) mod style;
mod table;
pub(crate) mod text;
mod tree;

use std::io::{IsTerminal, Write};

use anstyle::Style;
use anyhow::{Result, ensure};
use serde::Serialize;

/// Any recorded text in `rendered` must have been through [`text`].
pub(crate) fn print(rendered: &str) -> Result<()> {
    Ok(anstream::stdout().write_all(rendered.as_bytes())?)
}

/// As [`print`], but to standard error.
pub(crate) fn aside(rendered: &str) {
    let _ = anstream::stderr().write_all(rendered.as_bytes());
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let json = text::json(&serde_json::to_string_pretty(value)?);
    Ok(writeln!(std::io::stdout(), "{json}")?)
}

/// Whether a person is watching, and not a script or a service manager.
pub(crate) fn is_watched() -> bool {
    std::io::stdout().is_terminal() && std::io::stderr().is_terminal()
}

/// Unbounded where standard output is no terminal.
pub(crate) fn terminal_width() -> usize {
    terminal_size::terminal_size_of(std::io::stdout())
        .map_or(usize::MAX, |(width, _)| width.0.into())
}

/// Fails with the words `otherwise`, unless the answer is yes.
pub(crate) fn ask(otherwise: &str) -> Result<()> {
    aside("\nGo ahead? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    if !std::io::stdin().is_terminal() {
        aside("\n");
    }
    ensure!(!answer.is_empty(), "nobody answered, so {otherwise}; --yes does not ask");
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "{otherwise}");
    Ok(())
}

pub(crate) fn note(message: impl AsRef<str>) {
    tell(Style::new(), "", message.as_ref());
}

pub(crate) fn warn(message: impl AsRef<str>) {
    tell(style::WARNING, "wakeline: ", message.as_ref());
}

pub(crate) fn error(error: &anyhow::Error) {
    tell(style::FAILURE, "error: ", format!("{error:#}").trim_end());
}

fn tell(style: Style, label: &str, message: &str) {
    // With the terminal gone there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{}{}", style::paint(style, label), text::block(message));
}
