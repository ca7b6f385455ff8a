use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use wakeline_engine::Tls;

#[derive(Args)]
pub(crate) struct TlsArgs {
    /// Speak TLS with this certificate and its chain, in PEM; it is read again when it changes
    #[arg(long, value_name = "FILE", env = "WAKELINE_TLS_CERT", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", env = "WAKELINE_TLS_KEY", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl TlsArgs {
    pub(crate) fn load(&self) -> Result<Option<Tls>> {
        let files = self.tls_cert.as_ref().zip(self.tls_key.as_ref());
        Ok(files.map(|(certificate, key)| Tls::load(certificate, key)).transpose()?)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.tls_cert.is_some()
    }

    pub(crate) fn scheme(&self) -> &'static str {
        if self.is_on() { "https" } else { "http" }
    }
}
