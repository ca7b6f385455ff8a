//! Rules on sessions that healing has paused or stopped.

use anyhow::Result;
use wakeline_model::Details;

use super::{Look, Watch};
use crate::alert::AlertKind;
use crate::alert::journal::Halt;

pub(super) struct Halts;

impl Watch for Halts {
    fn look(&mut self, look: &mut Look<'_, '_>) -> Result<()> {
        for news in look.news.clone() {
            for Halt { kind, step, details } in news.arrivals.iter().flat_map(|it| &it.halt) {
                let details = look.reader.step_details(details.as_slice())?;
                if details.attributes.get("by").is_none_or(|by| by != "person") {
                    let summary = summary(*kind, &details);
                    let alert = look.alert(*kind, summary, &news.session, Some(step));
                    look.find_once(&[step.as_str()], alert);
                }
            }
        }
        Ok(())
    }
}

/// The payload policy may withhold the reason.
fn summary(kind: AlertKind, details: &Details) -> String {
    let why = details.input.as_str().map(|why| format!(": {why}")).unwrap_or_default();
    format!("Wakeline has {kind} the session{why}")
}
