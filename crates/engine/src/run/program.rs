//! Which program a command line really starts.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::Environment;
use crate::agents::Agent;

/// Words that only lead up to the program.
const LAUNCHERS: &[&str] = &[
    "bash", "bunx", "dlx", "env", "exec", "nice", "nohup", "npx", "pipx", "pnpm", "poetry", "run",
    "sh", "time", "timeout", "uv", "uvx", "zsh",
];
/// Launchers' options whose value is the next word.
const OPTIONS_WITH_VALUE: &[&str] =
    &["--env-file", "--extra", "--from", "--project", "--python", "--with", "-s"];
/// Commands with which a shell only prepares for the program.
const PREPARATIONS: &[&str] = &[".", "cd", "export", "set", "source", "unset"];
const JAVASCRIPT_RUNTIMES: &[&str] = &["node", "bun", "deno", "tsx", "ts-node"];

pub(crate) struct Program {
    /// The agent's name, or else the script's or the command's.
    pub(crate) name: String,
    pub(crate) agent: Option<&'static Agent>,
    /// Which word of the command is the agent, unless a shell's script holds it.
    pub(crate) position: Option<usize>,
    /// Whether it is known to send its calls to `HTTPS_PROXY`. Node's own `fetch` does not.
    pub(super) follows_proxy: bool,
}

impl Program {
    pub(crate) fn of(command: &[String], environment: &Environment, workspace: &Path) -> Self {
        let of = |words: Vec<&str>| Self::of_words(&words, environment, workspace);
        let (shell, script) = match command {
            [shell, flag, script, ..] if shell.ends_with("sh") && flag.ends_with('c') => {
                (shell, script)
            }
            _ => return of(command.iter().map(String::as_str).collect()),
        };
        let commands = script.split([';', '&', '|', '\n']).filter(|it| {
            it.split_whitespace().next().is_some_and(|first| !PREPARATIONS.contains(&first))
        });
        let mut programs: Vec<Self> =
            commands.map(|it| of(it.split_whitespace().collect())).collect();
        match programs.iter().position(|program| program.agent.is_some()) {
            Some(agent) => Self { position: None, ..programs.swap_remove(agent) },
            None if programs.len() == 1 => programs.swap_remove(0),
            None => of(vec![shell]),
        }
    }

    fn of_words(command: &[&str], environment: &Environment, workspace: &Path) -> Self {
        let words = command.iter().copied().zip([""].into_iter().chain(command.iter().copied()));
        let mut words = words.filter(|(word, after)| !leads_up(word, after)).map(|(word, _)| word);
        let program = words.next().or(command.first().copied()).unwrap_or_default();
        let unversioned = program.rsplit_once('@').filter(|(name, _)| !name.is_empty());
        let package = unversioned.map_or(program, |(name, _)| name);
        if let Some(agent) =
            Agent::by_program(package).or_else(|| Agent::by_program(file_name(program)))
        {
            let position = command.iter().position(|word| std::ptr::eq(*word, program));
            let name = agent.name.to_owned();
            return Self { name, agent: Some(agent), position, follows_proxy: true };
        }
        let is_python = file_name(program).starts_with("python");
        let is_interpreter = is_python || JAVASCRIPT_RUNTIMES.contains(&file_name(program));
        let is_path = |word: &&str| !word.contains([' ', '\n', '(', ';']);
        let script = words.next().filter(|word| is_interpreter && is_path(word));
        Self {
            name: file_name(script.unwrap_or(program)).to_owned(),
            agent: None,
            position: None,
            follows_proxy: is_python || is_python_script(program, environment, workspace),
        }
    }
}

/// Whether it is a launcher, or one of its options, amounts or assignments.
fn leads_up(word: &str, after: &str) -> bool {
    let is_amount = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
    // `-u` takes a variable for `env`, and nothing for Python.
    let is_value = OPTIONS_WITH_VALUE.contains(&after)
        || (after == "-u" && !word.contains(char::is_lowercase));
    let is_option = word.starts_with('-') || word.contains('=');
    is_option || is_value || is_amount || LAUNCHERS.contains(&file_name(word))
}

fn is_python_script(program: &str, environment: &Environment, workspace: &Path) -> bool {
    let opening =
        || first_line(&which::which_in(program, environment.get("PATH"), workspace).ok()?);
    program.ends_with(".py")
        || opening().is_some_and(|line| line.starts_with("#!") && line.contains("python"))
}

pub(super) fn first_line(path: &Path) -> Option<String> {
    BufReader::new(File::open(path).ok()?.take(256)).lines().next()?.ok()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_found_behind_its_launchers_and_never_in_a_prompt() {
        let cases: [(&[&str], &str, bool); 14] = [
            (&["/opt/bin/claude", "-p", "hi"], "claude-code", true),
            (&["npx", "-y", "@google/gemini-cli@0.72.0"], "gemini-cli", true),
            (&["env", "A=b", "timeout", "10m", "codex", "exec"], "codex", true),
            (&["bash", "-lc", "cd app && exec opencode run x"], "opencode", true),
            (&["sh", "-c", "env | sort; node a.js"], "sh", false),
            (&["python3.11", "-u", "bots/triage.py"], "triage.py", true),
            (&["python3", "-c", "print(1)"], "python3", true),
            (&["uv", "run", "mini.py"], "mini.py", true),
            (&["node", "gemini.js", "claude"], "gemini.js", false),
            (&["./my-agent", "claude"], "my-agent", false),
            (&["uv", "run", "--with", "openai", "python", "-u", "bot.py"], "bot.py", true),
            (&["timeout", "-s", "INT", "60", "env", "-u", "FOO", "claude"], "claude-code", true),
            (&["sh", "-c", "cd app && python3 bot.py"], "bot.py", true),
            (&["bash"], "bash", false),
        ];
        for (command, name, follows_proxy) in cases {
            let command: Vec<String> = command.iter().map(|word| (*word).to_owned()).collect();
            let program = Program::of(&command, &Environment::default(), Path::new("/nowhere"));
            assert_eq!((program.name.as_str(), program.follows_proxy), (name, follows_proxy));
        }
    }
}
