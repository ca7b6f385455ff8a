//! The figures of one session, as fine as any report groups them.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use wakeline_model::{Digest, Interruption, Session};

use super::{Deliveries, Figures, Pulse, Spend, Time, WordingId};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub rows: Vec<Row>,
    /// Of the calls that a replay served, and their tools. They only repeat the original's, so no
    /// report counts them.
    pub replayed_rows: Vec<Row>,
    pub time: Time,
    pub pulse: Pulse,
    pub deliveries: Deliveries,
}

/// Model calls; or the calls of one tool, with their approvals.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub place: Place,
    /// Where the text of its wording is stored.
    pub pieces: Vec<Digest>,
    pub figures: Figures,
    /// Of the model calls that asked for its tool. Those have a row of their own too.
    pub callers: Spend,
    /// Of those that had asked for no other tool first, so that a sum over tools has each once.
    pub own_callers: Spend,
    /// When its first step started, and its last, in Unix milliseconds.
    pub(super) seen: (i64, i64),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Of a tool, the model that asked for it.
    pub model: Option<String>,
    pub tool: Option<String>,
    /// Of the system prompt or of the tool, if the sheet was made for their versions.
    pub wording: Option<WordingId>,
    /// Who had that wording, unless it was the main conversation: a sub-agent, or side calls.
    pub role: Option<String>,
}

impl Sheet {
    /// Whether its session is a replay that did nothing of its own.
    pub fn only_repeats(&self, session: &Session) -> bool {
        self.rows.is_empty() && (session.is_replay() || !self.replayed_rows.is_empty())
    }

    /// Leaves only the rows and the pulse of the models that are `wanted`.
    pub fn keep_models(&mut self, wanted: impl Fn(&Option<String>) -> bool) {
        self.rows.retain(|row| wanted(&row.place.model));
        self.pulse.0.retain(|model, _| wanted(model));
    }

    /// Counts it in the row of its model or tool, or else of any model, that was in use then.
    pub fn blame(&mut self, interruption: &Interruption) {
        let at = interruption.at.as_millisecond();
        if self.rows.is_empty() {
            self.rows.push(Row { seen: (at, at), ..Row::default() });
        }
        let fit = |row: &&mut Row| {
            let Place { model, tool, .. } = &row.place;
            let subject = tool.as_ref().or(model.as_ref());
            let is_about = subject.is_some() && subject == interruption.subject.as_ref();
            let (first, last) = row.seen;
            let pause = at.saturating_sub(last).max(0);
            let calls = row.figures.spend.totals.model_calls + row.figures.tool_calls;
            (is_about, tool.is_none(), first <= at, Reverse(pause), calls)
        };
        if let Some(row) = self.rows.iter_mut().max_by_key(fit) {
            row.figures.interruptions += 1;
            row.figures.occurrences += interruption.count;
        }
    }
}
