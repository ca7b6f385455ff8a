//! Interruptions. Each type has a run that raises it, and one much like it that must not.

mod calls;
mod checks;
mod commands;
mod corpus;
mod costs;
mod loops;
mod prose;
mod run;
mod settings;
mod stories;
mod tools;

use serde_json::Value;

use self::run::Run;
use crate::import::jsonl;
use crate::support::User;

impl User {
    fn import_runs<'a>(&self, runs: impl IntoIterator<Item = (&'a str, &'a Run)>) {
        let rows = Vec::from_iter(runs.into_iter().map(|(name, run)| run.row(name)));
        self.save("runs.jsonl", jsonl(&rows));
        self.import();
    }

    /// The earliest first.
    fn interruptions(&self) -> Vec<Value> {
        let mut all = self.json(&["interruption", "list", "--limit", "0"]);
        all.as_array_mut().unwrap().drain(..).rev().collect()
    }

    /// Each interruption as its type, the number of its step, and those of its evidence.
    fn flagged(&self, session: &str) -> Vec<String> {
        let shown = self.json(&["show", session]);
        let steps = shown["steps"].as_array().unwrap();
        let number = |id: &Value| steps.iter().position(|step| step["id"] == *id).unwrap() + 1;
        let describe = |found: &Value| {
            let evidence = Vec::from_iter(found["steps"].as_array().unwrap().iter().map(number));
            format!(
                "{} at {} {evidence:?}",
                found["type"].as_str().unwrap(),
                number(&found["step_id"])
            )
        };
        let mut all =
            Vec::from_iter(shown["interruptions"].as_array().unwrap().iter().map(describe));
        all.sort();
        all
    }
}

/// The types in a session, in the order of the alphabet.
fn types_in(all: &[Value], session: &str) -> String {
    let own = all.iter().filter(|found| found["session_id"] == session);
    let mut types = Vec::from_iter(own.map(|found| found["type"].as_str().unwrap()));
    types.sort();
    types.join(" ")
}

/// Each run raises just the types beside it, whether or not its content is kept.
#[track_caller]
fn check(cases: &[(&str, Run, &str)]) {
    for settings in ["", "content = 'metadata'"] {
        check_with(settings, cases);
    }
}

#[track_caller]
fn check_with(settings: &str, cases: &[(&str, Run, &str)]) {
    let me = User::with_settings(settings);
    me.import_runs(cases.iter().map(|(name, run, _)| (*name, run)));
    assert_eq!(me.json(&["sessions", "--limit", "0"]).as_array().unwrap().len(), cases.len());
    let all = me.interruptions();
    let found = cases.iter().map(|(name, _, expected)| (*name, types_in(&all, name), *expected));
    let wrong = Vec::from_iter(found.filter(|(_, found, expected)| found != expected));
    assert!(wrong.is_empty(), "with `{settings}`, as (run, found, expected): {wrong:#?}");
}
