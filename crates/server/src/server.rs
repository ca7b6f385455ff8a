//! What `wakeline serve` runs.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::Router;
use tokio::net::TcpListener;
use wakeline_engine::access::Keyring;
use wakeline_engine::config::Settings;
use wakeline_engine::{Appended, Home, Intake, Tls};

use crate::access::{Access, Sites};
use crate::connections::Connections;
use crate::receiver::Receiver;
use crate::routes;
use crate::tenants::Tenants;

/// Where exporters send when they are told nothing: OTLP/HTTP, and gRPC.
pub const OTLP_PORTS: [u16; 2] = [4318, 4317];

pub struct Options {
    pub listen: String,
    /// The names under which a tunnel or a reverse proxy reaches a server on loopback.
    pub allowed_hosts: Vec<String>,
    pub tls: Option<Tls>,
    /// Requests a minute for each caller, or 0 for any number. Without it, only a team's tokens
    /// have a limit.
    pub rate_limit: Option<u32>,
    pub most_request_mib: u8,
    /// Tells the user of trouble that only the senders would see otherwise.
    pub warn: fn(&str),
}

pub struct Server {
    address: SocketAddr,
    link: String,
    router: Router,
    receiver: Arc<Receiver>,
    connections: Connections,
}

impl Server {
    pub async fn start(
        home: &Home,
        settings: &Settings,
        intake: Intake,
        options: Options,
    ) -> Result<Self> {
        let Options { listen, allowed_hosts, tls, rate_limit, most_request_mib, warn } = options;
        let listener = TcpListener::bind(&listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {listen}"))?;
        let address = listener.local_addr()?;
        let keyring = Keyring::open(home)?;
        ensure!(
            address.ip().is_loopback() || keyring.has(|_| true).await,
            "a server on {listen} needs authentication, and there is no token for anyone else yet; \
             make one with `wakeline access create NAME --role ingest`, or `--role read`"
        );
        // A certificate is for a name.
        let link =
            link(home, address, allowed_hosts.first().filter(|_| tls.is_some()), tls.is_some())?;

        let receiver = Arc::new(Receiver::new(intake, most_request_mib, warn));
        let tenants = Tenants::new(home, settings, Arc::clone(&receiver));
        let access =
            Access::new(Sites::new(address.ip(), allowed_hosts), keyring, tenants, rate_limit);
        let (router, connections) = (access.guard(routes::all()), Connections::new(tls));
        connections.accept(listener, router.clone());
        Ok(Self { address, link, router, receiver, connections })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The address of the first page, with the owner's token in it.
    pub fn link(&self) -> &str {
        &self.link
    }

    /// Serves the same on another port of its address.
    pub async fn listen_on(&self, port: u16) -> io::Result<()> {
        if port != self.address.port() {
            let listener = TcpListener::bind((self.address.ip(), port)).await?;
            self.connections.accept(listener, self.router.clone());
        }
        Ok(())
    }

    /// Answers the open requests, unless `give_up` comes first. Returns all that was stored.
    pub async fn stop(self, give_up: impl Future<Output = ()>) -> Appended {
        self.connections.close(give_up).await;
        self.receiver.finish().await
    }
}

fn link(home: &Home, address: SocketAddr, name: Option<&String>, has_tls: bool) -> Result<String> {
    // Not `localhost`, which may lead to another program on the other version of IP.
    let ip = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    let (port, project) = (address.port(), home.project());
    let site = name.map_or(SocketAddr::new(ip, port).to_string(), |name| format!("{name}:{port}"));
    let scheme = if has_tls { "https" } else { "http" };
    let choice = if project.is_default() { "" } else { &format!("project={project}&") };
    Ok(format!("{scheme}://{site}/?{choice}token={}", home.server_token()?))
}
