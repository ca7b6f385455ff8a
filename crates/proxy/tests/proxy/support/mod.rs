pub(crate) mod call;
pub(crate) mod socket;

use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_rustls::TlsConnector;
use wakeline_model::Exchange;
use wakeline_proxy::{Authority, Entrance, HostList, Layers, Network, Proxy, Tap, Tapped};

use self::socket::{Listener, Socket};

/// Signs for the scripted upstreams. The proxy trusts it, and clients do not.
pub(crate) static UPSTREAM_CA: LazyLock<Authority> =
    LazyLock::new(|| Authority::generate().unwrap());
pub(crate) static PROXY_CA: LazyLock<Arc<Authority>> =
    LazyLock::new(|| Arc::new(Authority::generate().unwrap()));

pub(crate) const GET: &str = "GET / HTTP/1.1\r\nHost: proxy\r\n\r\n";
pub(crate) const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
pub(crate) const STREAM_HEAD: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

/// A running proxy, and what its tap has handed over.
pub(crate) struct Rig {
    pub(crate) proxy: Proxy,
    pub(crate) address: SocketAddr,
    pub(crate) sink: mpsc::UnboundedReceiver<Tapped>,
}

impl Rig {
    pub(crate) async fn new(entrance: Entrance) -> Self {
        Self::with(entrance, 32 << 20, &[]).await
    }

    pub(crate) async fn with(entrance: Entrance, budget: usize, vars: &[(&str, &str)]) -> Self {
        let roots = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&roots, UPSTREAM_CA.certificate_pem()).unwrap();
        let var = |name: &str| vars.iter().find(|var| var.0 == name).map(|var| var.1.to_owned());
        let network = Network::from_vars(&[roots.path().to_owned()], var).unwrap();
        let (sender, sink) = mpsc::unbounded_channel();
        let tap = Tap::new(budget, move |tapped| drop(sender.send(tapped)));
        let proxy = Proxy::new(network, tap, Layers::default());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        proxy.serve(listener, entrance);
        Self { proxy, address, sink }
    }

    /// A gateway to one plain upstream.
    pub(crate) async fn gateway() -> (Self, Listener) {
        let upstream = Listener::new().await;
        (Self::new(gateway(&[&upstream.url()])).await, upstream)
    }

    /// A new client that has sent `request`.
    pub(crate) async fn send(&self, request: impl AsRef<[u8]>) -> Socket {
        let mut client = Socket::connect(self.address).await;
        client.send(request).await;
        client
    }

    pub(crate) async fn tunnel(&self, target: &str) -> Socket {
        let mut client = self.send(connect(target)).await;
        client.expect("HTTP/1.1 200 OK\r\n\r\n").await;
        client
    }

    pub(crate) async fn tapped(&mut self) -> Tapped {
        soon(self.sink.recv()).await.unwrap()
    }

    pub(crate) async fn exchange(&mut self) -> Exchange {
        match self.tapped().await {
            Tapped::Exchange(captured) => captured.exchange,
            Tapped::Dropped { url, .. } => panic!("{url} was dropped"),
        }
    }

    pub(crate) async fn assert_nothing_tapped(mut self) {
        soon(self.proxy.shutdown(async {})).await;
        assert!(self.sink.try_recv().is_err());
    }
}

pub(crate) fn gateway(routes: &[&str]) -> Entrance {
    Entrance::Gateway(routes.iter().map(|route| route.parse().unwrap()).collect())
}

pub(crate) fn intercept(hosts: &[&str]) -> Entrance {
    Entrance::Intercept {
        authority: PROXY_CA.clone(),
        hosts: HostList::new(hosts).unwrap(),
        diversions: vec![],
    }
}

pub(crate) fn connect(target: &str) -> String {
    format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n")
}

pub(crate) fn post(body: &str) -> String {
    format!("POST / HTTP/1.1\r\nHost: proxy\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

pub(crate) fn tls_client(trusted: &Authority, protocol: &str) -> TlsConnector {
    let mut roots = RootCertStore::empty();
    roots
        .add(CertificateDer::from_pem_slice(trusted.certificate_pem().as_bytes()).unwrap())
        .unwrap();
    let provider = trusted.server_config("any.test").unwrap().crypto_provider().clone();
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let mut config = builder.unwrap().with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = vec![protocol.into()];
    Arc::new(config).into()
}

pub(crate) async fn soon<T>(step: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), step).await.expect("the step never finished")
}
