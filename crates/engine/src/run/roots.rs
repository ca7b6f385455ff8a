//! Adds the run's CA to the roots that the agent already trusts. Nothing is installed.

use std::path::Path;
use std::{fs, io};

use pem::{EncodeConfig, LineEnding, Pem};
use tempfile::TempDir;

use super::Environment;

/// Where a variable's roots come from when the user has not set it.
enum Otherwise {
    /// It adds to the runtime's own roots.
    Nothing,
    /// It replaces them, so the system's go in as well.
    System,
    /// Its readers fall back on a variable above.
    LeaveUnset,
}

/// Each with the variables that its readers look at, in their order.
const VARIABLES: &[(&[&str], Otherwise)] = &[
    (&["NODE_EXTRA_CA_CERTS"], Otherwise::Nothing),
    (&["DENO_CERT"], Otherwise::Nothing),
    (&["SSL_CERT_FILE"], Otherwise::System),
    (&["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"], Otherwise::System),
    (&["CURL_CA_BUNDLE"], Otherwise::System),
    (&["AWS_CA_BUNDLE"], Otherwise::LeaveUnset),
    (&["CODEX_CA_CERTIFICATE"], Otherwise::LeaveUnset),
];

/// The files last as long as the returned folder, which is made in `parent`.
pub(super) fn add(
    ca_pem: &str,
    parent: &Path,
    environment: &mut Environment,
) -> io::Result<TempDir> {
    let folder = TempDir::with_prefix_in("wakeline-ca-", parent)?;
    let system = system_roots();
    for (variables, otherwise) in VARIABLES {
        let own = variables.iter().find_map(|name| fs::read(environment.get(name)?).ok());
        let trusted = match (&own, otherwise) {
            (Some(own), _) => own.as_slice(),
            (None, Otherwise::Nothing) => &[],
            (None, Otherwise::System) => system.as_bytes(),
            (None, Otherwise::LeaveUnset) => continue,
        };
        let path = folder.path().join(format!("{}.pem", variables[0].to_lowercase()));
        fs::write(&path, [trusted, b"\n", ca_pem.as_bytes()].concat())?;
        environment.set(variables[0], path);
    }
    Ok(folder)
}

/// Mozilla's, which Python bundles, stand in on a system that has none.
fn system_roots() -> String {
    let native = rustls_native_certs::load_native_certs().certs;
    let roots = if native.is_empty() { webpki_root_certs::TLS_SERVER_ROOT_CERTS } else { &native };
    let pems: Vec<Pem> = roots.iter().map(|root| Pem::new("CERTIFICATE", root.as_ref())).collect();
    pem::encode_many_config(&pems, EncodeConfig::new().set_line_ending(LineEnding::LF))
}
