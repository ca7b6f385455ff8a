//! The certificate authority that lets one run's clients accept us in a model host's place.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hashlink::LruCache;
use jiff::Timestamp;
use parking_lot::Mutex;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;

use super::tls::config_for;
use crate::ProxyError;
use crate::network::bare_host;

const CACHED_HOSTS: usize = 256;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Made for one run. Its key never leaves memory, so trusting it ends with the process.
pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate_pem: String,
    servers: Mutex<LruCache<String, Arc<ServerConfig>>>,
}

impl Authority {
    pub fn generate() -> Result<Self, ProxyError> {
        // Verifiers find an issuer by name, and a run within a run trusts two of these.
        let mut params = params(&format!("Wakeline run {}", Timestamp::now()), Vec::new())?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let key = KeyPair::generate()?;
        Ok(Self {
            certificate_pem: params.self_signed(&key)?.pem(),
            issuer: Issuer::new(params, key),
            servers: Mutex::new(LruCache::new(CACHED_HOSTS)),
        })
    }

    pub fn certificate_pem(&self) -> &str {
        &self.certificate_pem
    }

    /// The TLS settings of a server that passes for `host`, over HTTP/2 or HTTP/1.1.
    pub fn server_config(&self, host: &str) -> Result<Arc<ServerConfig>, ProxyError> {
        let mut servers = self.servers.lock();
        if let Some(config) = servers.get(host) {
            return Ok(config.clone());
        }
        let config = Arc::new(self.issue(host)?);
        servers.insert(host.to_owned(), config.clone());
        Ok(config)
    }

    fn issue(&self, host: &str) -> Result<ServerConfig, ProxyError> {
        let name = bare_host(host).trim_end_matches('.').to_owned();
        let mut params = params("Wakeline proxy", vec![name])?;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // Strict verifiers, Python's since 3.13 among them, refuse a certificate without it.
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let certificate = params.signed_by(&key, &self.issuer)?;
        Ok(config_for(vec![certificate.into()], key.into())?)
    }
}

/// Valid from yesterday, for clocks that lag, and for under the 398 days that Apple allows.
fn params(common_name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    let now = SystemTime::now();
    params.not_before = (now - DAY).into();
    params.not_after = (now + 365 * DAY).into();
    Ok(params)
}
