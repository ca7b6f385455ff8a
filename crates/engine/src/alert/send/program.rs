//! Hands an alert to a command: on its standard input and in variables, and never in its arguments.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, Command};

use crate::alert::Alert;
use crate::alert::message::one_line;

const LONGEST_COMPLAINT: u64 = 4 << 10;
/// A child of the command may keep its standard error open.
const COMPLAINT_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub(crate) path: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: Option<PathBuf>,
}

/// A command that is given up on ends, with all that it started.
pub(crate) struct Running(pub(crate) Child);

impl Program {
    pub(super) async fn run(&self, alert: &Alert) -> Result<()> {
        let name = self.path.file_name().unwrap_or_default().display();
        let json = serde_json::to_string(alert)? + "\n";
        let mut child = self
            .start(alert)
            .with_context(|| format!("cannot start {name} (is it installed, and on PATH?)"))?;
        if let Some(mut input) = child.0.stdin.take() {
            // It need not read it.
            tokio::spawn(async move { input.write_all(json.as_bytes()).await });
        }
        let complaint = tokio::spawn(read_complaint(child.0.stderr.take()));
        let status = child.0.wait().await?;
        let complaint = tokio::time::timeout(COMPLAINT_PATIENCE, complaint).await;
        let complaint = complaint.ok().and_then(Result::ok).unwrap_or_default();
        ensure!(status.success(), "{name} failed with {status}: {complaint}");
        Ok(())
    }

    fn start(&self, alert: &Alert) -> io::Result<Running> {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).envs(variables(alert));
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        // The terminal may be an agent's: the command neither writes there nor hears its Ctrl-C.
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command.process_group(0).spawn().map(Running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

async fn read_complaint(errors: Option<ChildStderr>) -> String {
    let mut start = Vec::new();
    if let Some(mut errors) = errors {
        let _ = (&mut errors).take(LONGEST_COMPLAINT).read_to_end(&mut start).await;
        let _ = tokio::io::copy(&mut errors, &mut tokio::io::sink()).await;
    }
    String::from_utf8_lossy(&start).into_owned()
}

/// What is not known is empty.
fn variables(alert: &Alert) -> impl Iterator<Item = (String, String)> {
    let variables = [
        ("ID", Some(alert.id.clone())),
        ("RULE", Some(alert.rule.clone())),
        ("TYPE", Some(alert.kind.to_string())),
        ("SEVERITY", Some(alert.severity.to_string())),
        ("SUMMARY", Some(alert.summary.clone())),
        ("AGENT", alert.agent.clone()),
        ("SESSION", alert.session_id.as_ref().map(ToString::to_string)),
        ("STEP", alert.step_id.as_ref().map(ToString::to_string)),
        ("URL", alert.url.clone()),
    ];
    variables.into_iter().map(|(name, value)| {
        (format!("WAKELINE_ALERT_{name}"), one_line(&value.unwrap_or_default()))
    })
}
