//! Two sessions, A and B, side by side.
//!
//! `texts` reads what each step says, a `script` keeps prints of that, and `analyze` aligns those.

mod marks;
mod passages;
mod script;
mod tallies;
mod texts;
mod views;

use std::path::Path;

use anyhow::Result;
use wakeline_analyze::diff::{self, Pair};
pub use wakeline_analyze::diff::{Aspect, Line};
use wakeline_analyze::likeness::Likeness;
use wakeline_model::Session;

pub use self::passages::Passage;
use self::script::{Printer, Script};
pub use self::tallies::{CheckOutcome, CheckResult, Tally, Verdict};
pub use self::views::{Diff, PairState, PairView, Parting, SideView, StepLabel};
use super::Reader;
use crate::agents;
use crate::checkpoints::{Checkpoints, compare_results};

impl Reader {
    /// Without `checkpoints`, it compares no files.
    pub fn diff(&self, [a, b]: [Session; 2], checkpoints: Option<&Checkpoints>) -> Result<Diff> {
        let likeness = likeness([&a, &b]);
        let mut printer = Printer::new(self, &likeness);
        let scripts = [printer.script(&a)?, printer.script(&b)?];
        let share_folder = a.labels.folder == b.labels.folder;
        let pairs = diff::align(scripts.each_ref().map(Script::side), share_folder);
        let parting = diff::parting(&pairs).map(|at| self.parting([&a, &b], &scripts, &pairs, at));
        let parting = parting.transpose()?;

        let history = |session: &Session| {
            checkpoints.map_or(Ok(None), |it| it.history_if_any(self, session.clone()))
        };
        let histories = [history(&a)?, history(&b)?];
        let traces = [self.trace(a)?, self.trace(b)?];
        let (tools, interruptions) = (tallies::tools(&traces), tallies::interruptions(&traces));
        let checks = self.checks(&traces, &likeness)?;
        let [a, b] = traces.map(|trace| trace.session);
        Ok(Diff {
            a: SideView::new(a, &scripts[0], histories[0].is_some()),
            b: SideView::new(b, &scripts[1], histories[1].is_some()),
            parting,
            tools,
            interruptions,
            files: compare_results(histories.each_ref().map(Option::as_ref))?,
            checks,
            steps: pairs.into_iter().map(|pair| PairView::new(pair, &scripts)).collect(),
        })
    }

    fn parting(
        &self,
        sessions: [&Session; 2],
        scripts: &[Script; 2],
        pairs: &[Pair],
        pair: usize,
    ) -> Result<Parting> {
        let steps = [0, 1].map(|side| Some(&scripts[side].steps[pairs[pair].steps[side]?]));
        let [a, b] = diff::standing(pairs, pair).map(|index| Some(index? + 1));
        Ok(Parting { pair, a, b, difference: self.diff_steps(sessions, steps)? })
    }
}

/// A run in `a/shop/web` and one in `b/shop/web` are in two copies of `shop`, and may name either.
fn likeness(sessions: [&Session; 2]) -> Likeness {
    let folders = sessions.map(|session| session.labels.folder.as_deref().map(Path::new));
    let tops = match folders {
        [Some(a), Some(b)] if a != b => {
            let around = a.ancestors().zip(b.ancestors());
            around.take_while(|(a, b)| a.file_name() == b.file_name()).last()
        }
        _ => None,
    };
    let all = folders.into_iter().flatten().chain(tops.into_iter().flat_map(<[_; 2]>::from));
    Likeness::new(all.map(|folder| folder.to_string_lossy().into()), agents::volatile())
}
