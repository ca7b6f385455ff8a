//! Joins the entrances to the layers, and owns their lifetime.

use std::sync::Arc;

use tokio::net::TcpListener;

use crate::entrance::{Gateway, Interceptor, Sightings};
use crate::layers::Stacks;
use crate::tasks::Tasks;
use crate::{Door, Entrance, Layers, Network, Route, Tap, Unrecorded, server};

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
        match entrance {
            Entrance::Gateway(routes) => self.serve_behind(Door::default(), listener, routes),
            Entrance::Intercept { authority, hosts, diversions } => {
                let (stacks, tasks) = (self.stacks.clone(), self.tasks.clone());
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
                server::listen(listener, None, entrance, &self.tasks);
            }
        }
    }

    /// The same for a [gateway](Entrance::Gateway) that is not open to all.
    pub fn serve_behind(
        &self,
        Door { tls, guard }: Door,
        listener: TcpListener,
        routes: Vec<Route>,
    ) {
        let gateway = Gateway { routes, stacks: self.stacks.clone(), guard };
        server::listen(listener, tls, gateway, &self.tasks);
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
