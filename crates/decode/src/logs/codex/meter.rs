//! Finds each billed response once among Codex's counts.
//!
//! A `token_count` is repeated whenever the rate limits are, so it tells of a response only if its
//! running total has moved. Later versions tell of the same response in a `token_usage_record` too.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use wakeline_model::Usage;

use crate::json::Read;

#[derive(Default)]
pub(super) struct Meter {
    total: Option<Usage>,
    resets: u32,
    responses: HashSet<String>,
    /// How many responses of each size only one kind of line has told of so far.
    unpaired: HashMap<(Teller, (u64, u64)), usize>,
}

pub(super) enum Reading {
    Bill(Bill),
    /// The id of the response that was billed last.
    Twin(Option<String>),
    Nothing,
}

pub(super) struct Bill {
    pub(super) usage: Usage,
    pub(super) response: Option<String>,
    /// The running total with this response, which a fork's copy repeats whatever its times.
    pub(super) position: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Teller {
    Count,
    Record,
}

impl Teller {
    fn other(self) -> Self {
        match self {
            Self::Count => Self::Record,
            Self::Record => Self::Count,
        }
    }
}

impl Meter {
    /// `may_be_inherited` says that a first total can be all of an earlier thread's.
    pub(super) fn count(&mut self, info: &Value, may_be_inherited: bool) -> Reading {
        let (stated, last) = (usage(&info["total_token_usage"]), usage(&info["last_token_usage"]));
        let summed = || last.map(|last| self.total.unwrap_or_default() + last);
        let Some(total) = stated.or_else(summed) else { return Reading::Nothing };
        let earlier = self.total.replace(total);
        let before = earlier.unwrap_or_default();
        if size(total) == size(before) || (may_be_inherited && earlier.is_none() && last != stated)
        {
            return Reading::Nothing;
        }
        let is_reset = size(total) < size(before);
        self.resets += u32::from(is_reset);
        let usage = last.unwrap_or(if is_reset { total } else { growth(before, total) });
        self.bill(Teller::Count, Bill { usage, response: None, position: self.position(total) })
    }

    pub(super) fn record(&mut self, record: &Value) -> Reading {
        let response = record["response_id"].string();
        let is_new = response.clone().is_none_or(|id| self.responses.insert(id));
        let Some(own) = usage(&record["usage"]).filter(|_| is_new) else { return Reading::Nothing };
        let position = match (usage(&record["thread_token_usage"]), &response) {
            (Some(total), _) => self.position(total),
            (None, Some(response)) => response.clone(),
            (None, None) => self.position(self.total.unwrap_or_default() + own),
        };
        self.bill(Teller::Record, Bill { usage: own, response, position })
    }

    /// Both lines of a response come before the next begins.
    pub(super) fn begin_response(&mut self) {
        self.unpaired = HashMap::new();
    }

    fn bill(&mut self, teller: Teller, bill: Bill) -> Reading {
        let twins = self.unpaired.get_mut(&(teller.other(), size(bill.usage)));
        if let Some(twins) = twins.filter(|count| **count > 0) {
            *twins -= 1;
            return Reading::Twin(bill.response);
        }
        if size(bill.usage) == (0, 0) {
            return Reading::Nothing;
        }
        *self.unpaired.entry((teller, size(bill.usage))).or_default() += 1;
        Reading::Bill(bill)
    }

    fn position(&self, total: Usage) -> String {
        let (input, output) = size(total);
        format!("{}:{input}:{}:{output}", self.resets, total.cache_read_tokens.unwrap_or(0))
    }
}

/// Input includes the cache, and output the reasoning.
fn usage(counts: &Value) -> Option<Usage> {
    counts.filled().map(|counts| Usage {
        input_tokens: counts["input_tokens"].count(),
        output_tokens: counts["output_tokens"].count(),
        cache_read_tokens: counts
            .first_count(&["/cached_input_tokens", "/cache_read_input_tokens"]),
        cache_write_tokens: counts["cache_write_input_tokens"].count(),
        reasoning_tokens: counts["reasoning_output_tokens"].count(),
    })
}

fn size(usage: Usage) -> (u64, u64) {
    (usage.input_tokens.unwrap_or(0), usage.output_tokens.unwrap_or(0))
}

fn growth(before: Usage, after: Usage) -> Usage {
    let of = |count: fn(&Usage) -> Option<u64>| {
        count(&after).map(|after| after.saturating_sub(count(&before).unwrap_or(0)))
    };
    Usage {
        input_tokens: of(|it| it.input_tokens),
        output_tokens: of(|it| it.output_tokens),
        cache_read_tokens: of(|it| it.cache_read_tokens),
        cache_write_tokens: of(|it| it.cache_write_tokens),
        reasoning_tokens: of(|it| it.reasoning_tokens),
    }
}
