//! What each session adds up to. Pricing a month of calls takes long, so the sums are noted in the
//! store, and hold until the session or the prices change.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tracing::debug;
use wakeline_analyze::metrics::Spend;
use wakeline_model::prices::Prices;
use wakeline_model::{Session, Step, StepKind};
use wakeline_store::Listing;

use super::stats::Plans;
use super::{Reader, SessionFilter, SessionView};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sums {
    /// The [`pricing`] that they were worked out with.
    pricing: String,
    pub(super) tool_calls: u64,
    pub(super) stints: Vec<Stint>,
    #[serde(default, skip_serializing_if = "Plans::is_empty")]
    pub(super) plans: Plans,
}

/// One model's calls on one local day, so that a report by whole days need price none again.
/// Replayed calls have stints of their own.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Stint {
    pub(super) model: Option<String>,
    /// When the first of them started, and the last.
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    pub(super) spend: Spend,
}

impl Sums {
    pub(super) fn view(&self, session: Session, now: Timestamp) -> SessionView {
        let totals = self.stints.iter().map(|stint| stint.spend.totals).sum();
        SessionView::new(session, totals, self.tool_calls, now)
    }
}

impl Reader {
    pub(super) fn summed_sessions(&self, filter: &SessionFilter) -> Result<Vec<(Session, Sums)>> {
        let (mut summed, mut memos) = (Vec::new(), Vec::new());
        let with_sums = |Listing { session, edition, memo }| {
            let noted = memo.and_then(|memo: String| serde_json::from_str::<Sums>(&memo).ok());
            (session, edition, noted.filter(|sums| sums.pricing == self.pricing))
        };
        let all = Vec::from_iter(self.listings(filter)?.into_iter().map(with_sums));
        let lacking = all.iter().filter(|(.., noted)| noted.is_none());
        self.store.read_ahead(&Vec::from_iter(lacking.map(|(_, edition, _)| *edition)))?;
        for (session, edition, noted) in all {
            let sums = match noted {
                Some(sums) => sums,
                None => {
                    let (calls, tool_calls) = self.store.usage(edition)?;
                    let sums =
                        Sums { tool_calls, ..self.sum_up_under(self.plans(&calls)?, &calls) };
                    memos.push((edition, serde_json::to_string(&sums)?));
                    sums
                }
            };
            summed.push((session, sums));
        }
        if let Err(error) = self.store.keep_memos(&memos) {
            debug!(%error, "the sums are not noted, and will be worked out again");
        }
        Ok(summed)
    }

    /// Without asking which calls were under a subscription.
    pub(super) fn sum_up(&self, steps: &[Step]) -> Sums {
        self.sum_up_under(Plans::default(), steps)
    }

    fn sum_up_under(&self, plans: Plans, steps: &[Step]) -> Sums {
        let (mut stints, zone) = (BTreeMap::new(), TimeZone::system());
        for (step, call) in steps.iter().filter_map(|step| Some((step, step.call()?))) {
            let at = step.started_at;
            let new = || Stint {
                model: call.model.clone(),
                first: at,
                last: at,
                spend: Spend::default(),
            };
            let key = (&call.model, zone.to_datetime(at).date(), call.is_replayed);
            let stint = stints.entry(key).or_insert_with(new);
            stint.last = at;
            stint.spend += self.spend(step, &plans);
        }
        Sums {
            pricing: self.pricing.clone(),
            tool_calls: steps.iter().filter(|step| step.kind() == StepKind::Tool).count() as u64,
            stints: stints.into_values().collect(),
            plans,
        }
    }
}

/// Changes with the user's prices, and with the program, which holds the bundled ones.
pub(super) fn pricing(prices: &Prices) -> String {
    let program = std::env::current_exe().and_then(|path| path.metadata());
    let program = program.map(|file| (file.len(), file.modified().ok())).ok();
    let all = format!("{} {program:?} {}", env!("CARGO_PKG_VERSION"), prices.fingerprint());
    blake3::hash(all.as_bytes()).to_hex()[..16].to_owned()
}
