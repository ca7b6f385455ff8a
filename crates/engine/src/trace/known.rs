//! Knows a running agent by its command line.

use wakeline_ebpf::census::Entry;

use crate::agents::Agent;

/// The agent's name, if this is its own process and no launcher's.
pub fn known_agent(command: &[String]) -> Option<&'static str> {
    let entry = Entry::of(command);
    let candidates = [Some(command_name(entry)), versioned_program(entry), package(entry)];
    candidates.into_iter().flatten().find_map(Agent::by_program).map(|agent| agent.name)
}

/// Installers put the real program beside its wrapper, under a name such as `.opencode`.
fn command_name(entry: Entry<'_>) -> &str {
    entry.name().trim_start_matches('.').trim_end_matches(".exe").trim_end_matches("-wrapped")
}

/// `claude` for `claude/versions/2.1.0`.
fn versioned_program(entry: Entry<'_>) -> Option<&str> {
    let (folder, version) = entry.path.rsplit_once("/versions/")?;
    let is_version = version.starts_with(|c: char| c.is_ascii_digit()) && !version.contains('/');
    folder.rsplit('/').next().filter(|_| is_version)
}

/// The npm package that a script is part of. One with a command's short name is someone else's.
fn package(entry: Entry<'_>) -> Option<&str> {
    let (_, inside) = entry.path.rsplit_once("node_modules/").filter(|_| entry.is_script)?;
    let (end, _) = inside.match_indices('/').nth(usize::from(inside.starts_with('@')))?;
    Some(&inside[..end]).filter(|name| name.contains(['/', '-']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(line: &str) -> Option<&'static str> {
        known_agent(&shlex::split(line).unwrap())
    }

    #[test]
    fn an_agent_is_known_however_it_was_installed() {
        for (line, name) in [
            ("claude", "claude-code"),
            ("/home/a/.local/share/claude/versions/2.1.7 -p hi", "claude-code"),
            ("/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe", "claude-code"),
            ("/nix/store/x/bin/.claude-wrapped", "claude-code"),
            ("node --no-warnings node_modules/@google/gemini-cli/bundle/gemini.js", "gemini-cli"),
            ("node /usr/bin/gemini -p claude", "gemini-cli"),
            ("node /lib/node_modules/@openai/codex/bin/codex.js", "codex"),
            ("/lib/node_modules/opencode-ai/bin/.opencode run", "opencode"),
            ("/venv/bin/python3 /venv/bin/mini -t fix", "mini-swe-agent"),
        ] {
            assert_eq!(agent(line), Some(name), "{line}");
        }
    }

    #[test]
    fn launchers_and_mentions_are_not_agents() {
        for line in [
            "node /usr/bin/npx -y @google/gemini-cli",
            "'npm exec @google/gemini-cli'",
            "sh -c claude",
            "timeout 60 claude",
            "wakeline run -- claude",
            "grep claude",
            "less /lib/node_modules/@openai/codex/README.md",
            "node bot.js /usr/bin/gemini",
            "node node_modules/gemini/lib/cli.js",
            "/lib/node_modules/@anthropic-ai/claude-code/vendor/rg",
            "/home/claude/versions/3.12/bin/tool",
        ] {
            assert_eq!(agent(line), None, "{line}");
        }
    }
}
