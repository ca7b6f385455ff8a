//! `wakeline trace`: the tracer is the parent, and its child records as the store's owner.

use std::io::{self, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinHandle;
use wakeline_ebpf::census::Users;
use wakeline_model::Labels;

use super::listener::{self, Listener, Notice};
use super::tracer::{self, Target, check_support};
use crate::alert::Journal;
use crate::config::Settings;
use crate::recording::{Recording, Role};
use crate::run::is_ignored;
use crate::{Health, Home};

/// `recorder` is to start a [`Recorder`], and says itself what went wrong. Returns how it ended.
pub fn trace(users: Users, target: Target, mut recorder: Command) -> Result<ExitStatus> {
    check_support()?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_stopped))?;
        signal_hook::flag::register(signal, Arc::clone(&is_stopped))?;
    }
    recorder.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = recorder.spawn().context("cannot start the recorder")?;
    let (orders, reports) = child.stdout.take().zip(child.stdin.take()).context("no pipes")?;
    let hurry = || _ = kill_process(Pid::from_child(&child), Signal::TERM);
    tracer::serve((users, target), orders, reports, &is_stopped, hurry);
    Ok(child.wait()?)
}

/// The recorder of `wakeline trace`. The tracer is at its standard input and output.
pub struct Recorder {
    recording: Recording,
    listening: JoinHandle<Result<()>>,
    hurry: tokio::signal::unix::Signal,
}

impl Recorder {
    /// `labels` go on every session.
    pub fn start(
        home: &Home,
        settings: &Settings,
        labels: Labels,
        journal: Option<Journal>,
        tell: fn(Notice),
    ) -> Result<Self> {
        // Ctrl-C is for the tracer alone, which then has more to tell.
        let _ = rustix::process::setsid();
        let hurry = signal(SignalKind::terminate())?;
        let recording = Recording::start(home, settings, labels, Role::Service, journal)?;
        let (mut listener, settings) =
            (Listener::new(&recording, settings, false)?, settings.clone());
        let listening = tokio::task::spawn_blocking(move || {
            let mut reports = BufReader::new(io::stdin().lock());
            listener::begin(&settings, &mut io::stdout(), &mut reports)?;
            tell(Notice::Ready);
            listener.listen(reports, tell);
            Ok(())
        });
        Ok(Self { recording, listening, hurry })
    }

    pub fn health(&self) -> impl Fn() -> Health + use<> {
        let pipeline = self.recording.pipeline();
        move || pipeline.health()
    }

    /// Stores what the tracer tells, until that ends. After a request to terminate, it no longer
    /// waits for a store that fails.
    pub async fn finish(mut self) -> Result<Health> {
        let outcome = tokio::select! {
            outcome = &mut self.listening => outcome,
            _ = self.hurry.recv() => {
                self.recording.pipeline().stop_limiting();
                self.listening.await
            }
        };
        let health = self.recording.finish(|_| {}).await;
        outcome?.map(|()| health)
    }
}
