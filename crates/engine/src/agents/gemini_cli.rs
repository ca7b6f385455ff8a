use http::HeaderMap;
use serde_json::Value;

use super::arguments::Syntax;
use super::{Agent, Identity, Resume, Sequel, Telemetry};

pub(super) const AGENT: Agent = Agent {
    user_agent: Some("GeminiCLI"),
    identify,
    delegating_tools: &[("invoke_agent", "agent_name"), ("delegate_to_agent", "agent_name")],
    injections: &["<session_context>"],
    // It lists them in the order in which their files happen to be read.
    volatile: &["(?s)<available_skills>.*?</available_skills>"],
    telemetry: Some(TELEMETRY),
    resume: Some(RESUME),
    ..Agent::named("gemini-cli", &["gemini", "@google/gemini-cli"])
};

const TELEMETRY: Telemetry = Telemetry {
    variables: &[("GEMINI_TELEMETRY_ENABLED", "true"), ("GEMINI_TELEMETRY_LOG_PROMPTS", "false")],
    arguments: |_| Vec::new(),
    signs: &["GEMINI_TELEMETRY_", "\"telemetry\""],
    files: &["settings.json", "system-defaults.json", ".env"],
    folder: ".gemini",
    folder_variable: "GEMINI_CLI_HOME",
    system_folder: if cfg!(target_os = "macos") {
        "/Library/Application Support/GeminiCli"
    } else {
        "/etc/gemini-cli"
    },
};

const RESUME: Resume = Resume {
    arguments: resume,
    is_headless,
    folder_variable: TELEMETRY.folder_variable,
    folder: "",
    log: |id| format!(".gemini/tmp/*/chats/session-*-{id:.8}.json*"),
    is_nameless: true,
};

const SYNTAX: Syntax = Syntax {
    switches: "-d -s -y --accept-raw-output-risk --acp --debug --experimental-acp --raw-output
        --sandbox --screen-reader --skip-trust --yolo",
    lists: "-e --admin-policy --allowed-mcp-server-names --allowed-tools --extensions
        --include-directories --policy",
    replaced: "-i -p -r --prompt --prompt-interactive --resume --session-file --session-id",
};

fn is_headless(earlier: &[String]) -> bool {
    SYNTAX.read(earlier).has("-p --prompt")
}

/// In a terminal it gets no prompt, as it would send that before it has loaded its history.
fn resume<'a>(earlier: &'a [String], sequel: Sequel<'a>) -> Option<Vec<&'a str>> {
    let takes_prompt = is_headless(earlier) || !sequel.has_terminal;
    let prompt = if takes_prompt { vec!["--prompt", sequel.prompt] } else { vec![] };
    Some([prompt, vec!["--resume", sequel.conversation], SYNTAX.read(earlier).kept].concat())
}

/// Only its calls to Code Assist name a session. It asks for JSON only in side calls.
fn identify(headers: &HeaderMap, settings: &Value) -> Identity {
    let request = settings.get("request").unwrap_or(settings);
    let session = settings["request"]["session_id"].as_str().filter(|id| !id.is_empty());
    Identity {
        conversations: session.map(str::to_owned).into_iter().collect(),
        is_side: request["generationConfig"]["responseMimeType"] == "application/json"
            && Agent::by_user_agent(headers).is_some_and(|agent| agent.name == AGENT.name),
        ..Identity::default()
    }
}
