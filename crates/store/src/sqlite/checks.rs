//! How a session's checks stood at its end. Whether a check is hard is among its details, which
//! the fold does not read.

use std::collections::HashMap;

use wakeline_model::{Document, Step, StepStatus};

use super::codec::{self, nanos};
use super::queries::Queries;
use crate::{Checks, Edition, Result};

impl Queries<'_> {
    /// `None` with no hard check, or with one that is undecided.
    pub(super) fn checks(&self, edition: Edition) -> Result<Option<Checks>> {
        let sql = "SELECT body FROM steps WHERE session = ? AND kind = 'check' ORDER BY started_at";
        let runs: Vec<Step> = self.rows(sql, [edition.session.0], |row| codec::unpack(row, 0))?;
        let mut hard = Vec::new();
        for last in HashMap::<_, _>::from_iter(runs.iter().map(|it| (&it.name, it))).into_values() {
            if self.is_hard(last)? {
                hard.push(last);
            }
        }
        if hard.iter().any(|check| check.status == StepStatus::Error) {
            return Ok(Some(Checks::Failed));
        }
        // A run checks the workspace before its agent starts, which says nothing of the work.
        let start = self.start_of_work(edition)?;
        let passes =
            |it: &&Step| it.status == StepStatus::Ok && Some(nanos(it.started_at)) >= start;
        Ok((!hard.is_empty() && hard.iter().all(passes)).then_some(Checks::Passed))
    }

    /// It is, unless it says otherwise.
    fn is_hard(&self, check: &Step) -> Result<bool> {
        for digest in &check.remarks.details {
            let document = self.content(*digest)?.map(|it| serde_json::from_slice(&it));
            if let Some(Document::Details(details)) = document.transpose()?
                && let Some(is_hard) = details.attributes.get("hard")
            {
                return Ok(*is_hard != false);
            }
        }
        Ok(true)
    }

    fn start_of_work(&self, edition: Edition) -> Result<Option<i64>> {
        let sql =
            "SELECT min(started_at) FROM steps WHERE session = ? AND kind IN ('model', 'tool')";
        Ok(self.0.prepare_cached(sql)?.query_row([edition.session.0], |row| row.get(0))?)
    }
}
