//! A line of JSON for each finished task, so that a run can go on where it stopped.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::arms::STARTS;
use super::task::Task;
use crate::report::Table;

const ARMS: [&str; 3] = ["Unaided", "Blind restarts", "Healed"];

/// Those of one model.
pub(super) struct Results {
    file: File,
    model: String,
    rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) model: String,
    pub(super) task: String,
    pub(super) unaided: Score,
    pub(super) blind: Score,
    pub(super) healed: Score,
    /// What healing did, in order.
    pub(super) actions: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Score {
    pub(super) is_solved: bool,
    pub(super) starts: u32,
    pub(super) input_tokens: u64,
    pub(super) output_tokens: u64,
}

impl Results {
    pub(super) fn open(path: &Path, model: &str) -> Result<Self> {
        let read = || {
            let file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
            let text = io::read_to_string(&file)?;
            let mut rows: Vec<Row> =
                text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
            rows.retain(|row| row.model == model);
            anyhow::Ok(Self { file, model: model.to_owned(), rows })
        };
        read().with_context(|| format!("cannot use the results in {}", path.display()))
    }

    pub(super) fn has(&self, task: &Task) -> bool {
        self.rows.iter().any(|row| row.task == task.name)
    }

    pub(super) fn add(&mut self, row: Row) -> Result<()> {
        self.file.write_all((serde_json::to_string(&row)? + "\n").as_bytes())?;
        self.rows.push(row);
        Ok(())
    }

    pub(super) fn solved(&self) -> Vec<[bool; 3]> {
        self.rows.iter().map(|row| row.scores().map(|score| score.is_solved)).collect()
    }

    pub(super) fn totals(&self) -> Table<6> {
        let caption = format!(
            "{} tasks for {}, with up to {STARTS} starts. A task is spoiled if it was solved \
             unaided, and not in this arm.",
            self.rows.len(),
            self.model
        );
        let header = ["Arm", "Solved", "Spoiled", "Starts", "Input tokens", "Output tokens"];
        let mut table = Table::new("Healing", caption, header);
        for (arm, name) in ARMS.into_iter().enumerate() {
            let total = |figure: fn(&Row, Score) -> u64| {
                self.rows.iter().map(|row| figure(row, row.scores()[arm])).sum::<u64>().to_string()
            };
            table.push([
                name.to_owned(),
                total(|_, score| score.is_solved.into()),
                total(|row, score| (row.unaided.is_solved && !score.is_solved).into()),
                total(|_, score| score.starts.into()),
                total(|_, score| score.input_tokens),
                total(|_, score| score.output_tokens),
            ]);
        }
        table
    }

    pub(super) fn by_task(&self) -> Table<5> {
        let caption = "The start with which each task was solved.".to_owned();
        let header = ["Task", ARMS[0], ARMS[1], ARMS[2], "Actions"];
        let mut table = Table::new("Healing by task", caption, header);
        for row in &self.rows {
            let cell =
                |it: Score| if it.is_solved { it.starts.to_string() } else { "-".to_owned() };
            let [unaided, blind, healed] = row.scores().map(cell);
            table.push([row.task.clone(), unaided, blind, healed, row.actions.join(", ")]);
        }
        table
    }
}

impl Row {
    fn scores(&self) -> [Score; 3] {
        [self.unaided, self.blind, self.healed]
    }
}

#[cfg(test)]
mod tests {
    use wakeline_e2e::Sandbox;

    use super::*;

    fn row(model: &str, task: &Task, solved: [bool; 3]) -> Row {
        let [unaided, blind, healed] = solved.map(|is_solved| Score {
            is_solved,
            starts: 1,
            input_tokens: 50,
            output_tokens: 4,
        });
        let (model, task) = (model.to_owned(), task.name.clone());
        Row { model, task, unaided, blind, healed, actions: Vec::new() }
    }

    #[test]
    fn a_later_run_goes_on_from_its_own_models_rows_and_counts_what_was_spoiled() {
        let (sandbox, tasks) = (Sandbox::new(), Task::all().unwrap());
        let path = sandbox.scratch().join("results");
        let mut earlier = Results::open(&path, "small").unwrap();
        earlier.add(row("small", &tasks[0], [true, true, false])).unwrap();
        earlier.add(row("large", &tasks[1], [true; 3])).unwrap();

        let mut later = Results::open(&path, "small").unwrap();
        assert!(later.has(&tasks[0]) && !later.has(&tasks[1]));
        later.add(row("small", &tasks[1], [false, false, true])).unwrap();
        assert!(later.totals().to_string().replace(' ', "").ends_with("|Healed|1|1|2|100|8|\n"));
    }
}
