//! Tells a program on this machine from the rest. A web page is on this machine too, and gives
//! itself away by its `Origin` or, after DNS rebinding, by its `Host`.

use std::net::IpAddr;

use http::StatusCode;
use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;

use super::header;
use crate::refusal::Refusal;

/// A reverse proxy on this machine adds one of these to what it passes on from elsewhere.
const RELAY_HEADERS: [&str; 3] = ["forwarded", "x-forwarded-for", "x-real-ip"];

/// The names that a server answers to.
pub(crate) struct Sites {
    /// `None` for any. Off loopback a server has names that it cannot know.
    allowed_hosts: Option<Vec<String>>,
}

impl Sites {
    pub(crate) fn new(listens_on: IpAddr, allowed_hosts: Vec<String>) -> Self {
        let takes_any_host = !listens_on.is_loopback() && allowed_hosts.is_empty();
        Self { allowed_hosts: (!takes_any_host).then_some(allowed_hosts) }
    }

    pub(super) fn check(&self, request: &Parts) -> Result<(), Refusal> {
        let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
        let Some(authority) = authority(request) else {
            return forbidden("the request names no valid host".to_owned());
        };
        let host = authority.host();
        if !self.answers_to(host) {
            return forbidden(format!("unknown host {host}; `serve --allow-host {host}` takes it"));
        }
        if is_cross_origin(request, &authority) {
            return forbidden("requests from other sites' pages are refused".to_owned());
        }
        Ok(())
    }

    fn answers_to(&self, host: &str) -> bool {
        let lists_it = |hosts: &Vec<String>| hosts.iter().any(|it| it.eq_ignore_ascii_case(host));
        is_beyond_dns(host) || self.allowed_hosts.as_ref().is_none_or(lists_it)
    }
}

pub(super) fn is_local(request: &Parts, peer: IpAddr) -> bool {
    peer.to_canonical().is_loopback()
        && authority(request).is_some_and(|authority| is_beyond_dns(authority.host()))
        && !RELAY_HEADERS.iter().any(|name| request.headers.contains_key(*name))
}

fn authority(request: &Parts) -> Option<Authority> {
    let in_header = || header(&request.headers, HOST.as_str())?.parse().ok();
    request.uri.authority().cloned().or_else(in_header)
}

/// Whether no name server has a say in what this host is.
fn is_beyond_dns(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    is_address || host.rsplit('.').next().is_some_and(|it| it.eq_ignore_ascii_case("localhost"))
}

fn is_cross_origin(request: &Parts, own: &Authority) -> bool {
    request.headers.get_all(ORIGIN).iter().any(|origin| {
        let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
        site.is_none_or(|(_, authority)| authority != own)
    })
}

#[cfg(test)]
mod tests {
    use http::Request;

    use super::*;

    const HERE: [u8; 4] = [127, 0, 0, 1];
    const ELSEWHERE: [u8; 4] = [192, 0, 2, 7];

    /// Whether it is local, or `None` if it is refused.
    fn locality(listens_on: [u8; 4], peer: [u8; 4], host: &str) -> Option<bool> {
        let (request, ()) = Request::post("/").header("host", host).body(()).unwrap().into_parts();
        let verdict = Sites::new(listens_on.into(), Vec::new()).check(&request);
        verdict.ok().map(|()| is_local(&request, peer.into()))
    }

    #[test]
    fn another_machine_is_not_local_whatever_host_it_names() {
        for host in ["localhost:7396", "192.0.2.1:7396", "wakeline.corp.test"] {
            assert_eq!(locality([0; 4], ELSEWHERE, host), Some(false));
        }
    }

    #[test]
    fn a_rebound_name_is_not_local() {
        for host in ["localhost.evil.test", "127.0.0.1.evil.test", "notlocalhost"] {
            assert_eq!(locality(HERE, HERE, host), None);
            assert_eq!(locality([0; 4], HERE, host), Some(false));
        }
        for host in ["LOCALHOST:1", "app.localhost", "[::1]:4317", "127.0.0.1"] {
            assert_eq!(locality(HERE, HERE, host), Some(true));
        }
    }
}
