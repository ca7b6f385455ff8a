//! What Wakeline knows of particular agents. All of it is optional: any other program is
//! recorded from its model calls alone.

mod arguments;
mod claude_code;
mod codex;
mod gemini_cli;
mod mini_swe_agent;
mod opencode;

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

use http::HeaderMap;
use regex::Regex;
use serde_json::Value;
use wakeline_model::ToolCall;

const AGENTS: &[Agent] =
    &[claude_code::AGENT, codex::AGENT, gemini_cli::AGENT, mini_swe_agent::AGENT, opencode::AGENT];

/// How Wakeline's own words to a model start. As a prompt, they set no new task.
pub(crate) const OWN_WORDS: &str = "[Wakeline]";
pub(crate) const OWN_USER_AGENT: &str = concat!("wakeline/", env!("CARGO_PKG_VERSION"));

pub(crate) struct Agent {
    pub(crate) name: &'static str,
    /// Its commands, and its packages as `npx` or `uvx` take them.
    programs: &'static [&'static str],
    /// How its `User-Agent` starts.
    user_agent: Option<&'static str>,
    identify: fn(&HeaderMap, &Value) -> Identity,
    /// Its tools that start a sub-agent, each with the argument that says which kind.
    delegating_tools: &'static [(&'static str, &'static str)],
    /// How the texts start that it puts into the user's messages.
    injections: &'static [&'static str],
    /// What it writes before the user's task.
    task_prefix: Option<&'static str>,
    /// How a part of its system prompt starts that differs on every call.
    volatile_system: Option<&'static str>,
    /// Patterns for what it tells the model that no copy of the workspace repeats.
    volatile: &'static [&'static str],
    /// Its file in a project that git ignores, and that decides what it may do.
    local_settings: Option<&'static str>,
    /// A base URL variable that it does not read.
    pub(crate) ignored_base_url: Option<&'static str>,
    pub(crate) telemetry: Option<Telemetry>,
    pub(crate) resume: Option<Resume>,
    pub(crate) hooks: Option<GiveHooks>,
}

/// Returns the arguments that add a hook for [`Hook::EVENTS`], to go before the user's own. Files
/// may be put in the folder.
type GiveHooks = fn(&Hook, &[OsString], &Path) -> anyhow::Result<Vec<String>>;

pub(crate) struct Hook {
    /// For a shell.
    pub(crate) command: String,
    pub(crate) timeout_seconds: u64,
}

/// How to have an agent take up one of its own conversations again.
pub(crate) struct Resume {
    /// From its earlier arguments. `None` if those were not for a conversation.
    pub(crate) arguments: for<'a> fn(&'a [String], Sequel<'a>) -> Option<Vec<&'a str>>,
    /// Whether these arguments are for one task, after which it exits.
    pub(crate) is_headless: fn(&[String]) -> bool,
    /// Names the folder of its data.
    pub(crate) folder_variable: &'static str,
    /// That folder otherwise, in the home folder.
    pub(crate) folder: &'static str,
    /// The pattern, in that folder, of the log of a conversation, or of any for `*`.
    pub(crate) log: fn(&str) -> String,
    /// Whether its calls may name no conversation.
    pub(crate) is_nameless: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Sequel<'a> {
    pub(crate) conversation: &'a str,
    pub(crate) prompt: &'a str,
    pub(crate) has_terminal: bool,
}

/// How to have an agent export its events, which alone tell of permission prompts.
pub(crate) struct Telemetry {
    pub(crate) variables: &'static [(&'static str, &'static str)],
    /// For a collector's URL.
    pub(crate) arguments: fn(&str) -> Vec<String>,
    /// What shows, in a setting, an argument or a variable's name, that the user has set it up.
    pub(crate) signs: &'static [&'static str],
    /// Its settings, in each of the folders below.
    pub(crate) files: &'static [&'static str],
    /// In the home folder, and in a project.
    pub(crate) folder: &'static str,
    /// Moves the one in the home folder.
    pub(crate) folder_variable: &'static str,
    pub(crate) system_folder: &'static str,
}

/// What a request's headers and settings say of its place in a conversation.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Identity {
    /// The outermost first.
    pub(crate) conversations: Vec<String>,
    pub(crate) sub_agent: Option<String>,
    pub(crate) is_side: bool,
    pub(crate) is_asked_again: bool,
}

impl Hook {
    /// Each also as a key.
    const EVENTS: [(&str, &str); 2] = [("SessionStart", "session_start"), ("Stop", "stop")];
}

impl Agent {
    const fn named(name: &'static str, programs: &'static [&'static str]) -> Self {
        Self {
            name,
            programs,
            user_agent: None,
            identify: |_, _| Identity::default(),
            delegating_tools: &[],
            injections: &[],
            task_prefix: None,
            volatile_system: None,
            volatile: &[],
            local_settings: None,
            ignored_base_url: None,
            telemetry: None,
            resume: None,
            hooks: None,
        }
    }

    pub(crate) fn by_program(program: &str) -> Option<&'static Self> {
        AGENTS.iter().find(|agent| agent.programs.contains(&program))
    }

    pub(crate) fn by_user_agent(headers: &HeaderMap) -> Option<&'static Self> {
        let sent = header(headers, "user-agent")?;
        AGENTS.iter().find(|agent| agent.user_agent.is_some_and(|start| sent.starts_with(start)))
    }
}

pub(crate) fn identify(headers: &HeaderMap, settings: &Value) -> Identity {
    let mut identities = AGENTS.iter().map(|agent| (agent.identify)(headers, settings));
    let known = identities.find(|identity| *identity != Identity::default()).unwrap_or_default();
    Identity { is_asked_again: headers.contains_key(crate::heal::ASKED_AGAIN_HEADER), ..known }
}

/// The kind of sub-agent that this call starts, if its tool is known to start one.
pub(crate) fn delegates_to(call: &ToolCall) -> Option<&str> {
    let mut tools = AGENTS.iter().flat_map(|agent| agent.delegating_tools);
    let (_, argument) = tools.find(|(tool, _)| *tool == call.name)?;
    Some(call.arguments[argument].as_str().unwrap_or(&call.name))
}

/// What the user wrote of a text in a user message, if anything.
pub(crate) fn user_words(text: &str) -> Option<&str> {
    let text = text.trim();
    let mut injections = AGENTS.iter().flat_map(|agent| agent.injections).chain([&OWN_WORDS]);
    if text.is_empty() || injections.any(|start| text.starts_with(start)) {
        return None;
    }
    let task = AGENTS.iter().find_map(|agent| text.strip_prefix(agent.task_prefix?));
    Some(task.and_then(|task| task.split("\n\n").next()).unwrap_or(text))
}

pub(crate) fn is_volatile_system(text: &str) -> bool {
    AGENTS.iter().filter_map(|agent| agent.volatile_system).any(|start| text.starts_with(start))
}

pub(crate) fn local_settings() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().filter_map(|agent| agent.local_settings)
}

pub(crate) fn volatile() -> Vec<Regex> {
    static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let patterns = AGENTS.iter().flat_map(|agent| agent.volatile);
        patterns.map(|pattern| pattern.parse().expect("built-in patterns are valid")).collect()
    });
    COMPILED.clone()
}

/// A header's text, unless it is blank.
pub(crate) fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let text = String::from_utf8_lossy(headers.get(name)?.as_bytes());
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn identity(headers: &[(&'static str, &str)]) -> (String, Option<String>, bool) {
        let pair =
            |(name, value): &(&'static str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        let identity = identify(&headers.iter().map(pair).collect(), &json!({}));
        (identity.conversations.join(" "), identity.sub_agent, identity.is_side)
    }

    #[test]
    fn each_agents_headers_tell_its_main_line_from_the_others() {
        let main = ("s".to_owned(), None, false);
        let side = ("s".to_owned(), None, true);
        let sub_agent = |names: &str| (names.to_owned(), Some("t".to_owned()), false);

        let claude = ("x-claude-code-session-id", "s");
        assert_eq!(identity(&[claude, ("x-claude-code-request-class", "main")]), main);
        assert_eq!(identity(&[claude, ("x-claude-code-request-class", "auxiliary")]), side);
        assert_eq!(identity(&[claude, ("x-claude-code-agent-id", "t")]), sub_agent("s"));

        let codex = |other| identity(&[("session-id", "s"), ("originator", "codex_exec"), other]);
        assert_eq!(codex(("thread-id", "s")), main);
        assert_eq!(codex(("x-codex-turn-metadata", r#"{"request_kind":"compaction"}"#)), side);
        assert_eq!(codex(("x-codex-turn-metadata", r#"{"thread_source":"thread_title"}"#)), side);
        assert_eq!(codex(("thread-id", "t")), sub_agent("s"));

        let opencode = [("x-opencode-session-id", "t"), ("x-opencode-parent-session-id", "s")];
        assert_eq!(identity(&opencode), sub_agent("s t"));
    }

    fn resumed(command: &str) -> Option<String> {
        let words = shlex::split(command).unwrap();
        let resume = Agent::by_program(&words[0]).unwrap().resume.as_ref().unwrap();
        let sequel = Sequel { conversation: "ID", prompt: "NOTE", has_terminal: true };
        Some((resume.arguments)(&words[1..], sequel)?.join(" "))
    }

    #[test]
    fn resuming_keeps_the_options_and_replaces_the_prompt_however_often() {
        for (agent, earlier, expected) in [
            ("claude", "", "NOTE --resume ID"),
            ("claude", "--tools A B -p '- a list'", "NOTE --resume ID --tools A B -p"),
            ("claude", "-c --max-turns 9 go --model=m", "NOTE --resume ID --max-turns 9 --model=m"),
            ("claude", "--session-id x --verbose -- --go", "NOTE --resume ID --verbose"),
            ("codex", "-c a=b e --json -s none -", "exec -c a=b --json -s none resume ID NOTE"),
            ("codex", "-mgpt go -i a.png b.png", "-mgpt resume ID NOTE"),
            ("codex", "exec resume --last go", "exec resume ID NOTE"),
            ("gemini", "-y -p go -m pro", "--prompt NOTE --resume ID -y -m pro"),
            ("gemini", "-i go -r", "--resume ID"),
            ("gemini", "--yolo do it", "--resume ID --yolo"),
        ] {
            assert_eq!(resumed(&format!("{agent} {earlier}")).unwrap(), expected);
            assert_eq!(resumed(&format!("{agent} {expected}")).unwrap(), expected);
        }
        assert_eq!(resumed("codex exec review --base main"), None);
    }

    #[test]
    fn injected_text_is_not_the_users() {
        assert_eq!(user_words("<system-reminder>\nhurry\n</system-reminder>"), None);
        assert_eq!(user_words("<task>mine</task>\n"), Some("<task>mine</task>"));
        assert_eq!(user_words("Please solve this issue: fix it\n\nYou can"), Some("fix it"));
    }
}
