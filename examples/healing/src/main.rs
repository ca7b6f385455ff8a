//! An agent that does a task with shell commands, and heals itself: it retries its model, is told
//! when it is stuck, and puts the files back if it gets nowhere. It runs whatever its model says.

mod model;

use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use wakeline::checkpoints::Workspace;
use wakeline::replan::{Advice, Replanner};

use self::model::Model;

const MOST_STEPS: usize = 40;
const RULES: &str = "You work in a shell. Reply with one command after `RUN: `, and you get its \
    output. When the task is done, reply with your answer instead.";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let task = std::env::args().nth(1).context("give the task as an argument")?;
    let workspace = Workspace::open(".")?;
    let start = workspace.checkpoint(&task)?;
    match work(&Model::from_environment(), &task).await {
        Ok(answer) => {
            println!("{answer}");
            for change in workspace.changes_since(&start)? {
                println!("{:?} {}", change.kind, change.path.display());
            }
            Ok(())
        }
        Err(error) => {
            if let Some(undo) = workspace.restore(&start)?.undo {
                eprintln!("The files are back as they were. Checkpoint {undo} has the attempt.");
            }
            Err(error)
        }
    }
}

async fn work(model: &Model, task: &str) -> Result<String> {
    let mut messages = vec![message("system", RULES), message("user", task)];
    let mut replanner = Replanner::new(task);
    for _ in 0..MOST_STEPS {
        let reply = model.ask(&messages).await?;
        let Some((_, command)) = reply.split_once("RUN: ") else { return Ok(reply) };
        let (has_succeeded, mut output) = shell(command)?;
        let result = if has_succeeded { Ok(output.as_str()) } else { Err(output.as_str()) };
        match replanner.after_tool("shell", command, result) {
            Advice::Replan(trouble) => output = format!("{output}\n{}", trouble.note()),
            Advice::HandOver { reason, .. } => bail!(reason),
            _ => {}
        }
        messages
            .extend([message("assistant", &reply), message("user", &format!("Output: {output}"))]);
    }
    bail!("not done after {MOST_STEPS} steps")
}

fn shell(command: &str) -> Result<(bool, String)> {
    let output = Command::new("sh").args(["-c", command]).output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok((output.status.success(), text))
}

fn message(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}
