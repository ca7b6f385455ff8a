//! A table of `[[heal.approve.rules]]`.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_analyze::{command_of, strings};
use wakeline_model::ToolCall;
use wildmatch::WildMatch;

use super::Doubt;

/// It holds a call that fits all that it names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Table")]
pub struct Rule(Table);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    name: Option<String>,
    /// A glob, in any case.
    tool: Option<String>,
    command: Option<Pattern>,
    arguments: Option<Pattern>,
}

/// `^` and `$` hold at each line.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl Rule {
    pub(super) fn has_pattern(&self) -> bool {
        self.0.command.is_some() || self.0.arguments.is_some()
    }

    pub(super) fn doubt(&self, call: &ToolCall) -> Option<Doubt> {
        let Table { tool, command, arguments, .. } = &self.0;
        // A script may call its shell in ways that are not recognised, so it is read whole too.
        let script = call.arguments.as_str().or(call.arguments["input"].as_str());
        let run = command_of(call);
        let fits = tool.as_ref().is_none_or(|glob| fits_glob(glob, &call.name))
            && command.as_ref().is_none_or(|it| it.is_in(run.as_deref().into_iter().chain(script)))
            && arguments.as_ref().is_none_or(|it| it.is_in_json(&call.arguments));
        let shown = match call.arguments.as_str() {
            Some(script) => Some(script.to_owned()),
            None => run.filter(|_| arguments.is_none() && script.is_none()),
        };
        fits.then(|| Doubt {
            tool: call.name.clone(),
            call_id: call.id.clone(),
            command: shown.unwrap_or_else(|| call.arguments.to_string()),
            rule: self.name(),
        })
    }

    fn name(&self) -> String {
        let Table { name, tool, command, arguments } = &self.0;
        let patterns = [command, arguments].into_iter().flatten().map(|it| it.0.as_str());
        let described = || Vec::from_iter(tool.as_deref().into_iter().chain(patterns)).join(" ");
        name.clone().unwrap_or_else(described)
    }
}

fn fits_glob(glob: &str, name: &str) -> bool {
    WildMatch::new_case_insensitive(glob).matches(name)
}

impl TryFrom<Table> for Rule {
    type Error = &'static str;

    fn try_from(table: Table) -> Result<Self, Self::Error> {
        let rule = Self(table);
        let is_given = rule.0.tool.is_some() || rule.has_pattern();
        is_given.then_some(rule).ok_or("a rule needs `tool`, `command` or `arguments`")
    }
}

impl Pattern {
    fn is_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        texts.into_iter().any(|text| self.0.is_match(text))
    }

    fn is_in_json(&self, value: &Value) -> bool {
        self.is_in(strings(value)) || self.0.is_match(&value.to_string())
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        RegexBuilder::new(&source).multi_line(true).build().map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}
