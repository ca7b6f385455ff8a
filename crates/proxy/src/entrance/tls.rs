//! TLS with the user's own certificate, for a gateway and for the server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use parking_lot::Mutex;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{InconsistentKeys, ServerConfig};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tracing::debug;

use crate::ProxyError;
use crate::network::{Protocols, cryptography};

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
/// The first byte that a client of TLS sends.
pub(super) const HANDSHAKE_RECORD: u8 = 22;
const USE_HTTPS: &str = "HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-length: 36\r\n\r\n\
                         This port takes TLS: use https://.\r\n";
const LONGEST_PLAIN_REQUEST: u64 = 1 << 20;

/// The files are read again when they change, so a renewal needs no restart.
#[derive(Clone)]
pub struct Tls {
    files: Arc<Files>,
    current: Arc<Mutex<(Edition, TlsAcceptor)>>,
}

struct Files {
    certificate: PathBuf,
    key: PathBuf,
}

type Edition = [Option<SystemTime>; 2];

impl Tls {
    /// Both are PEM, and may be one file. The certificate's chain follows it.
    pub fn load(certificate: &Path, key: &Path) -> Result<Self, ProxyError> {
        let files = Files { certificate: certificate.to_owned(), key: key.to_owned() };
        let current = Mutex::new((files.edition(), files.read()?));
        Ok(Self { files: Arc::new(files), current: Arc::new(current) })
    }

    /// `None` if the client does not get through the handshake.
    pub async fn accept(&self, client: TcpStream) -> Option<TlsStream<TcpStream>> {
        let outcome = timeout(HANDSHAKE_PATIENCE, self.shake_hands(client)).await;
        let outcome = outcome.unwrap_or_else(|elapsed| Err(elapsed.into()));
        outcome.inspect_err(|error| debug!(%error, "a client's handshake failed")).ok()
    }

    async fn shake_hands(&self, mut client: TcpStream) -> io::Result<TlsStream<TcpStream>> {
        let mut first = [HANDSHAKE_RECORD];
        client.peek(&mut first).await?;
        if first == [HANDSHAKE_RECORD] {
            return self.acceptor().accept(client).await;
        }
        client.write_all(USE_HTTPS.as_bytes()).await?;
        // Closing with bytes unread would reset the connection, and the answer could be lost.
        tokio::io::copy(&mut client.take(LONGEST_PLAIN_REQUEST), &mut tokio::io::sink()).await?;
        Err(io::Error::other("it did not speak TLS"))
    }

    /// The old pair stays in use until the new one is whole.
    fn acceptor(&self) -> TlsAcceptor {
        let (edition, mut current) = (self.files.edition(), self.current.lock());
        if edition != current.0 {
            match self.files.read() {
                Ok(acceptor) => *current = (edition, acceptor),
                Err(error) => debug!(%error, "the old certificate stays in use"),
            }
        }
        current.1.clone()
    }
}

impl Files {
    fn edition(&self) -> Edition {
        [&self.certificate, &self.key].map(|path| path.metadata().ok()?.modified().ok())
    }

    fn read(&self) -> Result<TlsAcceptor, ProxyError> {
        let chain = read_pem(&self.certificate, "certificate", |text| {
            let chain: Vec<_> = CertificateDer::pem_slice_iter(text).collect::<Result<_, _>>()?;
            if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) }
        })?;
        let key = read_pem(&self.key, "unencrypted private key", PrivateKeyDer::from_pem_slice)?;
        let config = config_for(chain, key).map_err(|error| match error {
            rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch) => {
                unusable(&self.key, format!("it is not the key of {}", self.certificate.display()))
            }
            error => error.into(),
        })?;
        Ok(Arc::new(config).into())
    }
}

/// For a server of HTTP/2 and HTTP/1.1.
pub(super) fn config_for(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> Result<ServerConfig, rustls::Error> {
    let mut config = ServerConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)?;
    config.alpn_protocols = Protocols::Any.alpn();
    Ok(config)
}

fn read_pem<T>(
    path: &Path,
    what: &str,
    parse: impl FnOnce(&[u8]) -> Result<T, pem::Error>,
) -> Result<T, ProxyError> {
    let bytes = fs::read(path).map_err(|error| unusable(path, error.to_string()))?;
    let text = String::from_utf8_lossy(&bytes);
    // What was pasted from a page or a YAML file may be indented.
    let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    // The parser's own message could repeat a line of the key.
    parse(lines.join("\n").as_bytes())
        .map_err(|_| unusable(path, format!("it holds no {what} in PEM")))
}

fn unusable(path: &Path, reason: String) -> ProxyError {
    ProxyError::TlsFile { path: path.to_owned(), reason }
}
