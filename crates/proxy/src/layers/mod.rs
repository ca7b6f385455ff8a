//! The way from an entrance to the upstream. A layer is an [`Upstream`] that wraps the next one.

mod hop;
mod upgrade;

use std::pin::Pin;
use std::sync::Arc;

use http::StatusCode;
use tracing::debug;

use self::hop::StripHopHeaders;
use self::upgrade::{DeclineResponsesSocket, RelayUpgrades};
use crate::body::{Request, Response, error_response};
use crate::error::{BoxError, describe};
use crate::tap::{Tap, Watch};
use crate::tasks::Tasks;

/// Answers requests whose URL is absolute. Dropping the future or the body cancels the exchange.
pub trait Upstream: Send + Sync + 'static {
    fn send(&self, request: Request) -> Sending<'_>;
}

pub type Sending<'a> = Pin<Box<dyn Future<Output = Result<Response, BoxError>> + Send + 'a>>;

/// A layer from outside this crate, which may know what the bytes mean.
pub trait Layer: Send + Sync + 'static {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a>;
}

/// For model traffic, each list in the order in which a request meets it.
#[derive(Clone, Default)]
pub struct Layers {
    /// What these do to a request is recorded as the agent's doing.
    pub before_tap: Vec<Arc<dyn Layer>>,
    /// What these do to a response is recorded as the upstream's.
    pub after_tap: Vec<Arc<dyn Layer>>,
}

struct Layered {
    layer: Arc<dyn Layer>,
    next: Arc<dyn Upstream>,
}

#[derive(Clone)]
pub(crate) struct Stacks {
    /// For model traffic.
    pub(crate) watched: Arc<dyn Upstream>,
    /// For whatever else a client sends through its proxy.
    pub(crate) unwatched: Arc<dyn Upstream>,
}

impl Stacks {
    /// Stacks the layers from the upstream outwards, so a request meets the last one first.
    pub(crate) fn new(upstream: impl Upstream, tap: Tap, layers: Layers, tasks: Tasks) -> Self {
        let unwatched = unwatched(upstream, tasks);
        let next = stack(layers.after_tap, unwatched.clone());
        let next = stack(layers.before_tap, Arc::new(Watch { tap, next }));
        let watched = Arc::new(DeclineResponsesSocket { next });
        Self { watched, unwatched }
    }
}

pub(crate) fn unwatched(upstream: impl Upstream, tasks: Tasks) -> Arc<dyn Upstream> {
    Arc::new(StripHopHeaders { next: RelayUpgrades { tasks, next: upstream } })
}

pub(crate) fn stack(layers: Vec<Arc<dyn Layer>>, last: Arc<dyn Upstream>) -> Arc<dyn Upstream> {
    layers.into_iter().rfold(last, |next, layer| Arc::new(Layered { layer, next }))
}

impl Upstream for Layered {
    fn send(&self, request: Request) -> Sending<'_> {
        self.layer.send(request, &*self.next)
    }
}

impl dyn Upstream {
    /// The upstream's response, or an error response that says why there is none.
    pub(crate) async fn answer(&self, request: Request) -> Response {
        self.send(request).await.unwrap_or_else(|error| bad_gateway(&error))
    }
}

pub(crate) fn bad_gateway(error: &BoxError) -> Response {
    let reason = describe(&**error);
    debug!(reason, "an upstream failed");
    error_response(StatusCode::BAD_GATEWAY, &reason)
}
