//! Joins the entrances to the layers, and owns their lifetime.

use std::sync::Arc;

use tokio::net::TcpListener;

use crate::entrance::{Gateway, Interceptor, Sightings};
use crate::layers::Stacks;
use crate::tasks::Tasks;
use crate::{Entrance, Layers, Network, Tap, Unrecorded, server};

pub struct Proxy {
    network: Network,
    stacks: Stacks,
    sightings: Arc<Sightings>,
    tasks: Tasks,
}

impl Proxy {
    pub fn new(network: Network, tap: Tap, layers: Layers) -> Self {
        let tasks = Tasks::default();
        let stacks = Stacks::new(network.clone(), tap, layers, tasks.clone());
        Self { network, stacks, sightings: Arc::default(), tasks }
    }

    /// Serves `listener` in the background, until [`shutdown`](Self::shutdown).
    pub fn serve(&self, listener: TcpListener, entrance: Entrance) {
        let (stacks, tasks) = (self.stacks.clone(), self.tasks.clone());
        match entrance {
            Entrance::Gateway(routes) => {
                server::listen(listener, Gateway { routes, stacks }, &self.tasks);
            }
            Entrance::Intercept { authority, hosts, diversions } => {
                let (network, sightings) = (self.network.clone(), self.sightings.clone());
                let entrance = Interceptor {
                    authority,
                    hosts,
                    diversions: diversions.into(),
                    network,
                    stacks,
                    sightings,
                    tasks,
                };
                server::listen(listener, entrance, &self.tasks);
            }
        }
    }

    /// Where the calls may have gone, if none was seen.
    pub fn unrecorded(&self) -> Unrecorded {
        self.sightings.unrecorded()
    }

    /// Stops accepting, closes idle connections and tunnels, and lets open exchanges finish until
    /// `give_up` resolves. Those still open then are cut, and end as if their client had hung up.
    /// Returns once every exchange has reached the sink.
    pub async fn shutdown(self, give_up: impl Future<Output = ()>) {
        self.tasks.shutdown(give_up).await;
    }
}
