//! Where a ClickHouse store is.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

const FORM: &str = "clickhouse://[USER[:PASSWORD]@]HOST[:PORT][,HOST…]/DATABASE[?cluster=NAME]";

/// It is shown and serialised without its password.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    text: String,
    /// The HTTP interface of each server, in the order in which they are tried.
    pub(super) servers: Vec<Url>,
    pub(super) user: Option<String>,
    pub(super) password: Option<String>,
    pub(super) database: String,
    pub(super) cluster: Option<String>,
    /// Sent with every query.
    pub(super) settings: Vec<(String, String)>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}; write {FORM}")]
pub struct BadAddress(String);

impl Address {
    /// As it was typed, password and all.
    pub fn reveal(&self) -> &str {
        &self.text
    }
}

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let text = text.trim();
        let (scheme, port, rest) = match text.split_once("://") {
            Some(("clickhouse", rest)) => ("http", 8123, rest),
            Some(("clickhouses", rest)) => ("https", 8443, rest),
            _ => {
                return Err(BadAddress(
                    "a store starts with clickhouse:// or clickhouses://".into(),
                ));
            }
        };
        let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let mut settings =
            Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()).into_owned());
        let cluster = settings.extract_if(.., |(name, _)| name == "cluster").last();
        Ok(Self {
            text: text.to_owned(),
            servers: hosts
                .split(',')
                .map(|it| server(scheme, it, port))
                .collect::<Result<_, _>>()?,
            user: decoded(user),
            password: decoded(password),
            database: plain_name("database", database.trim_end_matches('/'))?,
            cluster: cluster.map(|(_, name)| plain_name("cluster", &name)).transpose()?,
            settings,
        })
    }
}

fn server(scheme: &str, host: &str, usual_port: u16) -> Result<Url, BadAddress> {
    let host = host.trim();
    let has_port = host.contains(':') && !host.ends_with(']');
    let port = if has_port { String::new() } else { format!(":{usual_port}") };
    let url = Url::parse(&format!("{scheme}://{host}{port}"));
    url.map_err(|error| BadAddress(format!("one of the store's servers has an {error}")))
}

fn decoded(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| percent_decode_str(text).decode_utf8_lossy().into_owned())
}

/// These names go into the definitions of tables, where nothing can be bound.
fn plain_name(what: &str, name: &str) -> Result<String, BadAddress> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if name.is_empty() || !name.chars().all(is_plain) {
        return Err(BadAddress(format!("the {what} needs a name of letters, digits, _ and -")));
    }
    Ok(name.to_owned())
}

impl TryFrom<String> for Address {
    type Error = BadAddress;

    fn try_from(text: String) -> Result<Self, BadAddress> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, _) = self.text.split_once("://").unwrap_or_default();
        let user = self.user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
        let servers = Vec::from_iter(self.servers.iter().map(Url::authority)).join(",");
        write!(f, "{scheme}://{user}{servers}/{}", self.database)?;
        self.cluster.iter().try_for_each(|cluster| write!(f, "?cluster={cluster}"))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_read_and_the_password_is_never_shown() {
        let text =
            " clickhouses://me:p%40ss/w@a.test,[::1]:9443/runs/?cluster=eu&insert_quorum=2\n";
        let address: Address = text.parse().unwrap();
        assert_eq!(address.password.as_deref(), Some("p@ss/w"));
        assert_eq!(address.settings, [("insert_quorum".to_owned(), "2".to_owned())]);
        assert_eq!(
            format!("{address:?}"),
            "clickhouses://me@a.test:8443,[::1]:9443/runs?cluster=eu"
        );
    }

    #[test]
    fn a_mistake_is_named_without_the_password() {
        for (text, cause) in [
            ("postgres://me:secret@host/runs", "starts with clickhouse://"),
            ("clickhouse://me:secret@host", "database needs a name"),
            ("clickhouse://me:secret@host/a`b", "database needs a name"),
            ("clickhouse://me:secret@host/runs?cluster=a'b", "cluster needs a name"),
            ("clickhouse://me:secret@host:port/runs", "invalid port"),
            ("clickhouse://me:secret@/runs", "empty host"),
        ] {
            let error = text.parse::<Address>().unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("secret"), "{text}: {error}");
        }
    }
}
