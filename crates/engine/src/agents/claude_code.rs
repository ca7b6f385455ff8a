use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use http::HeaderMap;
use serde_json::{Value, json};

use super::arguments::Syntax;
use super::{Agent, Hook, Identity, Resume, Sequel, Telemetry, header};

pub(super) const AGENT: Agent = Agent {
    user_agent: Some("claude-cli/"),
    identify,
    delegating_tools: &[("Agent", "subagent_type"), ("Task", "subagent_type")],
    injections: &[
        "<system-reminder>",
        "<task-notification>",
        "<local-command-",
        "[Request interrupted",
        "Stop hook feedback:",
    ],
    volatile_system: Some("x-anthropic-billing-header:"),
    // A copy is a plain clone with nothing staged, and may be on another machine.
    volatile: &[
        r"(?s)gitStatus\b.*?Recent commits:(?:\n[^\n<]+)*\s*",
        r".*(?:This is a git worktree|The git stash stack is shared).*\n?",
        "Platform: [a-z]+",
        "Shell: .*",
    ],
    local_settings: Some(".claude/settings.local.json"),
    telemetry: Some(TELEMETRY),
    resume: Some(RESUME),
    hooks: Some(hooks),
    ..Agent::named("claude-code", &["claude", "@anthropic-ai/claude-code"])
};

/// Not its traces, which add a header to its requests.
const TELEMETRY: Telemetry = Telemetry {
    variables: &[
        ("CLAUDE_CODE_ENABLE_TELEMETRY", "1"),
        ("OTEL_LOGS_EXPORTER", "otlp"),
        ("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL", "http/protobuf"),
    ],
    arguments: |_| Vec::new(),
    signs: &["CLAUDE_CODE_ENABLE_TELEMETRY", "_EXPORTER"],
    files: &["settings.json", "settings.local.json", "managed-settings.json"],
    folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    system_folder: if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else {
        "/etc/claude-code"
    },
};

const RESUME: Resume = Resume {
    arguments: resume,
    is_headless: |earlier| SYNTAX.read(earlier).has("-p --print"),
    folder_variable: TELEMETRY.folder_variable,
    folder: TELEMETRY.folder,
    log: |id| format!("projects/*/{id}.jsonl"),
    is_nameless: false,
};

const SYNTAX: Syntax = Syntax {
    switches: "-c -p --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader
        --background --bare --bg --brief --chrome --continue --dangerously-skip-permissions
        --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session
        --forward-subagent-text --ide --include-hook-events --include-partial-messages --no-chrome
        --no-session-persistence --print --replay-user-messages --restricted --safe-mode
        --strict-mcp-config --tmux --verbose",
    lists: "--add-dir --allowed-tools --allowedTools --betas --disallowed-tools --disallowedTools
        --file --mcp-config --tools",
    replaced: "-c -r --continue --fork-session --from-pr --resume --session-id --teleport",
};

/// The prompt comes first, where no list can swallow it.
fn resume<'a>(earlier: &'a [String], sequel: Sequel<'a>) -> Option<Vec<&'a str>> {
    Some([vec![sequel.prompt, "--resume", sequel.conversation], SYNTAX.read(earlier).kept].concat())
}

/// As a plugin: `--settings` counts only once, and may be the user's.
fn hooks(hook: &Hook, _: &[OsString], folder: &Path) -> Result<Vec<String>> {
    let handler =
        json!({"type": "command", "command": hook.command, "timeout": hook.timeout_seconds});
    let hooks =
        Value::from_iter(Hook::EVENTS.map(|(name, _)| (name, json!([{"hooks": [handler]}]))));
    let plugin = folder.join("wakeline");
    for (folder, name, content) in [
        (plugin.join(".claude-plugin"), "plugin.json", json!({"name": "wakeline"})),
        (plugin.join("hooks"), "hooks.json", json!({"hooks": hooks})),
    ] {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(name), content.to_string())?;
    }
    Ok(vec![format!("--plugin-dir={}", plugin.display())])
}

fn identify(headers: &HeaderMap, _: &Value) -> Identity {
    let sub_agent = header(headers, "x-claude-code-agent-id");
    let class = header(headers, "x-claude-code-request-class");
    Identity {
        conversations: header(headers, "x-claude-code-session-id").into_iter().collect(),
        is_side: sub_agent.is_none() && class.is_some_and(|it| it != "main" && it != "subagent"),
        sub_agent,
        ..Identity::default()
    }
}
