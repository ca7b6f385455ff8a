//! A check that is a shell command.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::time::timeout;
use wakeline_heal::verify::Grade;

use super::Site;
use super::output::Output;

/// For output that a process outside the group keeps open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

/// Is killed when dropped, so that nothing outlives its check.
struct Group(Option<Pid>);

pub(super) async fn run(
    script: &str,
    site: &Site,
    patience: Duration,
    mut output: Output<'_>,
) -> (Grade, String) {
    let (mut child, pipe) = match spawn(script, site) {
        Ok(started) => started,
        Err(error) => return (Grade::Failed(format!("it cannot start: {error}")), String::new()),
    };
    let group = Group(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
    let ended = {
        let mut reading = std::pin::pin!(read(pipe, &mut output));
        let mut ending = std::pin::pin!(timeout(patience, child.wait()));
        tokio::select! {
            () = &mut reading => ending.await,
            ended = &mut ending => {
                drop(group);
                let _ = timeout(LAST_OUTPUT, reading).await;
                ended
            }
        }
    };
    let grade = match ended {
        Ok(Ok(status)) => grade(status),
        Ok(Err(error)) => Grade::Failed(format!("its end was not seen: {error}")),
        Err(_) => Grade::Failed(format!("it timed out after {patience:?}")),
    };
    (grade, output.finish())
}

/// Both of its outputs go to one pipe, which keeps their order.
fn spawn(script: &str, site: &Site) -> io::Result<(Child, Receiver)> {
    let (reader, writer) = io::pipe()?;
    let reader = Receiver::from_owned_fd(reader.into())?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).current_dir(&site.workspace).process_group(0);
    command.env_clear().envs(site.environment.iter());
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    Ok((command.spawn()?, reader))
}

async fn read(mut pipe: Receiver, output: &mut Output<'_>) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        output.push(&buffer[..length]);
    }
}

fn grade(status: ExitStatus) -> Grade {
    match (status.code(), status.signal().unwrap_or_default()) {
        (Some(0), _) => Grade::Passed,
        (Some(code), _) => Grade::Failed(format!("it exited with code {code}")),
        (None, signal) => Grade::Failed(format!("it was killed by signal {signal}")),
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}
