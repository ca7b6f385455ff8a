//! The way from a command to the dashboard: a server, a link to a page of it, and a browser.

pub(crate) mod browser;
mod launch;
mod link;
pub(crate) mod roster;

use anyhow::{Result, ensure};
use wakeline_engine::Home;

pub(crate) use self::link::{Link, Page};
use self::roster::Roster;
use crate::ui;

pub(crate) fn ensure_is_built() -> Result<()> {
    ensure!(
        wakeline_dashboard::BUNDLE.is_some(),
        "this build has no dashboard; build Wakeline with its default features, which needs Node"
    );
    Ok(())
}

/// A link to a server of this home, which is started if none runs.
pub(crate) fn reach(home: &Home) -> Result<Link> {
    let roster = Roster::lock(home)?;
    if let Some(link) = roster.link()? {
        return Ok(link.in_project(home.project()));
    }
    let link = launch::in_background(home, &roster)?;
    ui::note("Started a server in the background. `wakeline open --stop` stops it.");
    Ok(link.in_project(home.project()))
}
