//! The agent's process. It shares Wakeline's terminal and process group, so keys such as Ctrl-C
//! reach it directly; signals sent to Wakeline alone are passed on.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::fs::FileType;
use rustix::process::{
    Pid, Signal, WaitOptions, WaitStatus, getpgrp, getsid, kill_process, waitpid,
};
use signal_hook::consts::{
    SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGKILL, SIGPIPE, SIGQUIT,
    SIGSEGV, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2,
};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Origin;
use wakeline_model::Exit;

pub(super) const STOPPING: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
const ALSO_FORWARDED: [c_int; 3] = [SIGTSTP, SIGUSR1, SIGUSR2];
/// An exit this soon after a request to stop is taken to answer it.
const STOPPING_TIME: Duration = Duration::from_secs(30);

pub struct Child {
    pid: Pid,
    signals: SignalsInfo<WithOrigin>,
    asked_to_stop_at: Option<Instant>,
    is_asked_to_suspend: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Ending {
    pub exit: Exit,
    /// The one that killed it.
    signal: Option<c_int>,
}

impl Child {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // A signal that is ignored, as under `nohup`, must stay so for the agent to inherit that.
        let forwarded = STOPPING.into_iter().chain(ALSO_FORWARDED).filter(|it| !is_ignored(*it));
        let signals = SignalsInfo::<WithOrigin>::new(forwarded.chain([SIGCHLD]))?;
        let pid = Pid::from_child(&command.spawn()?);
        Ok(Self { pid, signals, asked_to_stop_at: None, is_asked_to_suspend: false })
    }

    pub(super) fn id(&self) -> Pid {
        self.pid
    }

    pub fn pid(&self) -> u32 {
        self.pid.as_raw_pid().unsigned_abs()
    }

    /// Blocks until the agent ends. From then on those signals do nothing, so that the run is
    /// stored whole.
    pub fn supervise(mut self) -> Ending {
        loop {
            let arrived: Vec<Origin> = self.signals.wait().collect();
            arrived.iter().filter(|origin| origin.signal != SIGCHLD).for_each(|it| self.relay(it));
            match waitpid(Some(self.pid), WaitOptions::NOHANG | WaitOptions::UNTRACED) {
                Ok(None) => {}
                Ok(Some((_, status))) if status.stopped() => self.suspend_too(),
                Ok(Some((_, status))) => {
                    return Ending { exit: self.exit(status), signal: status.terminating_signal() };
                }
                Err(_) => return Ending { exit: Exit::Unseen, signal: None },
            }
        }
    }

    fn relay(&mut self, origin: &Origin) {
        if STOPPING.contains(&origin.signal) {
            self.asked_to_stop_at = Some(Instant::now());
        }
        self.is_asked_to_suspend |= origin.signal == SIGTSTP;
        // The terminal, and the agent itself, signal the whole group. A hang-up goes to one process.
        let is_for_us_alone = match origin.process {
            Some(sender) => {
                sender.pid != self.pid.as_raw_pid() && !is_key(origin.signal, sender.pid)
            }
            None => origin.signal == SIGHUP,
        };
        if let Some(signal) = Signal::from_named_raw(origin.signal).filter(|_| is_for_us_alone) {
            let _ = kill_process(self.pid, signal);
        }
    }

    /// The shell waits for Wakeline, and takes the terminal back only once that has stopped too.
    fn suspend_too(&mut self) {
        if std::mem::take(&mut self.is_asked_to_suspend) || is_in_foreground() {
            let _ = signal_hook::low_level::raise(SIGSTOP);
            let _ = kill_process(self.pid, Signal::CONT);
        }
    }

    fn exit(&self, status: WaitStatus) -> Exit {
        let exit = match status.terminating_signal() {
            Some(signal) => Exit::Signal(signal),
            None => Exit::Code(status.exit_status().unwrap_or_default()),
        };
        let code = exit.code().unwrap_or_default();
        let was_asked = self.asked_to_stop_at.is_some_and(|at| at.elapsed() < STOPPING_TIME);
        let is_fault = [SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE].contains(&(code - 128));
        if was_asked && !is_fault { Exit::Stopped(code) } else { exit.unless_told_to_stop() }
    }
}

impl Ending {
    /// Dies as the child did, unless that would dump core. A shell stops its script at Ctrl-C only
    /// if the command died of it.
    pub fn repeat_signal(self) {
        let is_quiet = |it: &c_int| {
            [SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGKILL, SIGALRM, SIGUSR1, SIGUSR2].contains(it)
        };
        if let Some(signal) = self.signal.filter(is_quiet) {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }
}

/// Whether this process's standard input, which the agent inherits, is a pipe or a file.
pub fn has_piped_input() -> bool {
    let kind = rustix::fs::fstat(io::stdin()).map(|stat| FileType::from_raw_mode(stat.st_mode));
    matches!(kind, Ok(FileType::Fifo | FileType::RegularFile | FileType::Socket))
}

/// macOS names a sender for a key too: the terminal's own program, which is in another session.
fn is_key(signal: c_int, sender: i32) -> bool {
    let is_outside = |sender| getsid(Some(sender)).is_ok_and(|its| getsid(None) != Ok(its));
    cfg!(target_os = "macos")
        && [SIGINT, SIGQUIT, SIGTSTP].contains(&signal)
        && Pid::from_raw(sender).is_some_and(is_outside)
        && is_in_foreground()
}

fn is_in_foreground() -> bool {
    let foreground =
        File::open("/dev/tty").ok().and_then(|tty| rustix::termios::tcgetpgrp(tty).ok());
    foreground == Some(getpgrp())
}

#[expect(unsafe_code, reason = "no safe call reads a signal's disposition")]
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
