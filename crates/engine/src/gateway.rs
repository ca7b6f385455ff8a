//! A long-lived proxy that services use as their base URL.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use wakeline_model::Labels;
use wakeline_proxy::{Door, Proxy, Route, Tls};

use crate::access::{Doorman, Throttle};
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

/// Where a gateway listens, and whom it lets in.
pub struct Listening {
    pub address: String,
    pub tls: Option<Tls>,
    /// Off loopback it always does.
    pub requires_token: bool,
    /// Requests a minute for each token, or 0 for any number.
    pub rate_limit: u32,
}

impl Gateway {
    /// `labels` go on every session, unless a request's headers say otherwise.
    pub async fn start(
        home: &Home,
        settings: &Settings,
        listening: Listening,
        routes: Vec<Route>,
        labels: Labels,
        journal: Option<Journal>,
        herald: Herald,
    ) -> Result<Self> {
        Route::check_distinct(&routes)?;
        let (listener, door) = listening.open(home).await?;
        let address = listener.local_addr()?;
        let network = network()?;
        let recording = Recording::start(home, settings, labels.clone(), Role::Service, journal)?;
        let healer = Healer::of_gateway(settings, &recording, labels, herald);
        let proxy = recording.proxy(network, healer.layers());
        proxy.serve_behind(door, listener, routes);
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

impl Listening {
    async fn open(self, home: &Home) -> Result<(TcpListener, Door)> {
        let Self { address, tls, requires_token, rate_limit } = self;
        let listener = TcpListener::bind(&address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let throttle = Throttle::new(rate_limit);
        let doorman = if requires_token || !listener.local_addr()?.ip().is_loopback() {
            let doorman = Doorman::for_tokens(home, throttle).await;
            doorman.with_context(|| format!("a proxy on {address} needs authentication"))?
        } else {
            Doorman::for_anyone(home, throttle)
        };
        Ok((listener, Door { tls, guard: Some(Arc::new(doorman)) }))
    }
}
