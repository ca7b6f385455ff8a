//! What a call is sent beside its messages: tools and settings.

use std::collections::HashSet;
use std::hash::Hash;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::{ToolDefinition, estimate};

use crate::fingerprint::fingerprint;

/// The settings that providers write into the prompt, or choose a cache by.
const CACHED_SETTINGS: [&str; 9] = [
    "tool_choice",
    "thinking",
    "reasoning",
    "reasoning_effort",
    "output_config",
    "response_format",
    "text",
    "prompt_cache_key",
    "cache_control",
];

const MOST_NAMES: usize = 4;

pub struct Toolset {
    identity: u64,
    /// Each name with a fingerprint of its definition. `None` if they were not kept.
    tools: Option<Vec<(String, u64)>>,
    pub(in crate::insights) tokens: Option<u64>,
}

/// All is empty where the definitions were not kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ToolChanges {
    pub added: Vec<String>,
    pub dropped: Vec<String>,
    pub rewritten: Vec<String>,
    pub reordered: bool,
}

/// A fingerprint for each of [`CACHED_SETTINGS`]. `None` if they were not kept.
#[derive(Default)]
pub struct Settings(Option<[u64; CACHED_SETTINGS.len()]>);

impl Toolset {
    pub fn new(definitions: &[ToolDefinition]) -> Self {
        let tokens = |tool: &ToolDefinition| {
            let schema = tool.parameters.as_ref().map(Value::to_string);
            let texts = [Some(&tool.name), tool.description.as_ref(), schema.as_ref()];
            texts.into_iter().flatten().map(|text| estimate::of_text(text)).sum::<u64>()
        };
        let tools = Vec::from_iter(definitions.iter().map(|it| (it.name.clone(), fingerprint(it))));
        Self {
            identity: fingerprint(&tools),
            tools: Some(tools),
            tokens: Some(definitions.iter().map(tokens).sum()),
        }
    }

    pub fn withheld(digests: impl Hash) -> Self {
        Self { identity: fingerprint(&digests), tools: None, tokens: None }
    }

    pub(super) fn changes_since(&self, earlier: &Self) -> Option<ToolChanges> {
        if self.identity == earlier.identity {
            return None;
        }
        let (Some(new), Some(old)) = (&self.tools, &earlier.tools) else {
            return Some(ToolChanges::default());
        };
        let ((kept, added), (kept_before, dropped)) = (split(new, old), split(old, new));
        let (names, definitions): (HashSet<_>, HashSet<_>) =
            (kept.iter().collect(), old.iter().collect());
        let rewritten =
            new.iter().filter(|tool| names.contains(&tool.0) && !definitions.contains(tool));
        Some(ToolChanges {
            rewritten: rewritten.map(|(name, _)| name.clone()).collect(),
            reordered: kept != kept_before,
            added,
            dropped,
        })
    }
}

/// The names that `others` has too, and the rest.
fn split(tools: &[(String, u64)], others: &[(String, u64)]) -> (Vec<String>, Vec<String>) {
    let others: HashSet<&str> = others.iter().map(|(name, _)| name.as_str()).collect();
    tools.iter().map(|(name, _)| name.clone()).partition(|name| others.contains(name.as_str()))
}

impl std::fmt::Display for ToolChanges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lists =
            [("added", &self.added), ("dropped", &self.dropped), ("rewritten", &self.rewritten)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let mut said = Vec::from_iter(lists.map(|(how, names)| format!("{} {how}", listed(names))));
        said.extend(self.reordered.then(|| "reordered".to_owned()));
        f.write_str("the tools changed")?;
        if said.is_empty() { Ok(()) } else { write!(f, " ({})", said.join("; ")) }
    }
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMES) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

impl Settings {
    pub fn new(settings: &Value) -> Self {
        Self(Some(CACHED_SETTINGS.map(|name| fingerprint(&settings[name]))))
    }

    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<&'static str> {
        let pairs = self.0.iter().flatten().zip(earlier.0.iter().flatten());
        let changed = pairs.zip(CACHED_SETTINGS).filter(|((new, old), _)| new != old);
        changed.map(|(_, name)| name).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    /// Only the first has a description.
    fn toolset(numbers: Range<u32>) -> Toolset {
        let first = numbers.start;
        let tool = |number: u32| ToolDefinition {
            name: number.to_string(),
            description: (number == first).then(|| "First".to_owned()),
            parameters: None,
        };
        Toolset::new(&Vec::from_iter(numbers.map(tool)))
    }

    #[test]
    fn changes_are_found_among_very_many_tools() {
        let changes = toolset(1..20_001).changes_since(&toolset(0..20_000)).unwrap();
        assert_eq!(changes.to_string(), "the tools changed (20000 added; 0 dropped; 1 rewritten)");
    }
}
