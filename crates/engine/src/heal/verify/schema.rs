//! A check that is a JSON Schema.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use jsonschema::Validator;
use serde_json::Value;
use wakeline_heal::verify::Grade;

const MOST_FAULTS: usize = 10;

pub(super) struct Schema(Validator);

impl Schema {
    /// No `$ref` to another file or a URL is followed.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || {
            let json: Value = serde_json::from_slice(&std::fs::read(path)?)?;
            let options = jsonschema::options().offline().should_validate_formats(true);
            options.build(&json).map(Self).map_err(|error| anyhow!("{error}"))
        };
        read().with_context(|| format!("cannot use the schema {}", path.display()))
    }

    pub(super) fn test(&self, name: &str, text: &str) -> (Grade, String) {
        let json: Value = match serde_json::from_str(text) {
            Ok(json) => json,
            Err(error) => return (Grade::Failed(format!("{name} is not JSON")), error.to_string()),
        };
        let faults = self.0.iter_errors(&json).take(MOST_FAULTS);
        let faults = faults.map(|it| format!("${}: {}", it.instance_path(), it.masked()));
        match Vec::from_iter(faults).join("\n") {
            none if none.is_empty() => (Grade::Passed, none),
            faults => (Grade::Failed(format!("{name} does not fit the schema")), faults),
        }
    }
}
