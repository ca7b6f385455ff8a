//! What can go wrong while a proxy is set up, and how a failed exchange is put into words.

use std::error::Error;
use std::iter::successors;
use std::path::PathBuf;

/// No message repeats an upstream's URL, which may hold credentials.
#[derive(Debug, thiserror::Error)]
pub enum ProxyError {
    #[error("the upstream is not a valid URL: {0}")]
    RouteUrl(url::ParseError),
    #[error("the upstream's URL must start with http:// or https://")]
    RouteScheme,
    #[error("`{0}` cannot name a route: use letters, digits, `-` and `_`")]
    RouteName(String),
    #[error("{0} and {1} take the same requests; name each, as in NAME=URL")]
    RivalRoutes(String, String),
    #[error("`{0}` is not a host pattern such as api.example.com, *.example.com or localhost:8000")]
    HostPattern(String),
    #[error("cannot load root certificates from {}: {reason}", path.display())]
    Roots { path: PathBuf, reason: String },
    #[error("cannot use {} for TLS: {reason}", path.display())]
    TlsFile { path: PathBuf, reason: String },
    #[error("cannot make a certificate")]
    Certificate(#[from] rcgen::Error),
    #[error("cannot set up TLS")]
    Tls(#[from] rustls::Error),
}

pub type BoxError = Box<dyn Error + Send + Sync>;

/// The error and its causes on one line. The last of them is usually the one that helps.
pub(crate) fn describe(error: &(dyn Error + 'static)) -> String {
    let chain = successors(Some(error), |&error| error.source());
    let mut causes: Vec<_> = chain.map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}
