//! The two ways in. Each works out where a request is going, and whether to watch it.

mod authority;
mod door;
mod gateway;
mod hosts;
mod intercept;
mod route;
mod sightings;
mod tls;

use std::sync::Arc;

pub use self::authority::Authority;
pub use self::door::{Denial, Door, Guard, TOKEN_HEADER};
pub(crate) use self::gateway::{Gateway, find_route};
pub use self::hosts::{HostList, MODEL_HOSTS};
pub(crate) use self::intercept::Interceptor;
pub use self::route::{Diversion, Route};
pub(crate) use self::sightings::Sightings;
pub use self::sightings::Unrecorded;
pub use self::tls::Tls;

pub enum Entrance {
    /// A reverse proxy, for a client's base URL. It appends each request's path and query to the
    /// URL of its route, and answers `GET /healthz` itself.
    Gateway(Vec<Route>),
    /// A forward proxy, for `HTTPS_PROXY`. Traffic to `hosts` is decrypted with certificates from
    /// `authority` and watched. All other traffic passes untouched.
    Intercept { authority: Arc<Authority>, hosts: HostList, diversions: Vec<Diversion> },
}
