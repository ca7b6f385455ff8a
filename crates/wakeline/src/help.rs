//! The layout of `--help`: the commands in groups, and examples for each.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::{Command, CommandFactory};

use crate::Cli;

/// A command's name, and its examples.
type Entry = (&'static str, &'static [&'static str]);

const GROUPS: [(&str, &[Entry]); 5] = [
    ("Record", RECORD),
    ("Read", READ),
    ("Recover", RECOVER),
    ("Keep and share", KEEP),
    ("Set up", SET_UP),
];

const RECORD: &[Entry] = &[
    (
        "run",
        &[
            "wakeline run -- claude",
            "wakeline run --tag ticket=42 --max-cost 5 -- python bot.py",
            "wakeline run --heal --check 'cargo test' -- codex",
        ],
    ),
    (
        "proxy",
        &[
            "wakeline proxy --upstream https://api.openai.com",
            "wakeline proxy --upstream local=http://127.0.0.1:11434 --content metadata",
        ],
    ),
    ("serve", &["wakeline serve", "wakeline serve --watch --no-browser"]),
    ("import", &["wakeline import", "wakeline import runs/ export.jsonl.gz"]),
    ("mcp", &["wakeline mcp wrap -- python server.py", "wakeline mcp serve"]),
    ("exec", &["wakeline exec -- cargo test", "wakeline exec --retries 2 -- ./deploy.sh"]),
    (
        "event",
        &[
            "wakeline event thought --session fix-42 --text 'The fixture is stale'",
            "wakeline event decision --session fix-42 --chosen regenerate --alternative skip",
            "my-agent | wakeline event --session fix-42",
        ],
    ),
    ("trace", &["sudo wakeline trace", "sudo wakeline trace --pid 4242"]),
    ("discover", &["wakeline discover", "sudo wakeline discover --all-users"]),
    ("demo", &["wakeline demo"]),
];

const READ: &[Entry] = &[
    ("open", &["wakeline open", "wakeline open last --step 12"]),
    ("sessions", &["wakeline sessions", "wakeline sessions --status failed --period week"]),
    ("show", &["wakeline show last", "wakeline show last --step 12"]),
    ("status", &["wakeline status"]),
    ("token", &["wakeline token --period week --by agent", "wakeline token --since 3d --by task"]),
    (
        "interruption",
        &["wakeline interruption list", "wakeline interruption resolve 3f9c --false-alarm"],
    ),
    ("stats", &["wakeline stats --by tool", "wakeline stats --by agent --compare"]),
    (
        "insights",
        &[
            "wakeline insights --period week --agent claude-code",
            "wakeline insights last",
            "wakeline insights last --step 12",
        ],
    ),
    ("search", &["wakeline search 'permission denied'", "wakeline search --in arguments 'rm -rf'"]),
    ("diff", &["wakeline diff 3f9c last"]),
    ("audit", &["wakeline audit --period today", "wakeline audit --type approval --csv"]),
];

const RECOVER: &[Entry] = &[
    ("checkpoint", &["wakeline checkpoint create", "wakeline checkpoint diff --session last"]),
    (
        "rollback",
        &[
            "wakeline rollback last --dry-run",
            "wakeline rollback last --step 12",
            "wakeline rollback --undo",
        ],
    ),
    ("resume", &["wakeline resume last", "wakeline resume last --step 12"]),
    ("replay", &["wakeline replay last", "wakeline replay last --live-from 12 --model gpt-5"]),
    ("approve", &["wakeline approve", "wakeline approve 3f9c --deny --reason 'Not the database'"]),
    ("steer", &["wakeline steer last pause", "wakeline steer last note 'Leave the tests alone'"]),
];

const KEEP: &[Entry] = &[
    ("tag", &["wakeline tag last ticket=42", "wakeline tag last --remove ticket"]),
    ("note", &["wakeline note last 'It misread the task'"]),
    ("pin", &["wakeline pin last"]),
    ("unpin", &["wakeline unpin last"]),
    ("export", &["wakeline export last --format html > run.html", "wakeline export --follow"]),
    ("push", &["wakeline push --team https://wakeline.example.com --wait 2m"]),
    ("prune", &["wakeline prune --dry-run", "wakeline prune --session last"]),
    ("store", &["wakeline store backup backup.db"]),
];

const SET_UP: &[Entry] = &[
    ("config", &["wakeline config show", "wakeline config trust"]),
    ("alert", &["wakeline alert test desktop", "wakeline alert list"]),
    ("access", &["wakeline access create ci --role ingest", "wakeline access revoke ci"]),
    ("doctor", &["wakeline doctor", "sudo wakeline doctor"]),
    (
        "completions",
        &[
            "wakeline completions bash > ~/.local/share/bash-completion/completions/wakeline",
            "wakeline completions fish > ~/.config/fish/completions/wakeline.fish",
        ],
    ),
];

const FIRST_STEPS: &[&str] = &[
    "wakeline demo                  # see a recording, with no key and no network",
    "wakeline run -- claude         # record an agent",
    "wakeline show last             # what it did, and what each step cost",
    "wakeline open                  # the same in the dashboard",
    "wakeline help rollback         # a command's flags and examples",
];

/// The whole command line, with its help laid out.
pub(crate) fn command() -> Command {
    let root = with_examples(Cli::command(), FIRST_STEPS);
    let groups = String::from_iter(GROUPS.map(|(title, entries)| list(&root, title, entries)));
    let options = heading(&root, "Options");
    let root = root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}\n{{options}}{{after-help}}"
    ));
    entries().enumerate().fold(root, |root, (place, (name, examples))| {
        root.mut_subcommand(name, |command| with_examples(command, examples).display_order(place))
    })
}

fn entries() -> impl Iterator<Item = Entry> {
    GROUPS.into_iter().flat_map(|(_, entries)| entries).copied()
}

/// clap has no headings among commands, so each group is rendered as a program of its own.
fn list(root: &Command, title: &str, entries: &[Entry]) -> String {
    let summaries = entries.iter().filter_map(|&(name, _)| {
        Some(Command::new(name).about(root.find_subcommand(name)?.get_about()?.clone()))
    });
    let group = Command::new("").disable_help_subcommand(true).subcommands(summaries);
    let rows = group.help_template("{subcommands}").render_help();
    format!("{}\n{}\n", heading(root, title), rows.ansi())
}

fn with_examples(command: Command, examples: &[&str]) -> Command {
    let mut text = StyledStr::new();
    if let Some(remarks) = command.get_after_help() {
        let _ = write!(text, "{remarks}\n\n");
    }
    let _ = write!(text, "{}\n  {}", heading(&command, "Examples"), examples.join("\n  "));
    command.after_help(text)
}

fn heading(command: &Command, title: &str) -> String {
    crate::ui::style::paint(*command.get_styles().get_header(), format_args!("{title}:"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let root = Cli::command();
        let visible = root.get_subcommands().filter(|it| !it.is_hide_set());
        let mut visible = Vec::from_iter(visible.map(Command::get_name));
        let mut grouped = Vec::from_iter(entries().map(|(name, _)| name));
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, visible);
    }

    #[test]
    fn each_example_is_a_valid_use_of_its_command() {
        for (name, examples) in entries() {
            for example in examples {
                let words = shlex::split(example).unwrap().into_iter();
                let words = words.skip_while(|it| it != "wakeline").take_while(|it| it != ">");
                let matches = Cli::command().try_get_matches_from(words);
                let matches = matches.unwrap_or_else(|misuse| panic!("{example}: {misuse}"));
                assert_eq!(matches.subcommand_name(), Some(name));
            }
        }
    }
}
