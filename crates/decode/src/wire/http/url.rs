//! The absolute URL of a request.

use http::Uri;
use http::uri::{Authority, Scheme};

/// Stands in for a host that was not named, or not seen. No real host can have this name.
const UNKNOWN_HOST: &str = "unknown.invalid";

/// A request to a proxy has an absolute target already.
pub(super) fn absolute(target: &[u8], host: Option<&[u8]>, is_tls: bool) -> Option<Uri> {
    let mut url = Uri::try_from(target).ok()?.into_parts();
    url.scheme.get_or_insert(if is_tls { Scheme::HTTPS } else { Scheme::HTTP });
    url.authority.get_or_insert_with(|| {
        let named = host.and_then(|host| Authority::try_from(host).ok());
        named.unwrap_or_else(|| Authority::from_static(UNKNOWN_HOST))
    });
    Uri::from_parts(url).ok()
}
