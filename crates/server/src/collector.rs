//! The OTLP receiver of one `wakeline run`.

use std::sync::Arc;

use axum::Extension;
use tokio::net::TcpListener;
use tracing::debug;
use wakeline_engine::run::Collector;
use wakeline_engine::{Appended, Intake};

use crate::connections::Connections;
use crate::receiver::Receiver;
use crate::{MOST_REQUEST_MIB, access, otlp};

pub struct RunCollector {
    receiver: Arc<Receiver>,
    connections: Connections,
}

impl Collector for RunCollector {
    fn start(listener: TcpListener, intake: Intake) -> Self {
        // The terminal is the agent's.
        let receiver = Arc::new(Receiver::new(intake, MOST_REQUEST_MIB, |trouble| debug!(trouble)));
        let router = otlp::routes().layer(Extension(Arc::clone(&receiver)));
        let connections = Connections::default();
        connections.accept(listener, access::guard_for_this_machine(router));
        Self { receiver, connections }
    }

    async fn stop(self, give_up: impl Future<Output = ()>) -> Appended {
        self.connections.close(give_up).await;
        self.receiver.finish().await
    }
}
