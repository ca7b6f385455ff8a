//! The agent's environment variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
const KEY_ENDINGS: [&str; 3] = ["_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

#[derive(Debug, Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    pub fn inherited() -> Self {
        Self(std::env::vars_os().collect())
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }

    /// An empty variable counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    /// Of those that are set.
    pub(crate) fn names(&self) -> Vec<String> {
        let set = self.0.iter().filter(|(_, value)| !value.is_empty());
        set.map(|(name, _)| name.to_string_lossy().into_owned()).collect()
    }

    /// The names of those that hold a provider's key.
    pub(super) fn keys(&self) -> Vec<String> {
        let is_key = |name: &String| KEY_ENDINGS.iter().any(|ending| name.ends_with(ending));
        self.names().into_iter().filter(is_key).collect()
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.remove(OsStr::new(name));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// Sends HTTPS to `proxy`, which goes on as the user's own variables say. Plain HTTP and
    /// loopback are left as they were.
    pub(super) fn use_proxy(&mut self, proxy: SocketAddr, model_hosts: &[String]) {
        let listed = ["no_proxy", "NO_PROXY"].map(|name| self.text(name).unwrap_or_default());
        let listed = listed.join(",");
        let entries = || listed.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        if entries().any(|entry| entry == "*") {
            // These had no effect, and would gain one once `*` is gone.
            for name in ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"] {
                self.remove(name);
            }
        }
        let mut direct = Vec::new();
        for entry in entries().filter(|entry| !hides_model_host(entry, model_hosts)).chain(LOOPBACK)
        {
            if !direct.contains(&entry) {
                direct.push(entry);
            }
        }
        for (name, value) in
            [("HTTPS_PROXY", format!("http://{proxy}")), ("NO_PROXY", direct.join(","))]
        {
            self.set(&name.to_lowercase(), &value);
            self.set(name, value);
        }
    }
}

fn hides_model_host(no_proxy_entry: &str, model_hosts: &[String]) -> bool {
    let domain = no_proxy_entry.trim_start_matches(['*', '.']).to_lowercase();
    let is_within = |host: &String| format!(".{host}").ends_with(&format!(".{domain}"));
    domain.is_empty() || model_hosts.iter().any(is_within)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxied(variables: &[(&str, &str)]) -> Environment {
        let mut environment = Environment::default();
        variables.iter().for_each(|(name, value)| environment.set(name, value));
        environment.use_proxy(([127, 0, 0, 1], 9).into(), &["api.openai.com".to_owned()]);
        environment
    }

    #[test]
    fn loopback_and_the_users_exceptions_stay_direct_but_model_hosts_do_not() {
        let environment = proxied(&[("NO_PROXY", "corp.test, .openai.com,localhost,ai.com")]);
        assert_eq!(environment.text("no_proxy"), Some("corp.test,localhost,ai.com,127.0.0.1,::1"));
        assert_eq!(environment.text("https_proxy"), Some("http://127.0.0.1:9"));
        assert_eq!(environment.text("HTTP_PROXY"), None);
    }

    #[test]
    fn a_proxy_that_was_switched_off_stays_off() {
        let http_proxy = ("HTTP_PROXY", "http://corp.test");
        assert_eq!(proxied(&[http_proxy]).text("HTTP_PROXY"), Some("http://corp.test"));
        assert_eq!(proxied(&[http_proxy, ("NO_PROXY", "*")]).text("HTTP_PROXY"), None);
    }
}
