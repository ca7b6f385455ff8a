//! Where the call goes, and with which headers. Of the original's, only the betas are stored.

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use http::header::{CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::Value;
use url::Url;
use wakeline_decode::{Endpoint, endpoint};
use wakeline_model::{Api, CapturedRequest};
use wakeline_proxy::{HostList, MODEL_HOSTS};

use super::provider::{AZURE, BEARER, BEDROCK, Provider};
use crate::agents::OWN_USER_AGENT;
use crate::run::{Environment, parse_base_url};

/// Hosts that take a subscription's or a cloud's login, and no key.
const LOGIN_HOSTS: &[&str] = &["chatgpt.com", "*aiplatform.*googleapis.com", "*.githubcopilot.com"];

pub(super) struct Destination {
    url: Url,
    headers: HeaderMap,
    /// The variable that would have given it a key.
    pub(super) missing_key: Option<String>,
}

impl Destination {
    /// `is_own` says that Wakeline itself saw a call go to `recorded`.
    pub(super) fn of(
        api: Api,
        recorded: &Url,
        is_own: bool,
        environment: &Environment,
    ) -> Result<Self> {
        let provider = Provider::of(api, recorded).with_context(|| {
            format!("Wakeline knows no key that {} takes", recorded.origin().ascii_serialization())
        })?;
        let (url, keys) = match base_url(provider, environment)? {
            Some(base) => (provider.moved(recorded, base), own_keys(provider)),
            None => (recorded.clone(), keys_at(provider, recorded, is_own)?),
        };
        let mut destination = Self { url, headers: HeaderMap::new(), missing_key: None };
        destination.authorise(provider, &keys, environment)?;
        destination.restore_query(provider, environment)?;
        if api == Api::Anthropic && *provider != BEDROCK {
            destination.speak_anthropic(environment)?;
        }
        Ok(destination)
    }

    pub(super) fn request(
        &self,
        api: Api,
        body: &Value,
        betas: Option<&str>,
    ) -> Result<CapturedRequest> {
        let (method, url, body) = (Method::POST, self.url.as_str().parse()?, body.to_string());
        ensure!(endpoint(&method, &url) == Endpoint::Model(api), "its URL does not fit its API");
        let mut headers = self.headers.clone();
        headers.insert(USER_AGENT, HeaderValue::from_static(OWN_USER_AGENT));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        // The one for OAuth goes with a login, and not with a key.
        let betas = betas.into_iter().flat_map(|all| all.split(',')).map(str::trim);
        let betas = Vec::from_iter(betas.filter(|beta| !beta.starts_with("oauth-"))).join(",");
        if !betas.is_empty() {
            headers.entry("anthropic-beta").or_insert(betas.parse()?);
        }
        Ok(CapturedRequest { method, url, headers, body: body.into() })
    }

    /// A host that is no known provider's may well need no key.
    fn authorise(
        &mut self,
        provider: &Provider,
        keys: &[Key],
        environment: &Environment,
    ) -> Result<()> {
        let found = keys.iter().find_map(|key| Some((key, environment.text(&key.0)?.trim())));
        if let Some(((variable, header), key)) = found {
            let value = if *header == BEARER { format!("Bearer {key}") } else { key.to_owned() };
            return self.set(header, &value).with_context(|| format!("{variable} is not a key"));
        }
        let variable = keys.first().map(|key| key.0.clone()).unwrap_or_default();
        if is_listed(MODEL_HOSTS, &self.url)? {
            ensure!(
                *provider != BEDROCK,
                "Bedrock wants a signed request, and Wakeline signs none; \
                 put a Bedrock API key in {variable}"
            );
            bail!("{} needs a key; set {variable}", self.url.host_str().unwrap_or_default());
        }
        self.missing_key = Some(variable);
        Ok(())
    }

    /// A query is not stored, as it may hold a key.
    fn restore_query(&mut self, provider: &Provider, environment: &Environment) -> Result<()> {
        if self.url.path().ends_with(":streamGenerateContent") {
            self.url.query_pairs_mut().append_pair("alt", "sse");
        } else if *provider == AZURE && !self.url.path().contains("/openai/v1/") {
            let version = environment.text("OPENAI_API_VERSION");
            let version = version.context("Azure needs an API version; set OPENAI_API_VERSION")?;
            self.url.query_pairs_mut().append_pair("api-version", version);
        }
        Ok(())
    }

    fn speak_anthropic(&mut self, environment: &Environment) -> Result<()> {
        const CUSTOM: &str = "ANTHROPIC_CUSTOM_HEADERS";
        self.set("anthropic-version", "2023-06-01")?;
        let lines = environment.text(CUSTOM).unwrap_or_default().lines();
        lines
            .filter_map(|line| line.split_once(':'))
            .try_for_each(|(name, value)| self.set(name.trim(), value.trim()))
            .with_context(|| format!("{CUSTOM} is not a list of headers"))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.headers.insert(name.parse::<HeaderName>()?, value.parse()?);
        Ok(())
    }
}

/// A variable, and the header that takes it.
type Key = (String, &'static str);

fn base_url(provider: &Provider, environment: &Environment) -> Result<Option<Url>> {
    let mut variables = provider.base_variables.iter();
    let found = variables.find_map(|name| Some((name, environment.text(name)?)));
    let parse = |(name, text): (&&str, _)| {
        parse_base_url(name, text).ok_or_else(|| anyhow!("{name} is not an HTTP or HTTPS URL"))
    };
    found.map(parse).transpose()
}

fn own_keys(provider: &Provider) -> Vec<Key> {
    provider.keys.iter().map(|&(variable, header)| (variable.to_owned(), header)).collect()
}

/// For the recorded URL. Another vendor who speaks the provider's API does not get its key.
fn keys_at(provider: &Provider, url: &Url, is_own: bool) -> Result<Vec<Key>> {
    let host = url.host_str().unwrap_or_default();
    let advice = format!("set {} to where it should go", provider.base_variables[0]);
    ensure!(is_own, "its URL at {host} comes from imported data, so it gets no key; {advice}");
    ensure!(!is_listed(LOGIN_HOSTS, url)?, "it went to {host} with a login, not a key; {advice}");
    Ok(if provider.is_at(url) || !is_listed(MODEL_HOSTS, url)? {
        own_keys(provider)
    } else {
        vec![(vendor_variable(host), BEARER)]
    })
}

/// `api.groq.com` has `GROQ_API_KEY`, and `api.x.ai` has `XAI_API_KEY`.
fn vendor_variable(host: &str) -> String {
    let mut labels = host.rsplit('.');
    let (ending, name) = (labels.next().unwrap_or_default(), labels.next().unwrap_or_default());
    format!("{name}{}_API_KEY", if name.len() == 1 { ending } else { "" }).to_uppercase()
}

fn is_listed(hosts: &[&str], url: &Url) -> Result<bool> {
    let port = url.port_or_known_default().unwrap_or_default();
    Ok(HostList::new(hosts)?.contains(url.host_str().unwrap_or_default(), port))
}
