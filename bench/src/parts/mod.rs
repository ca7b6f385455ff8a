//! The measurements. Each gives Wakeline a new process for every figure, and all but the
//! dashboard's, the export's and the checkpoints' an empty store.

pub(crate) mod checkpoint;
pub(crate) mod dashboard;
pub(crate) mod detection;
pub(crate) mod disk;
pub(crate) mod export;
pub(crate) mod healing;
pub(crate) mod hook;
pub(crate) mod import;
pub(crate) mod latency;
pub(crate) mod otlp;
pub(crate) mod replay;
pub(crate) mod scaling;
pub(crate) mod stores;
pub(crate) mod throughput;
pub(crate) mod tracing;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::servers::{Server, Wakeline, litellm, nginx};

pub(crate) struct Bench {
    pub(crate) upstream: SocketAddr,
    pub(crate) wakeline: PathBuf,
    /// Its `wakeline.toml`.
    pub(crate) settings: &'static str,
    pub(crate) quick: bool,
}

impl Bench {
    async fn start_wakeline(&self) -> Result<Wakeline> {
        Wakeline::proxy(&self.wakeline, self.settings, self.upstream).await
    }

    /// `count`, or a tenth of it in a quick run.
    fn scaled(&self, count: usize) -> usize {
        if self.quick { count / 10 } else { count }
    }
}

pub(crate) struct Peers {
    nginx: Server,
    litellm: Server,
}

impl Peers {
    pub(crate) async fn start(upstream: SocketAddr, litellm: &Path) -> Result<Self> {
        eprintln!("starting nginx and LiteLLM");
        let nginx = nginx::start(upstream).await?;
        Ok(Self { nginx, litellm: litellm::start(litellm, upstream).await? })
    }
}
