//! `--format html`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context as _, Result, ensure};
use wakeline_engine::read::catalogue::Catalogue;

use super::Export;
use crate::snapshot;

const EXAMPLE: &str = "`wakeline export last --format html > session.html`";

pub(super) fn write(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    let Export { context, args, settings, .. } = export;
    let bundle = wakeline_dashboard::BUNDLE.context(
        "`--format html` needs the dashboard, and this Wakeline was built without it; \
         build it with the default features, or use `--format jsonl`",
    )?;
    ensure!(args.sessions.len() == 1, "a page holds exactly one session; name it, as in {EXAMPLE}");
    ensure!(!io::stdout().is_terminal(), "send the page to a file, as in {EXAMPLE}");
    let session = export.sessions()?.pop().context("the filters leave that session out")?;
    let catalogue = Catalogue::new(context.home.clone(), settings.clone());
    snapshot::write(bundle, &catalogue, &session.id, out)
}
