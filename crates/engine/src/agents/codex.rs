use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use http::HeaderMap;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::arguments::{Syntax, is_among};
use super::{Agent, Hook, Identity, Resume, Sequel, Telemetry, header};

pub(super) const AGENT: Agent = Agent {
    user_agent: Some("codex"),
    identify,
    delegating_tools: &[("spawn_agent", "task_name")],
    injections: &[
        "<environment_context>",
        "<user_instructions>",
        "<turn_aborted>",
        "<hook_prompt",
        "<subagent_notification>",
        "# AGENTS.md instructions",
    ],
    ignored_base_url: Some("OPENAI_BASE_URL"),
    // Where it cuts a long output depends on the digits of the time that the command took.
    volatile: &[r".*…\d+ tokens truncated….*"],
    telemetry: Some(TELEMETRY),
    resume: Some(RESUME),
    hooks: Some(hooks),
    ..Agent::named("codex", &["codex", "@openai/codex"])
};

const TELEMETRY: Telemetry = Telemetry {
    variables: &[],
    arguments: |url| {
        let exporter = format!(r#"{{otlp-http={{endpoint="{url}/v1/logs",protocol="binary"}}}}"#);
        vec!["-c".to_owned(), format!("otel.exporter={exporter}")]
    },
    signs: &["[otel", "otel.exporter", "\notel"],
    files: &["config.toml", "managed_config.toml"],
    folder: ".codex",
    folder_variable: "CODEX_HOME",
    system_folder: "/etc/codex",
};

const RESUME: Resume = Resume {
    arguments: resume,
    is_headless,
    folder_variable: TELEMETRY.folder_variable,
    folder: TELEMETRY.folder,
    log: |id| format!("sessions/*/*/*/rollout-*-{id}.jsonl*"),
    is_nameless: false,
};

const SYNTAX: Syntax = Syntax {
    switches: "--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox
        --dangerously-bypass-hook-trust --ephemeral --full-auto --ignore-rules --ignore-user-config
        --include-non-interactive --json --last --no-alt-screen --no-daemon --oss --search
        --skip-git-repo-check --strict-config --trust --worktree --yolo",
    lists: "-i --image",
    replaced: "-i --all --image --include-non-interactive --last",
};

/// Commands that call a model, and whose options `resume` does not take.
const OTHER_COMMANDS: &str = "agents app-server exec-server mcp-server remote-control review";

fn is_headless(earlier: &[String]) -> bool {
    SYNTAX.read(earlier).operands.first().is_some_and(|command| is_among(command, "e exec"))
}

/// The options stay before `resume`, which itself takes only some of those of `exec`.
fn resume<'a>(earlier: &'a [String], sequel: Sequel<'a>) -> Option<Vec<&'a str>> {
    let earlier_arguments = SYNTAX.read(earlier);
    let exec = Vec::from_iter(is_headless(earlier).then_some("exec"));
    let command = earlier_arguments.operands.get(exec.len());
    if command.is_some_and(|command| is_among(command, OTHER_COMMANDS)) {
        return None;
    }
    let resume = vec!["resume", sequel.conversation, sequel.prompt];
    Some([exec, earlier_arguments.kept, resume].concat())
}

/// Codex skips a hook unless it is told to trust the hash of its definition.
fn hooks(hook: &Hook, own: &[OsString], _: &Path) -> Result<Vec<String>> {
    let sets_hooks = |word: &OsString| {
        let word = word.to_string_lossy();
        let setting = word.trim_start_matches("--config=").trim_start_matches("-c");
        setting.starts_with("hooks.") || setting.starts_with("hooks=")
    };
    ensure!(!own.iter().any(sets_hooks), "its command line sets hooks of its own");
    let (command, timeout) = (json!(hook.command), hook.timeout_seconds);
    let handler = format!(r#"{{type="command",command={command},timeout={timeout}}}"#);
    let trust = Hook::EVENTS.map(|(_, key)| {
        let hash = trust_hash(hook, key);
        format!(r#""/<session-flags>/config.toml:{key}:0:0"={{trusted_hash="sha256:{hash}"}}"#)
    });
    let settings = Hook::EVENTS.map(|(name, _)| format!("hooks.{name}=[{{hooks=[{handler}]}}]"));
    let settings = settings.into_iter().chain([format!("hooks.state={{{}}}", trust.join(","))]);
    Ok(settings.flat_map(|setting| ["-c".to_owned(), setting]).collect())
}

/// Of JSON with its keys in order.
fn trust_hash(Hook { command, timeout_seconds }: &Hook, event: &str) -> String {
    let handler =
        json!({"async": false, "command": command, "timeout": timeout_seconds, "type": "command"});
    let definition = json!({"event_name": event, "hooks": [handler]}).to_string();
    hex::encode(digest(&SHA256, definition.as_bytes()))
}

fn identify(headers: &HeaderMap, _: &Value) -> Identity {
    let session = header(headers, "session-id");
    let turn = header(headers, "x-codex-turn-metadata");
    let turn: Value = turn.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    Identity {
        sub_agent: header(headers, "thread-id").filter(|thread| Some(thread) != session.as_ref()),
        is_side: turn["request_kind"].as_str().is_some_and(|kind| kind != "turn")
            || turn["thread_source"] == "thread_title",
        conversations: session.into_iter().collect(),
        ..Identity::default()
    }
}
