//! A scripted stand-in for the model providers, at their real host names.
//!
//! It shares no code with Wakeline, so what it billed is an independent check of what was recorded.

mod apis;
mod conversation;
mod desk;
mod identity;
mod log;
mod script;
mod server;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use self::apis::Api;
pub(crate) use self::conversation::Message;
use self::desk::Desk;
pub(crate) use self::identity::Identity;
pub(crate) use self::log::{Bill, Exchange, Request};
pub(crate) use self::script::{Script, Speaker, ToolCall, Turn};
use self::server::Server;

/// The running server. It stops on drop.
pub(crate) struct Provider {
    desk: Arc<Mutex<Desk>>,
    _runtime: Runtime,
}

/// The ways to reach the provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Route {
    /// Over TLS, at a provider's real host name.
    Direct,
    /// In plain text, as a local model server.
    BaseUrl,
    /// Through a `CONNECT` proxy, such as a company might have.
    Proxy,
}

impl Route {
    /// The value for a base URL or proxy variable.
    pub(crate) fn url(self) -> String {
        format!("http://{}", self.address())
    }

    /// Fixed ports are free, as each scenario has its own loopback.
    pub(crate) fn address(self) -> SocketAddr {
        let port = match self {
            Self::Direct => 443,
            Self::BaseUrl => 8000,
            Self::Proxy => 3128,
        };
        (Ipv4Addr::LOCALHOST, port).into()
    }
}

impl Provider {
    /// Serves `script` on every route.
    pub(crate) fn start(script: Script, identity: &Identity) -> Self {
        let runtime = Runtime::new().unwrap();
        let desk = Arc::new(Mutex::new(Desk::new(script)));
        for route in [Route::Direct, Route::BaseUrl, Route::Proxy] {
            let listener = runtime.block_on(TcpListener::bind(route.address())).unwrap();
            let server = Server { route, tls: identity.acceptor(), desk: Arc::clone(&desk) };
            runtime.spawn(server.listen(listener));
        }
        Self { desk, _runtime: runtime }
    }

    /// Forgets all that was received, and serves `script` from its start.
    pub(crate) fn restart(&self, script: Script) {
        *self.desk.lock().unwrap() = Desk::new(script);
    }

    /// Forgets what is received during `work`.
    pub(crate) fn off_the_books(&self, work: impl FnOnce()) {
        let length = self.log().len();
        work();
        self.desk.lock().unwrap().log.truncate(length);
    }

    /// Everything received so far, in order.
    pub(crate) fn log(&self) -> Vec<Exchange> {
        self.desk.lock().unwrap().log.clone()
    }

    /// The requests that the model replied to, in order.
    pub(crate) fn model_requests(&self) -> Vec<Request> {
        let billed = self.log().into_iter().filter(|exchange| exchange.bill.is_some());
        billed.map(|exchange| exchange.request).collect()
    }

    /// What the model was shown for each of its replies to the main agent, in order.
    pub(crate) fn conversations(&self) -> Vec<Vec<Message>> {
        let is_main =
            |it: &Exchange| it.bill.as_ref().is_some_and(|it| it.speaker == Speaker::Main);
        let requests = self.log().into_iter().filter(is_main).map(|exchange| exchange.request);
        requests.map(|it| Api::of(&it).unwrap().messages(&it.body)).collect()
    }

    /// One bill for each reply of the model, in order.
    pub(crate) fn bills(&self) -> Vec<Bill> {
        self.log().into_iter().filter_map(|exchange| exchange.bill).collect()
    }
}
