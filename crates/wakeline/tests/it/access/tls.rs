use std::fs;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use http::Method;
use rcgen::{CertifiedKey, KeyPair};
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::support::server::request;
use crate::support::{Answer, User};

const FLAGS: [&str; 4] = ["--tls-cert", "cert.pem", "--tls-key", "key.pem"];

struct Identity(CertifiedKey<KeyPair>);

impl Identity {
    fn install(me: &User) -> Self {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        fs::write(me.sandbox.workspace().join("cert.pem"), made.cert.pem()).unwrap();
        fs::write(me.sandbox.workspace().join("key.pem"), made.signing_key.serialize_pem())
            .unwrap();
        Self(made)
    }

    /// The whole response to a client that trusts only this certificate.
    fn get(&self, url: &str, path: &str) -> io::Result<String> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.cert.der().clone()).unwrap();
        #[allow(deprecated, reason = "it is the product's provider")]
        let provider = Arc::new(ring::default_provider());
        let config =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let config = Arc::new(config.unwrap().with_root_certificates(roots).with_no_client_auth());
        let client = ClientConnection::new(config, "localhost".try_into().unwrap()).unwrap();
        let socket = TcpStream::connect(url.strip_prefix("https://").unwrap())?;
        let mut stream = StreamOwned::new(client, socket);
        write!(stream, "GET {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n")?;
        let mut response = String::new();
        stream.read_to_string(&mut response).map(|_| response)
    }
}

#[test]
fn the_server_speaks_tls_tells_a_plain_client_so_and_takes_up_a_renewed_certificate() {
    let me = User::new();
    let (old, server) = (Identity::install(&me), me.serve(&FLAGS));
    let path = format!("/api/v1/access?token={}", server.token);
    assert!(old.get(&server.url, &path).unwrap().contains(r#""role":"admin""#));
    let plain = request(Method::GET, &server.url.replace("https", "http"), &[], Vec::new());
    assert!(plain.status == 400 && plain.says("use https://"), "{plain:?}");

    fs::write(me.sandbox.workspace().join("cert.pem"), "half written").unwrap();
    assert!(old.get(&server.url, "/healthz").is_ok());
    let new = Identity::install(&me);
    assert!(new.get(&server.url, "/healthz").is_ok() && old.get(&server.url, "/healthz").is_err());

    let _never_speaks = TcpStream::connect(server.url.trim_start_matches("https://")).unwrap();
    server.stop();
}

#[test]
fn the_proxy_speaks_tls() {
    let me = User::new();
    let identity = Identity::install(&me);
    let proxy = me.proxy_with(&[&FLAGS[..], &["--upstream", &me.upstream.url]].concat());
    let url = proxy.url.clone();
    let client = std::thread::spawn(move || identity.get(&url, "/v1/models"));
    me.upstream.answer_next(Answer::json(200, "[\"gpt-4o\"]"));
    assert!(client.join().unwrap().unwrap().contains("gpt-4o"));
}

#[test]
fn files_that_are_no_pair_are_named() {
    let me = User::new();
    Identity::install(&me);
    fs::write(
        me.sandbox.workspace().join("other.pem"),
        KeyPair::generate().unwrap().serialize_pem(),
    )
    .unwrap();
    for (certificate, key, cause) in [
        ("none.pem", "key.pem", "cannot use none.pem for TLS"),
        ("key.pem", "cert.pem", "key.pem for TLS: it holds no certificate"),
        ("cert.pem", "cert.pem", "holds no unencrypted private key"),
        ("cert.pem", "other.pem", "it is not the key of cert.pem"),
    ] {
        let words = ["serve", "--listen", "127.0.0.1:0", "--no-otlp-ports"];
        let (_, said) =
            me.failure(&[&words[..], &["--tls-cert", certificate, "--tls-key", key]].concat());
        assert!(said.contains(cause), "{said}");
    }
}
