//! Which addresses are a model's.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{iter, thread};

use wakeline_proxy::{HostList, MODEL_HOSTS};

use super::{Error, Evidence};

const LOCAL_SERVERS: [(u16, &str); 2] = [(11434, "Ollama"), (1234, "LM Studio")];
const HTTPS_PORT: u16 = 443;
const DNS_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub(super) struct ModelHosts {
    list: HostList,
    /// Those with no wildcard.
    names: Vec<Name>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Name {
    host: String,
    /// `None` for any.
    port: Option<u16>,
}

impl ModelHosts {
    pub(super) fn new(patterns: &[String]) -> Result<Self, Error> {
        let names = patterns.iter().filter(|it| !it.contains('*')).map(|it| Name::parse(it));
        Ok(Self { list: HostList::new(patterns)?, names: names.collect() })
    }

    pub(super) fn contains(&self, host: &str, port: u16) -> bool {
        let is_local = |address| local_server((address, port).into()).is_some();
        self.list.contains(host, port) || host.parse::<IpAddr>().is_ok_and(is_local)
    }

    /// What is known of those `peers` that are a model's. It asks DNS for no name whose port none
    /// of them has.
    pub(super) fn identify(&self, peers: &[SocketAddr]) -> HashMap<SocketAddr, Evidence> {
        let could_match = |name: &&Name| peers.iter().any(|peer| name.takes(peer.port()));
        let resolved = resolve(self.names.iter().filter(could_match).cloned());
        let identify = |address: SocketAddr| {
            if let Some(server) = local_server(address) {
                return Some(Evidence::LocalServer { server, address });
            }
            let mut names = resolved.iter().filter(|(name, _)| name.takes(address.port()));
            let (name, _) = names.find(|(_, addresses)| addresses.contains(&address.ip()))?;
            Some(Evidence::ModelHost { host: name.host.clone(), address })
        };
        peers.iter().filter_map(|&peer| Some((peer, identify(peer)?))).collect()
    }
}

impl Name {
    fn parse(pattern: &str) -> Self {
        let with_port =
            pattern.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) = match with_port {
            Some((host, port)) => (host, Some(port)),
            None => (pattern, MODEL_HOSTS.contains(&pattern).then_some(HTTPS_PORT)),
        };
        Self { host: host.trim_matches(['[', ']']).to_owned(), port }
    }

    fn takes(&self, port: u16) -> bool {
        self.port.is_none_or(|only| only == port)
    }

    fn addresses(&self) -> Vec<IpAddr> {
        let found = (self.host.as_str(), 0).to_socket_addrs().into_iter().flatten();
        found.map(|address| address.ip()).collect()
    }
}

pub(super) fn is_port_of_local_server(port: u16) -> bool {
    LOCAL_SERVERS.iter().any(|(known, _)| *known == port)
}

fn local_server(address: SocketAddr) -> Option<&'static str> {
    let is_near = match address.ip() {
        IpAddr::V4(ip) => ip.is_loopback() || ip.is_private(),
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local(),
    };
    let (_, server) = LOCAL_SERVERS.iter().find(|(port, _)| is_near && *port == address.port())?;
    Some(server)
}

/// All at once. A look-up cannot be cancelled, so a late one is left to end by itself.
fn resolve(names: impl Iterator<Item = Name>) -> Vec<(Name, Vec<IpAddr>)> {
    let deadline = Instant::now() + DNS_PATIENCE;
    let (sender, answers) = mpsc::channel();
    for (name, sender) in names.zip(iter::repeat(sender)) {
        let _ = thread::Builder::new().spawn(move || {
            let addresses = name.addresses();
            let _ = sender.send((name, addresses));
        });
    }
    let next = || answers.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    let mut resolved: Vec<_> = iter::from_fn(next).collect();
    resolved.sort_by(|(a, _), (b, _)| a.host.cmp(&b.host));
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_providers_host_is_taken_to_be_on_the_https_port() {
        for (pattern, host, port) in [
            ("api.openai.com", "api.openai.com", Some(443)),
            ("model.test", "model.test", None),
            ("[::1]:8000", "::1", Some(8000)),
            ("[::1]", "::1", None),
        ] {
            assert_eq!(Name::parse(pattern), Name { host: host.into(), port });
        }
    }

    #[test]
    fn a_peer_is_known_by_a_listed_address_or_a_nearby_servers_port() {
        let hosts = ModelHosts::new(&["192.0.2.1:8000".into(), "*.model.test".into()]).unwrap();
        let peers =
            ["192.0.2.1:8000", "[::1]:11434", "192.0.2.1:22", "192.0.2.2:8000", "192.0.2.2:1234"];
        let peers = peers.map(|peer| peer.parse().unwrap());
        let expected = HashMap::from([
            (peers[0], Evidence::ModelHost { host: "192.0.2.1".into(), address: peers[0] }),
            (peers[1], Evidence::LocalServer { server: "Ollama", address: peers[1] }),
        ]);
        assert_eq!(hosts.identify(&peers), expected);
        assert!(hosts.contains("eu.model.test", 443) && hosts.contains("10.0.0.2", 1234));
    }
}
