//! Points the agent at the run, and starts it: once, or again.

use std::ffi::OsString;
use std::fmt::Display;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::net::TcpListener;
use wakeline_model::Launch;
use wakeline_proxy::{Authority, Entrance, HostList, Proxy};

use super::base_urls::Plan;
use super::input::Input;
use super::{Child, Collector, Escorting, Program, Run, has_piped_input, roots, telemetry};
use crate::config::Settings;
use crate::record::Start;
use crate::recording::Recording;
use crate::resume::Way;

/// What every start of the agent needs.
pub(super) struct Wiring<C> {
    /// The user's, and Wakeline's among them.
    pub(super) arguments: Vec<OsString>,
    pub(super) collector: Option<C>,
    /// For files that last as long as the run.
    pub(super) folder: Option<TempDir>,
    /// Why the agent's HTTPS goes past the proxy.
    bypass: Option<io::Error>,
}

impl<C> Wiring<C> {
    /// What to warn of. It is an error where a call that is not seen `escapes_a_guard`.
    pub(super) fn shortfall(&self, escapes_a_guard: bool) -> Result<Option<String>> {
        let Some(error) = &self.bypass else { return Ok(None) };
        let why = format!("cannot write the run's CA certificate to a temporary folder: {error}");
        ensure!(!escapes_a_guard, "{why}; healing, limits and replays need it");
        Ok(Some(format!("{why}; only calls to a base URL were recorded")))
    }
}

impl Run {
    pub(super) async fn wire<C: Collector>(
        &mut self,
        program: &Program,
        settings: &Settings,
        recording: &Recording,
        proxy: &Proxy,
    ) -> Result<Wiring<C>> {
        if !self.uses_proxy {
            let (arguments, folder) = (self.arguments.clone(), TempDir::new().ok());
            return Ok(Wiring { arguments, collector: None, folder, bypass: None });
        }
        let plan = Plan::new(program, self.base_urls, &self.environment, &self.workspace)?;
        for gateway in plan.gateways {
            let address = serve(proxy, Entrance::Gateway(gateway.routes.clone())).await?;
            self.environment.set(gateway.variable, gateway.url_at(address));
        }

        let authority = Arc::new(Authority::generate()?);
        let hosts = [settings.model_hosts(), plan.hosts].concat();
        let (diversions, listed) = (plan.diversions, HostList::new(&hosts)?);
        let (folder, bypass) = match self.trust(&authority, recording) {
            Ok(folder) => {
                let entrance = Entrance::Intercept { authority, hosts: listed, diversions };
                self.environment.use_proxy(serve(proxy, entrance).await?, &hosts);
                (Some(folder), None)
            }
            Err(error) => (None, Some(error)),
        };
        if let Some(folder) = recording.folder() {
            self.environment.set("WAKELINE_RUN", folder);
        }

        let mut arguments = self.arguments.clone();
        let collector = self.collect(program, recording, &mut arguments).await?;
        Ok(Wiring { arguments, collector, folder, bypass })
    }

    /// Its files go in the run's own folder, if the one for temporary files does not take them.
    fn trust(&mut self, authority: &Authority, recording: &Recording) -> io::Result<TempDir> {
        let add_in = |parent: &Path| -> io::Result<_> {
            // A failure halfway must leave no variable that names a file which is gone.
            let mut environment = self.environment.clone();
            let folder = roots::add(authority.certificate_pem(), parent, &mut environment)?;
            Ok((folder, environment))
        };
        let (folder, environment) = match add_in(&env::temp_dir()) {
            Err(error) => add_in(recording.folder().ok_or(error)?)?,
            Ok(added) => added,
        };
        self.environment = environment;
        Ok(folder)
    }

    async fn collect<C: Collector>(
        &mut self,
        program: &Program,
        recording: &Recording,
        arguments: &mut Vec<OsString>,
    ) -> Result<Option<C>> {
        let plan =
            || telemetry::Plan::new(program, &self.words(), &self.environment, &self.workspace);
        let Some(plan) = self.collects_telemetry.then(plan).flatten() else { return Ok(None) };
        let listener = listen().await?;
        plan.apply(listener.local_addr()?, &mut self.environment, arguments);
        Ok(Some(C::start(listener, recording.intake.clone())))
    }

    /// So that a mistyped name need not wait for the first checks, and is not traced.
    pub(super) fn find_program(&self) -> Result<()> {
        let Some(path) = self.environment.get("PATH") else { return Ok(()) };
        let found = which::which_in(&self.program, Some(path), &self.workspace);
        found.map(drop).map_err(|cause| self.cannot_start(cause))
    }

    pub(super) fn spawn(
        &self,
        arguments: &[OsString],
        input: &mut Input,
        escort: Option<&Escorting>,
    ) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&self.workspace);
        command.env_clear().envs(self.environment.iter());
        command.stdin(input.open_anew().map_err(|cause| self.cannot_start(cause))?);
        let spawned = match escort {
            Some(escort) => escort.hold(command, &self.environment, Child::spawn),
            None => Child::spawn(command),
        };
        spawned.map_err(|cause| self.cannot_start(cause))
    }

    pub(super) fn start_of(&self, child: &Child, terms: Option<String>) -> Start {
        let (command, has_piped_input) = (self.words(), has_piped_input());
        let is_rewritten = self.resumption.as_ref().is_some_and(|it| it.way == Way::Conversation);
        let (keys, withheld_arguments) = (self.environment.keys(), None);
        Start {
            launch: Launch {
                command,
                has_piped_input,
                is_rewritten,
                withheld_arguments,
                keys,
                terms,
            },
            pid: child.pid(),
            earlier_run: self.resumption.as_ref().map(|it| it.earlier_run.clone()),
        }
    }

    pub(super) fn words(&self) -> Vec<String> {
        let words = [&self.program].into_iter().chain(&self.arguments);
        words.map(|word| word.to_string_lossy().into_owned()).collect()
    }

    fn cannot_start(&self, cause: impl Display) -> anyhow::Error {
        super::not_started(&self.program, &self.environment, &self.workspace, cause)
    }
}

async fn serve(proxy: &Proxy, entrance: Entrance) -> Result<SocketAddr> {
    let listener = listen().await?;
    let address = listener.local_addr()?;
    proxy.serve(listener, entrance);
    Ok(address)
}

async fn listen() -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on 127.0.0.1")
}
