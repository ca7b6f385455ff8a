//! Connections that switch to another protocol, in practice WebSocket.

use std::future::ready;
use std::sync::Arc;

use http::header::UPGRADE;
use http::{HeaderMap, StatusCode};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use super::hop::connection_options;
use super::{Sending, Upstream};
use crate::body::{Request, error_response};
use crate::tasks::Tasks;

/// Codex tries the Responses API over a WebSocket first, where its calls would go unrecorded.
/// Status 426 makes it fall back to HTTP at once.
pub(super) struct DeclineResponsesSocket {
    pub(super) next: Arc<dyn Upstream>,
}

impl Upstream for DeclineResponsesSocket {
    fn send(&self, request: Request) -> Sending<'_> {
        let is_socket = requested_protocol(request.headers())
            .is_some_and(|protocol| protocol.eq_ignore_ascii_case("websocket"));
        if is_socket && request.uri().path().ends_with("/responses") {
            let advice = "use HTTP for the Responses API, not a WebSocket";
            return Box::pin(ready(Ok(error_response(StatusCode::UPGRADE_REQUIRED, advice))));
        }
        self.next.send(request)
    }
}

/// Joins the two connections once the upstream agrees to switch.
pub(super) struct RelayUpgrades<U> {
    pub(super) tasks: Tasks,
    pub(super) next: U,
}

impl<U: Upstream> Upstream for RelayUpgrades<U> {
    fn send(&self, mut request: Request) -> Sending<'_> {
        let Some(client) = request.extensions_mut().remove::<OnUpgrade>() else {
            return self.next.send(request);
        };
        Box::pin(async move {
            let mut response = self.next.send(request).await?;
            if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                let upstream = hyper::upgrade::on(&mut response).await?;
                self.tasks.splice(client, TokioIo::new(upstream));
            }
            Ok(response)
        })
    }
}

/// Java's client offers `h2c` with every plain request. That offer is passed over, as taking it
/// would hide the call.
pub(super) fn requested_protocol(headers: &HeaderMap) -> Option<&str> {
    let protocol = headers.get(UPGRADE)?.to_str().ok()?;
    let meant = connection_options(headers).any(|option| option.eq_ignore_ascii_case("upgrade"));
    (meant && protocol != "h2c").then_some(protocol)
}
