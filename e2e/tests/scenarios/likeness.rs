//! Compares what an agent sent in two runs.

use std::sync::LazyLock;

use regex::Regex;

use crate::provider::Request;

/// These describe one connection, and every proxy replaces them. The length varies with the masks.
const PASSED_OVER: [&str; 3] = ["connection", "host", "content-length"];

/// What differs between any two runs of an agent.
static PER_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", // the ids of the session, prompt and request
        // Claude Code: its device's id, a checksum over the ids, and how long the last tool took
        r"[0-9a-f]{64}|cch=[0-9a-f]+|^Bash=\d+$",
        // Codex: times, the id of a command's output, and a map of ids in no fixed order
        r#"(create_time|unix_ms|wall_time_seconds)\\?":[\d.e-]+|Wall time [\d.]+"#,
        r#"chunk_id\\":\\"\w+|"client_metadata":.*"#,
        // Gemini CLI: the ids of a call and of its process
        r"run_shell_command_\d+|PGID: \d+",
    ];
    Regex::new(&patterns.join("|")).unwrap()
});

/// Headers and bodies are the same byte for byte, but for ids and times.
pub(crate) fn assert_alike(ones: &[Request], others: &[Request]) {
    assert_eq!(ones.len(), others.len());
    for (one, other) in ones.iter().zip(others) {
        assert_eq!(head(one), head(other));
        let [one, other] = [one, other].map(|request| masked(&request.text));
        for (one, other) in one.split(',').zip(other.split(',')) {
            assert_eq!(one, other);
        }
        assert_eq!(one.len(), other.len());
    }
}

fn head(request: &Request) -> Vec<String> {
    let headers = request.headers.iter().filter(|(name, _)| !PASSED_OVER.contains(&name.as_str()));
    let mut lines: Vec<_> = headers.map(|(name, it)| format!("{name}: {}", masked(it))).collect();
    lines.sort();
    lines.push(format!("{} {}{}", request.method, request.host, request.target));
    lines
}

fn masked(text: &str) -> String {
    PER_RUN.replace_all(text, "<masked>").into_owned()
}
