//! Token counts. Exporters copy their provider's, which may leave out the cache or the reasoning.

use wakeline_model::{Pass, Usage};

use crate::json::Read;
use crate::otlp::draft::Draft;
use crate::otlp::field::Field;
use crate::providers::parts::only_pass;

/// Empty if the record has no counts.
pub(super) fn passes(draft: &mut Draft<'_>) -> Vec<Pass> {
    let mut count = |field| draft.take(field).count();
    let usage = Usage {
        input_tokens: count(Field::InputTokens),
        output_tokens: count(Field::OutputTokens),
        cache_read_tokens: count(Field::CacheReadTokens),
        cache_write_tokens: count(Field::CacheWriteTokens),
        reasoning_tokens: count(Field::ReasoningTokens),
    };
    let usage = inclusive(usage, count(Field::TotalTokens));
    let hour_cache_write_tokens = count(Field::HourCacheWriteTokens).filter(|it| *it > 0);
    only_pass(Pass { usage, hour_cache_write_tokens, ..Pass::default() })
}

/// A part was left out if it is larger than its whole, or is just what the total has more.
fn inclusive(usage: Usage, total: Option<u64>) -> Usage {
    let missing = total.zip(usage.total_tokens()).map_or(0, |(all, sum)| all.saturating_sub(sum));
    let [read, written, reasoning] =
        [usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens]
            .map(Option::unwrap_or_default);
    let cached = read.saturating_add(written);
    let including = |part: u64| {
        let is_missing = missing == part || missing == cached.saturating_add(reasoning);
        move |whole: u64| {
            if whole < part || is_missing { whole.saturating_add(part) } else { whole }
        }
    };
    Usage {
        input_tokens: usage.input_tokens.map(including(cached)),
        output_tokens: usage.output_tokens.map(including(reasoning)),
        ..usage
    }
}
