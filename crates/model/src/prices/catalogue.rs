//! List prices from `genai-prices`, with its loose matches refused.

use std::sync::{LazyLock, Mutex, PoisonError};

use genai_prices::{Calculator, PriceCalculation, PriceRequest, UsageKey};
use hashlink::LruCache;
use regex::Regex;
use url::{Host, Url};

use crate::{Api, CallSummary, Pass};

/// Senders choose the names of models, so there is no end to them.
const REMEMBERED: usize = 4096;
const OLLAMA_PORT: u16 = 11434;
const LOCAL_PROVIDERS: &[&str] = &["ollama", "lmstudio", "llama.cpp", "llamacpp", "vllm"];

/// A release date at the end of a name.
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-@]20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$"));
/// The parts of a name that say which release of a model it is, not which model.
static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[-@](?:[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}-[0-9]{2,4}|[0-9]{3,8}|v[0-9](?::[0-9])?|latest|preview|exp)(?-u:\b)",
    )
});
/// Models whose weights are not public, so that a local address can only be a gateway to them.
static HOSTED_ONLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|[/.])(?:claude|gpt-[0-9]|chatgpt|codex|o[0-9]|gemini|grok|text-embedding-(?:3|ada))",
    )
});

#[derive(Debug, thiserror::Error)]
#[error("not a genai-prices data file: {0}")]
pub struct PriceFileError(genai_prices::Error);

pub(super) struct Catalogue {
    /// The bundled data is slow to load, so it is left until a price is asked for.
    newer: Option<Calculator>,
    listings: Mutex<LruCache<Called, Option<Listing>>>,
}

/// All of a call that decides where it is listed.
#[derive(PartialEq, Eq, Hash)]
struct Called {
    model: String,
    url: Option<String>,
    provider: Option<String>,
}

/// Where the catalogue lists a model.
#[derive(Clone)]
struct Listing {
    provider: String,
    model: String,
}

impl Default for Catalogue {
    fn default() -> Self {
        Self { newer: None, listings: Mutex::new(LruCache::new(REMEMBERED)) }
    }
}

impl Catalogue {
    pub(super) fn new(price_file: Option<&[u8]>) -> Result<Self, PriceFileError> {
        let newer = price_file.map(Calculator::from_json).transpose().map_err(PriceFileError)?;
        Ok(Self { newer, ..Self::default() })
    }

    pub(super) fn cost(&self, model: &str, call: &CallSummary, pass: &Pass) -> Option<f64> {
        let listing = self.listing(model, call)?;
        let usage = priced_usage(pass);
        let mut request = PriceRequest::new(&listing.model, &usage)
            .with_provider_id(&listing.provider)
            .with_timestamp(call.started_at);
        if let Some(tier) = &call.service_tier {
            request = request.with_price_context("service_tier", tier);
        }
        Some(self.calculator().calculate(&request).ok()?.total_price)
    }

    fn listing(&self, model: &str, call: &CallSummary) -> Option<Listing> {
        let (url, provider) = (call.url.clone(), call.provider.clone());
        let called = Called { model: model.to_owned(), url, provider };
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = listings.get(&called) {
            return known.clone();
        }
        let found = self.find(model, call);
        listings.insert(called, found.clone());
        found
    }

    fn find(&self, model: &str, call: &CallSummary) -> Option<Listing> {
        if is_self_hosted(model, call) {
            return None;
        }
        let found = match &call.url {
            Some(url) => self.calculator().find_provider(None, Some(url)),
            None => self.calculator().find_provider(call.provider.as_deref(), None),
        };
        let provider = found.ok().flatten().map(|provider| provider.id());
        // Instrumentation names the SDK, which may have called another vendor's model.
        let providers = [provider, provider.filter(|_| call.url.is_some())];
        // Gateways put the vendor before the name, and Gemini puts `models/` there.
        let bare = model.rsplit('/').next().unwrap_or(model);
        let mut guesses = providers.into_iter().flat_map(|it| [(model, it), (bare, it)]);
        guesses.find_map(|(name, provider)| {
            let found = self.look_up(name, provider)?;
            let listing = Listing { provider: found.provider_id.clone(), model: name.to_owned() };
            self.is_same_model(name, &found).then_some(listing)
        })
    }

    /// A rule that would match any longer name too says nothing of the words after its prefix.
    fn is_same_model(&self, name: &str, found: &PriceCalculation) -> bool {
        let longer = self.look_up(&format!("{name}-unlisted"), Some(&found.provider_id));
        if longer.is_none_or(|longer| longer.model_id != found.model_id) {
            return true;
        }
        let listed_id = found.model_id.to_lowercase();
        let is_listed = |word: &&str| words(&listed_id).any(|listed| listed == *word);
        let name = RELEASE.replace_all(name, "");
        words(&name).skip_while(|word| !is_listed(word)).all(|word| is_listed(&word))
    }

    fn look_up(&self, name: &str, provider: Option<&str>) -> Option<PriceCalculation> {
        let usage = genai_prices::Usage::new();
        let mut request = PriceRequest::new(name, &usage);
        request.provider_id = provider;
        self.calculator().calculate(&request).ok()
    }

    fn calculator(&self) -> &Calculator {
        self.newer.as_ref().unwrap_or_else(|| Calculator::bundled())
    }
}

pub(super) fn without_date(model: &str) -> &str {
    DATE.find(model).map_or(model, |date| &model[..date.start()])
}

fn is_self_hosted(model: &str, call: &CallSummary) -> bool {
    let Some(url) = call.url.as_deref().and_then(|url| Url::parse(url).ok()) else {
        let provider = call.provider.as_deref().unwrap_or_default().to_lowercase();
        return LOCAL_PROVIDERS.iter().any(|local| provider.starts_with(local));
    };
    let is_nearby = match url.host() {
        Some(Host::Ipv4(address)) => {
            address.is_loopback() || address.is_private() || address.is_unspecified()
        }
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
        Some(Host::Domain(name)) => {
            !name.contains('.') || name.ends_with(".local") || name.ends_with(".internal")
        }
        None => false,
    };
    call.api == Some(Api::Ollama)
        || url.port() == Some(OLLAMA_PORT)
        || (is_nearby && !HOSTED_ONLY.is_match(model))
}

fn priced_usage(pass: &Pass) -> genai_prices::Usage {
    let usage = pass.usage;
    let counts = [
        (UsageKey::INPUT_TOKENS, usage.input_tokens),
        (UsageKey::OUTPUT_TOKENS, usage.output_tokens),
        (UsageKey::CACHE_READ_TOKENS, usage.cache_read_tokens),
        (UsageKey::CACHE_WRITE_TOKENS, usage.cache_write_tokens),
        (
            UsageKey::CACHE_WRITE_1H_TOKENS,
            pass.hour_cache_write_tokens.min(usage.cache_write_tokens),
        ),
        (UsageKey::OUTPUT_REASONING_TOKENS, usage.reasoning_tokens.min(usage.output_tokens)),
        (UsageKey::WEB_SEARCHES, pass.web_searches),
    ];
    counts.into_iter().filter_map(|(key, count)| Some((key, count? as f64))).collect()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::call_summary;

    #[test]
    fn ever_new_names_do_not_grow_the_cache() {
        let catalogue = Catalogue::default();
        let local = CallSummary { url: None, provider: Some("vllm".to_owned()), ..call_summary() };
        for number in 0..=REMEMBERED {
            assert!(catalogue.listing(&number.to_string(), &local).is_none());
        }
        assert_eq!(catalogue.listings.lock().unwrap().len(), REMEMBERED);
    }
}
