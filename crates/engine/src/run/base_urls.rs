//! Base URL variables, for where `HTTPS_PROXY` is not enough. They are a last resort, because
//! agents switch features off when they see one.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};
use url::{Host, Position, Url};
use wakeline_proxy::{Diversion, Route};

use super::Environment;
use super::program::Program;

/// When to set the providers' base URL variables. The user's own are always kept working.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum BaseUrls {
    /// For programs that are not known to follow `HTTPS_PROXY`.
    #[default]
    Auto,
    Always,
    Never,
}

struct Variable {
    name: &'static str,
    /// What its readers use without it. With none, it is only rewritten where the user set it.
    default: Option<&'static str>,
    /// A variable that the SDK refuses to combine it with.
    conflicts_with: Option<&'static str>,
    /// For clients that expect the variable to hold more of the path than the official SDK does.
    extra_route: Option<&'static str>,
}

const VARIABLES: &[Variable] = &[
    Variable {
        default: Some("https://api.openai.com/v1"),
        conflicts_with: Some("AZURE_OPENAI_ENDPOINT"),
        ..Variable::named("OPENAI_BASE_URL")
    },
    Variable {
        default: Some("https://api.anthropic.com"),
        extra_route: Some("messages=https://api.anthropic.com/v1/messages"),
        ..Variable::named("ANTHROPIC_BASE_URL")
    },
    Variable {
        default: Some("https://generativelanguage.googleapis.com"),
        ..Variable::named("GOOGLE_GEMINI_BASE_URL")
    },
    Variable::named("OPENAI_API_BASE"),
    Variable::named("ANTHROPIC_API_BASE"),
    Variable::named("AZURE_OPENAI_ENDPOINT"),
    Variable::named("GOOGLE_VERTEX_BASE_URL"),
    Variable::named("OLLAMA_API_BASE"),
    Variable::named(OLLAMA_HOST),
];
const OLLAMA_HOST: &str = "OLLAMA_HOST";
const OLLAMA_PORT: u16 = 11434;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) gateways: Vec<Gateway>,
    /// The user's own model hosts, to decrypt like the providers'.
    pub(super) hosts: Vec<String>,
    pub(super) diversions: Vec<Diversion>,
}

/// A port that stands in for the origin of one base URL.
pub(super) struct Gateway {
    pub(super) variable: &'static str,
    pub(super) routes: Vec<Route>,
    url: Url,
}

impl Variable {
    const fn named(name: &'static str) -> Self {
        Self { name, default: None, conflicts_with: None, extra_route: None }
    }
}

impl Plan {
    pub(super) fn new(
        program: &Program,
        mode: BaseUrls,
        environment: &Environment,
        workspace: &Path,
    ) -> Result<Self> {
        let needs_variables = match mode {
            BaseUrls::Auto => !program.follows_proxy,
            mode => mode == BaseUrls::Always,
        };
        // A `.env` file never overrides the environment, so ours would replace the user's choice.
        let in_files = dot_env_names(workspace);
        let is_set =
            |name: &str| environment.get(name).is_some() || in_files.iter().any(|it| it == name);

        let mut plan = Self::default();
        for variable in VARIABLES {
            let name = variable.name;
            if let Some(own) = environment.text(name) {
                // The agent may never use it, and will say so itself if it does.
                let Some(url) = parse(name, own) else { continue };
                plan.keep_working(variable, url, program, needs_variables)?;
            } else if let Some(default) = variable.default.filter(|_| needs_variables)
                && !is_set(name)
                && !variable.conflicts_with.is_some_and(is_set)
                && !is_set(&name.replace("BASE_URL", "API_BASE"))
            {
                plan.gateways.push(Gateway::new(name, default.parse()?, variable.extra_route)?);
            }
        }
        Ok(plan)
    }

    fn keep_working(
        &mut self,
        variable: &Variable,
        url: Url,
        program: &Program,
        needs_variables: bool,
    ) -> Result<()> {
        let is_ignored = program.agent.and_then(|it| it.ignored_base_url) == Some(variable.name);
        if let Some(default) = variable.default.filter(|_| is_ignored) {
            self.diversions
                .push(Diversion { prefix: default.to_owned(), to: url.as_str().parse()? });
        }
        if url.scheme() == "https" && !is_loopback(&url) && !needs_variables {
            self.hosts.push(url[Position::BeforeHost..Position::AfterPort].to_owned());
        } else {
            self.gateways.push(Gateway::new(variable.name, url, None)?);
        }
        Ok(())
    }
}

impl Gateway {
    fn new(variable: &'static str, url: Url, extra_route: Option<&str>) -> Result<Self> {
        let routes = [&url[..Position::BeforePath]].into_iter().chain(extra_route);
        let routes = routes.map(str::parse).collect::<Result<_, _>>().context(variable)?;
        Ok(Self { variable, routes, url })
    }

    /// The same base URL with another origin, so that clients treat its path as they did.
    pub(super) fn url_at(&self, address: SocketAddr) -> String {
        let rest = &self.url[Position::BeforePath..];
        format!("http://{address}{}", if rest == "/" { "" } else { rest })
    }
}

pub(super) fn dot_env_names(workspace: &Path) -> Vec<String> {
    let files = [".env", ".env.local"].map(|name| workspace.join(name)).into_iter();
    // Secret managers put a pipe there, and reading it would hang or use it up.
    let files = files.filter(|path| path.is_file()).filter_map(|path| fs::read(path).ok());
    files
        .flat_map(|bytes| {
            Vec::from_iter(String::from_utf8_lossy(&bytes).lines().filter_map(dot_env_name))
        })
        .collect()
}

/// The variable that a line of a `.env` file sets.
pub fn dot_env_name(line: &str) -> Option<String> {
    let words = line.split_once('=')?.0.trim_start_matches('\u{feff}');
    words.split_whitespace().find(|word| *word != "export").map(str::to_owned)
}

pub(crate) fn parse(variable: &str, text: &str) -> Option<Url> {
    if variable != OLLAMA_HOST || text.contains("://") {
        return Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    }
    let mut url = Url::parse(&format!("http://{text}")).ok()?;
    url.set_port(url.port().or(Some(OLLAMA_PORT))).ok()?;
    Some(url)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is done, as `VARIABLE -> first route`, `decrypt HOST` and `divert to ROUTE`.
    fn plan(command: &str, variables: &[(&str, &str)], dot_env: &str) -> Vec<String> {
        let workspace = tempfile::tempdir().unwrap();
        fs::write(workspace.path().join(".env"), dot_env).unwrap();
        let mut environment = Environment::default();
        variables.iter().for_each(|(name, value)| environment.set(name, value));
        let program = Program::of(&[command.to_owned()], &environment, workspace.path());
        let plan = Plan::new(&program, BaseUrls::Auto, &environment, workspace.path()).unwrap();
        let gateways =
            plan.gateways.iter().map(|it| format!("{} -> {}", it.variable, it.routes[0]));
        let hosts = plan.hosts.iter().map(|host| format!("decrypt {host}"));
        let diversions = plan.diversions.iter().map(|it| format!("divert to {}", it.to));
        gateways.chain(hosts).chain(diversions).collect()
    }

    #[test]
    fn only_programs_that_may_ignore_the_proxy_get_base_urls() {
        assert!(plan("claude", &[], "").is_empty());
        assert!(plan("python3", &[], "").is_empty());
        assert_eq!(plan("node", &[], "").len(), 3);
    }

    #[test]
    fn the_users_own_base_url_is_decrypted_if_it_can_be_and_relayed_if_not() {
        let own = |url| plan("claude", &[("ANTHROPIC_BASE_URL", url)], "");
        assert_eq!(own("https://llm.corp.test:8443/a"), ["decrypt llm.corp.test:8443"]);
        assert_eq!(own("http://localhost:11434"), ["ANTHROPIC_BASE_URL -> http://localhost:11434"]);
        assert_eq!(
            plan("python3", &[("OLLAMA_HOST", "box")], ""),
            ["OLLAMA_HOST -> http://box:11434"]
        );
    }

    #[test]
    fn codex_reaches_the_base_url_that_it_would_ignore() {
        let plan = plan("codex", &[("OPENAI_BASE_URL", "http://localhost:1/v1")], "");
        assert_eq!(plan.last().unwrap(), "divert to http://localhost:1/v1");
    }

    #[test]
    fn no_base_url_overrides_a_choice_made_elsewhere() {
        let sets_openai =
            |plan: Vec<String>| plan.iter().any(|it| it.starts_with("OPENAI_BASE_URL"));
        assert!(sets_openai(plan("node", &[], "# OPENAI_BASE_URL=https://a.test")));
        assert!(!sets_openai(plan("node", &[("OPENAI_BASE_URL", "<your URL>")], "")));
        assert!(!sets_openai(plan("node", &[], "export OPENAI_BASE_URL = https://a.test")));
        assert!(!sets_openai(plan("node", &[("AZURE_OPENAI_ENDPOINT", "https://a.test")], "")));
        assert!(!sets_openai(plan("node", &[("OPENAI_API_BASE", "https://a.test")], "")));
    }
}
