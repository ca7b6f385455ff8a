//! Holds a text against all the rules at once, as nearly no text matches any.

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, MatchKind, PatternSet};

use super::rules::{self, Rule};

#[derive(Clone)]
pub(super) struct RuleSet {
    rules: Vec<Rule>,
    /// `None` if they are too many for one search.
    all: Option<Regex>,
    is_built_in: bool,
}

impl RuleSet {
    /// The built-in rules, and `extra`.
    pub(super) fn new(extra: Vec<Rule>) -> Self {
        let is_built_in = extra.is_empty();
        let rules = Vec::from_iter(Rule::credentials().chain(extra));
        let patterns = Vec::from_iter(rules.iter().map(|rule| rule.pattern.as_str()));
        let config = Regex::config()
            .match_kind(MatchKind::All)
            .which_captures(WhichCaptures::Implicit)
            // Their openings are so many that searching for those first is slower.
            .auto_prefilter(false);
        let all = Regex::builder().configure(config).build_many(&patterns).ok();
        Self { rules, all, is_built_in }
    }

    /// Those whose pattern is somewhere in the text.
    pub(super) fn matching(&self, text: &str) -> Vec<&Rule> {
        let Some(all) = &self.all else { return self.rules.iter().collect() };
        // Asking whether is faster than asking which.
        if (self.is_built_in && rules::is_plain(text)) || !all.is_match(text) {
            return Vec::new();
        }
        let mut matched = PatternSet::new(all.pattern_len());
        all.which_overlapping_matches(&Input::new(text), &mut matched);
        matched.iter().map(|id| &self.rules[id.as_usize()]).collect()
    }
}
