//! A small shell task, and the scripts that set it up and check it.

use anyhow::Result;
use serde::Deserialize;

const PRELUDE: &str = include_str!("../../heal/prelude.sh");

#[derive(Deserialize)]
pub(super) struct Task {
    pub(super) name: String,
    pub(super) seed: u32,
    pub(super) goal: String,
    setup: String,
    check: String,
    #[cfg(test)]
    solution: String,
}

#[derive(Deserialize)]
struct Tasks {
    tasks: Vec<Task>,
}

impl Task {
    pub(super) fn all() -> Result<Vec<Self>> {
        Ok(toml::from_str::<Tasks>(include_str!("../../heal/tasks.toml"))?.tasks)
    }

    pub(super) fn setup(&self) -> String {
        format!("set -e\n{PRELUDE}{}", self.setup)
    }

    pub(super) fn check(&self) -> String {
        format!("{PRELUDE}{}", self.check)
    }
}

#[cfg(test)]
mod tests {
    use wakeline_e2e::Sandbox;

    use super::*;

    #[test]
    fn each_check_fails_at_the_start_and_passes_after_the_solution() {
        let tasks = Task::all().unwrap();
        assert!(tasks.len() >= 20);
        for task in tasks {
            let sandbox = Sandbox::new();
            let passes = [task.setup(), task.check(), task.solution.clone(), task.check()]
                .map(|script| sandbox.command("bash").args(["-c", &script]).output().unwrap())
                .map(|output| output.status.success());
            assert_eq!(passes, [true, false, true, true], "{}", task.name);
        }
    }
}
