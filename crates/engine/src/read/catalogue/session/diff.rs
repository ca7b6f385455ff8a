//! Two sessions side by side.

use anyhow::Result;
use wakeline_model::SessionId;

use crate::read::catalogue::{Catalogue, Missing};
use crate::read::diff::{Diff, Passage};
use crate::read::steps::find_step;

impl Catalogue {
    pub fn diff(&self, [a, b]: [&SessionId; 2], with_files: bool) -> Result<Diff> {
        let reader = self.readers.lend()?;
        let checkpoints = with_files.then(|| self.checkpoints()).transpose()?;
        reader.diff([reader.listing(a)?.session, reader.listing(b)?.session], checkpoints.as_ref())
    }

    /// Each step is an id or a number.
    pub fn diff_steps(&self, [a, b]: [(&SessionId, Option<&str>); 2]) -> Result<Vec<Passage>> {
        let reader = self.readers.lend()?;
        let find = |(session, step): (&SessionId, Option<&str>)| {
            let listing = reader.listing(session)?;
            let steps = self.trees.steps(&reader, &listing)?;
            let index = step.map(|step| find_step(&steps, session, step)).transpose();
            let index = index.map_err(|why| Missing(why.to_string()))?;
            anyhow::Ok((listing.session, index.map(|index| steps[index].clone())))
        };
        let ((a, in_a), (b, in_b)) = (find(a)?, find(b)?);
        reader.diff_steps([&a, &b], [in_a.as_ref(), in_b.as_ref()])
    }
}
