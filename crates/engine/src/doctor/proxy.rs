//! What the proxy needs to reach upstreams, and to be trusted by an agent.

use std::env;
use std::path::Path;

use http::Uri;

use super::{Check, check_writable};
use crate::network;
use crate::recording::CA_VARIABLES;

const PROXY_VARIABLES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

pub fn proxy() -> Vec<Check> {
    let mut checks = vec![temporary_folder(), roots()];
    checks.extend(CA_VARIABLES.iter().copied().filter_map(missing_ca_file));
    checks.extend(PROXY_VARIABLES.into_iter().filter_map(proxy_variable));
    checks
}

fn temporary_folder() -> Check {
    let folder = env::temp_dir();
    match check_writable(&folder) {
        Ok(()) => Check::ok("temp folder", folder.display().to_string()),
        Err(error) => {
            let found = format!("cannot write to {}: {error}", folder.display());
            Check::broken("temp folder", found, "Set TMPDIR to a folder that you can write to.")
        }
    }
}

fn roots() -> Check {
    const NAME: &str = "CA roots";
    if let Err(error) = network() {
        let fix = "Unset the variable that names this file, or have it name a PEM file.";
        return Check::broken(NAME, format!("{error:#}"), fix);
    }
    let system = rustls_native_certs::load_native_certs();
    match (system.errors.first(), system.certs.len()) {
        (Some(error), 0) => {
            let fix =
                "Correct SSL_CERT_FILE and SSL_CERT_DIR. Until then Mozilla's roots stand in.";
            Check::warning(NAME, error.to_string(), fix)
        }
        (None, 0) => Check::ok(NAME, "Mozilla's, as the system has none"),
        (_, count) => Check::ok(NAME, format!("{count} of the system's")),
    }
}

fn missing_ca_file(variable: &str) -> Option<Check> {
    let path =
        env::var_os(variable).filter(|path| !path.is_empty() && !Path::new(path).is_file())?;
    let found = format!("{variable} names {}, which is not a file", path.display());
    Some(Check::warning("CA roots", found, "Correct it, or unset it."))
}

/// Its value is never shown: it may hold a password.
fn proxy_variable(variable: &str) -> Option<Check> {
    let value = env::var(variable).ok().filter(|value| !value.is_empty())?;
    let is_usable = |url: Uri| {
        url.host().is_some()
            && matches!(url.scheme_str(), None | Some("http" | "https" | "socks5" | "socks5h"))
    };
    Some(if value.parse().is_ok_and(is_usable) {
        Check::ok("your proxy", format!("as {variable} says"))
    } else {
        let found = format!("{variable} is not the URL of an HTTP or SOCKS5 proxy");
        Check::warning("your proxy", found, "Write it as http://HOST:PORT.")
    })
}
