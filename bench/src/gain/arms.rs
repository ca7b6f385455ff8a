//! Has the agent try one task in each of the three ways.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use wakeline_e2e::Sandbox;

use super::FOLDER;
use super::results::{Row, Score};
use super::task::Task;
use crate::servers::query;

/// For blind restarts and for healing alike.
pub(super) const STARTS: u32 = 3;

/// Wakeline quotes the check's command to the model, so that must give nothing away.
const CHECK: &str = "check-task";
const CHECK_SCRIPT: &str = "#!/bin/sh\nexec sh \"$CONFINE\" \"$TASK_CHECK\"\n";

/// With which `wakeline run` says that a check still fails, or that it stopped the agent.
const HALTED: i32 = 123;

pub(super) struct Arms<'a> {
    pub(super) wakeline: &'a Path,
    pub(super) endpoint: &'a str,
    pub(super) key: &'a str,
    pub(super) model: &'a str,
}

/// A folder that is set up for a task. Its files stay from one start to the next.
struct Desk<'a> {
    arms: &'a Arms<'a>,
    task: &'a Task,
    sandbox: Sandbox,
}

/// A line of the agent's tally.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Start {},
    Reply { input: u64, output: u64 },
    Failure(String),
}

impl Arms<'_> {
    pub(super) fn compare(&self, task: &Task) -> Result<Row> {
        // With the same seeds, the first of the blind starts is the unaided run.
        let desk = Desk::new(self, task)?;
        let unaided = desk.start_unaided()?;
        let mut blind = unaided;
        while !blind.is_solved && blind.starts < STARTS {
            blind = desk.start_unaided()?;
        }
        let desk = Desk::new(self, task)?;
        let (healed, actions) = (desk.start_healed()?, desk.actions()?);
        let (model, task) = (self.model.to_owned(), task.name.clone());
        Ok(Row { model, task, unaided, blind, healed, actions })
    }
}

impl<'a> Desk<'a> {
    fn new(arms: &'a Arms<'a>, task: &'a Task) -> Result<Self> {
        let desk = Self { arms, task, sandbox: Sandbox::try_new()? };
        let check = desk.sandbox.scratch().join(CHECK);
        fs::write(&check, CHECK_SCRIPT)?;
        fs::set_permissions(check, Permissions::from_mode(0o755))?;
        run(desk.command("sh").arg(confine()).arg(task.setup()), &[0])?;
        Ok(desk)
    }

    fn start_unaided(&self) -> Result<Score> {
        self.start(self.command("python3"))
    }

    fn start_healed(&self) -> Result<Score> {
        let mut run = self.command(self.arms.wakeline);
        run.args(["run", "--heal", "--check", CHECK, "--attempts", &STARTS.to_string()]);
        run.args(["--", "python3"]);
        self.start(run)
    }

    /// The score counts all starts so far.
    fn start(&self, mut python: Command) -> Result<Score> {
        let (tally, Task { seed, goal, .. }) = (self.sandbox.scratch().join("tally"), self.task);
        python.arg(Path::new(FOLDER).join("agent.py")).args([self.arms.model, &seed.to_string()]);
        run(python.arg(&tally).arg(goal), &[0, HALTED])?;

        let is_solved = self.command(CHECK).output()?.status.success();
        let mut score = Score { is_solved, ..Score::default() };
        for line in fs::read_to_string(tally)?.lines() {
            match serde_json::from_str(line)? {
                Entry::Start {} => score.starts += 1,
                Entry::Reply { input, output } => {
                    score.input_tokens += input;
                    score.output_tokens += output;
                }
                Entry::Failure(cause) => bail!("the model gave no reply: {cause}"),
            }
        }
        Ok(score)
    }

    fn actions(&self) -> Result<Vec<String>> {
        let shown = query(&self.sandbox, self.arms.wakeline, &["show", "last"])?;
        let steps = shown["steps"].as_array().context("`show` gave no steps")?;
        let actions = steps.iter().filter(|step| step["kind"] == "heal");
        Ok(actions.filter_map(|step| step["name"].as_str()).map(str::to_owned).collect())
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.sandbox.command(program.as_ref());
        command
            .env("PATH", format!("{}:/usr/bin:/bin", self.sandbox.scratch().display()))
            .env("CONFINE", confine())
            .env("TASK_CHECK", self.task.check())
            .env("OPENAI_BASE_URL", self.arms.endpoint)
            .env("OPENAI_API_KEY", self.arms.key)
            .stdin(Stdio::null());
        command
    }
}

fn confine() -> PathBuf {
    Path::new(FOLDER).join("confine.sh")
}

fn run(command: &mut Command, good_codes: &[i32]) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    let is_good = output.status.code().is_some_and(|code| good_codes.contains(&code));
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(is_good, "{program} ended with {}:\n{said}", output.status);
    Ok(())
}
