//! `wakeline run --ebpf`: the run records, and the tracer is its child.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use wakeline_ebpf::census::Users;

use super::link::{self, Order};
use super::listener::{self, Listener, Notice};
use super::tracer::{self, Target, check_support};
use super::users::Account;
use crate::config::Settings;
use crate::pipeline::Handle;
use crate::recording::Recording;
use crate::run::{Environment, Traced};

/// With a tracer that hangs, the run starts and ends all the same.
const PATIENCE: Duration = Duration::from_secs(30);

/// A tracer that has been started, and waits for its settings.
pub struct Escort(Child);

/// One whose probes are on.
pub(crate) struct Escorting {
    /// Orders, and the answers to those that hold a process.
    link: Mutex<(ChildStdin, Receiver<()>)>,
    listened: oneshot::Receiver<Listened>,
    pipeline: Handle,
}

/// What there is once the tracer has ended.
struct Listened {
    listener: Listener,
    warnings: Vec<String>,
    until: Timestamp,
}

impl Escort {
    /// Starts `tracer`, which is to call [`Self::serve`], and then gives up this process's
    /// privileges: under `sudo`, it becomes the calling user. Call it before any thread starts.
    pub fn hire(mut tracer: Command) -> Result<Self> {
        check_support()?;
        tracer.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let child = tracer.spawn().context("cannot start the tracer")?;
        Account::calling().assume()?;
        Ok(Self(child))
    }

    /// The tracer's side, at standard input and output.
    pub fn serve() -> Result<()> {
        let users = Users::Only(vec![Account::calling().uid]);
        // The run waits for this pipe to close, and need not wait for the probes to be removed.
        let reports = File::from(rustix::io::dup(io::stdout())?);
        rustix::stdio::dup2_stdout(io::stderr())?;
        tracer::serve((users, Target::Held), io::stdin(), reports, &AtomicBool::new(false), || {});
        Ok(())
    }

    pub(crate) fn start(mut self, recording: &Recording, settings: &Settings) -> Result<Escorting> {
        let pipes = self.0.stdin.take().zip(self.0.stdout.take().map(BufReader::new));
        let (mut orders, mut reports) = pipes.context("no pipes")?;
        let mut listener = Listener::new(recording, settings, true)?;
        listener::begin(settings, &mut orders, &mut reports)?;
        let (release, released) = mpsc::channel();
        let (done, listened) = oneshot::channel();
        thread::spawn(move || {
            let mut warnings = Vec::new();
            listener.listen(reports, |notice| match notice {
                Notice::Released => _ = release.send(()),
                Notice::Warning(warning) => warnings.push(warning),
                Notice::Ready | Notice::Following { .. } => {}
            });
            let _ = done.send(Listened { listener, warnings, until: Timestamp::now() });
        });
        let link = Mutex::new((orders, released));
        Ok(Escorting { link, listened, pipeline: recording.pipeline() })
    }
}

impl Escorting {
    /// Has `spawn` start the command, which waits before its exec until the probes are on it.
    pub(crate) fn hold<T>(
        &self,
        mut command: Command,
        environment: &Environment,
        spawn: impl FnOnce(Command) -> io::Result<T>,
    ) -> io::Result<T> {
        let program = command.get_program().into();
        let search_path = environment.get("PATH").unwrap_or_default().to_owned();
        let (mut gate, link) = (wait_before_exec(&mut command)?, &self.link);
        thread::scope(|scope| {
            scope.spawn(move || {
                let mut pid = [0; size_of::<u32>()];
                gate.read_exact(&mut pid)?;
                let follow = Order::Follow { pid: u32::from_ne_bytes(pid), program, search_path };
                let (orders, released) = &mut *link.lock();
                let _ = link::send(orders, &follow).map(|()| released.recv_timeout(PATIENCE));
                gate.write_all(&[0])
            });
            spawn(command)
        })
    }

    pub(crate) async fn finish(self) -> Traced {
        let (mut orders, _) = self.link.into_inner();
        let _ = link::send(&mut orders, &Order::Stop);
        self.pipeline.stop_limiting();
        let Ok(Ok(listened)) = tokio::time::timeout(PATIENCE, self.listened).await else {
            let warning = "the tracer does not answer, so the end of the run may be missing";
            return Traced { calls: 0, warnings: vec![warning.to_owned()] };
        };
        let Listened { mut listener, mut warnings, until } = listened;
        if listener.mark_gaps(until) {
            warnings.push("the tracer ended before the agent did".to_owned());
        }
        Traced { calls: listener.calls(), warnings }
    }
}

/// The child writes its id to the returned socket, and goes on when a byte comes back.
#[expect(unsafe_code, reason = "no safe call runs code between fork and exec")]
fn wait_before_exec(command: &mut Command) -> io::Result<UnixStream> {
    let (ours, mut theirs) = UnixStream::pair()?;
    theirs.set_read_timeout(Some(2 * PATIENCE))?;
    let wait = move || {
        theirs.write_all(&std::process::id().to_ne_bytes())?;
        theirs.read_exact(&mut [0])
    };
    // SAFETY: it calls only `getpid`, `send` and `recv`, and allocates nothing.
    unsafe { command.pre_exec(wait) };
    Ok(ours)
}
