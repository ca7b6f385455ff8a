//! A long-lived proxy that services use as their base URL.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use wakeline_model::Labels;
use wakeline_proxy::{Entrance, Proxy, Route};

use crate::alert::Journal;
use crate::config::Settings;
use crate::control::Herald;
use crate::heal::Healer;
use crate::recording::{Recording, Role, network};
use crate::{Health, Home};

pub struct Gateway {
    address: SocketAddr,
    proxy: Proxy,
    recording: Recording,
    healer: Arc<Healer>,
}

impl Gateway {
    /// `labels` go on every session, unless a request's headers say otherwise.
    pub async fn start(
        home: &Home,
        settings: &Settings,
        listen: &str,
        routes: Vec<Route>,
        labels: Labels,
        journal: Option<Journal>,
        herald: Herald,
    ) -> Result<Self> {
        Route::check_distinct(&routes)?;
        let listener = TcpListener::bind(listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {listen}"))?;
        let address = listener.local_addr()?;
        let network = network()?;
        let recording = Recording::start(home, settings, labels.clone(), Role::Service, journal)?;
        let healer = Healer::of_gateway(settings, &recording, labels, herald);
        let proxy = recording.proxy(network, healer.layers());
        proxy.serve(listener, Entrance::Gateway(routes));
        Ok(Self { address, proxy, recording, healer })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn health(&self) -> Health {
        self.recording.pipeline().health()
    }

    /// What healing cannot do as it was told. The list only grows.
    pub fn warnings(&self) -> Vec<String> {
        self.healer.warnings()
    }

    /// Finishes the open calls, unless `give_up` comes first, and stores everything.
    pub async fn stop(self, give_up: impl Future<Output = ()>) -> Health {
        self.proxy.shutdown(give_up).await;
        self.recording.finish(|_| {}).await
    }
}
