//! The variables through which each provider's own clients find it and its key.

use url::Url;
use wakeline_model::Api;

#[derive(PartialEq)]
pub(super) struct Provider {
    /// How the names of its own hosts end.
    domain: &'static str,
    pub(super) base_variables: &'static [&'static str],
    /// What its clients put between the base URL and the route.
    version: &'static str,
    /// How its routes start.
    routes: &'static [&'static str],
    /// Each variable, and the header that takes it.
    pub(super) keys: &'static [(&'static str, &'static str)],
}

pub(super) const BEARER: &str = "authorization";

static ANTHROPIC: Provider = Provider {
    domain: ".anthropic.com",
    base_variables: &["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"],
    version: "/v1",
    routes: &["/messages"],
    keys: &[("ANTHROPIC_API_KEY", "x-api-key"), ("ANTHROPIC_AUTH_TOKEN", BEARER)],
};
static OPENAI: Provider = Provider {
    domain: ".openai.com",
    base_variables: &["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    version: "",
    routes: &["/chat/completions", "/completions", "/responses", "/embeddings"],
    keys: &[("OPENAI_API_KEY", BEARER), ("CODEX_API_KEY", BEARER)],
};
pub(super) static AZURE: Provider = Provider {
    domain: ".azure.com",
    base_variables: &["AZURE_OPENAI_ENDPOINT"],
    version: "",
    routes: &["/openai/"],
    keys: &[("AZURE_OPENAI_API_KEY", "api-key"), ("AZURE_OPENAI_AD_TOKEN", BEARER)],
};
static GEMINI: Provider = Provider {
    domain: ".generativelanguage.googleapis.com",
    base_variables: &["GOOGLE_GEMINI_BASE_URL"],
    version: "/v1beta",
    routes: &["/models/", "/tunedModels/"],
    keys: &[("GEMINI_API_KEY", "x-goog-api-key"), ("GOOGLE_API_KEY", "x-goog-api-key")],
};
pub(super) static BEDROCK: Provider = Provider {
    domain: ".amazonaws.com",
    base_variables: &["AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL"],
    version: "",
    routes: &["/model/"],
    keys: &[("AWS_BEARER_TOKEN_BEDROCK", BEARER)],
};
static OLLAMA: Provider = Provider {
    domain: ".ollama.com",
    base_variables: &["OLLAMA_HOST", "OLLAMA_API_BASE"],
    version: "",
    routes: &["/api/chat", "/api/generate", "/api/embed"],
    keys: &[("OLLAMA_API_KEY", BEARER)],
};

impl Provider {
    /// `None` for a route that needs a login, such as Code Assist's or another vendor's on Vertex.
    pub(super) fn of(api: Api, url: &Url) -> Option<&'static Self> {
        let is_azure = AZURE.is_at(url) || url.path().contains("/openai/deployments/");
        let candidates: &[&'static Self] = match api {
            Api::Anthropic => &[&ANTHROPIC, &BEDROCK],
            Api::BedrockConverse => &[&BEDROCK],
            Api::Gemini => &[&GEMINI],
            Api::Ollama => &[&OLLAMA],
            _ if is_azure => &[&AZURE, &OPENAI],
            Api::OpenaiChat | Api::OpenaiResponses => &[&OPENAI, &BEDROCK],
            Api::Embeddings => &[&OLLAMA, &OPENAI, &GEMINI, &BEDROCK],
        };
        candidates.iter().copied().find(|provider| provider.route(url).is_some())
    }

    pub(super) fn is_at(&self, url: &Url) -> bool {
        format!(".{}", url.host_str().unwrap_or_default()).ends_with(self.domain)
    }

    /// The route of `recorded`, under another base URL.
    pub(super) fn moved(&self, recorded: &Url, mut base: Url) -> Url {
        let prefix = base.path().trim_end_matches('/').trim_end_matches(self.version);
        base.set_path(&[prefix, self.version, self.route(recorded).unwrap_or_default()].concat());
        base
    }

    fn route<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let path = url.path();
        self.routes.iter().find_map(|start| path.get(path.rfind(start)?..))
    }
}
