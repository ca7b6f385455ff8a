//! Agents with a full-screen interface, used as a person would, in tmux.

use std::process::Command;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::agents::{claude_code, codex, gemini_cli};
use crate::lab::{Lab, Terminal, scenario, wait_until};
use crate::provider::{Script, Turn};
use crate::recording::{Recording, under_wakeline};
use crate::task::{ANSWER, PROMPT, WRITE};

/// How long the person looks at a permission prompt.
const HESITATION: Duration = Duration::from_secs(2);
const UNWANTED: &str = "touch unwanted.txt";

#[test]
fn interactive_claude_code_keeps_its_screen_and_keys() {
    let script = claude_code::short_script().with_aside(&json!({ "title": "A greeting" }));
    scenario(script, |lab| {
        let mut claude_code = claude_code::interactive(lab);
        claude_code.args(["--allowedTools", "Bash"]);
        let terminal = Terminal::open(lab, &under_wakeline(lab, &claude_code));

        terminal.wait_for("❯");
        terminal.submit(PROMPT);
        terminal.wait_for(ANSWER);
        let screen = terminal.screen();
        assert!(!screen.to_lowercase().contains("wakeline"), "Wakeline wrote on it:\n{screen}");
        terminal.submit("/exit");
        terminal.wait_for("exit code 0");

        let recording = Recording::read(lab);
        recording.assert_tree(
            "
            model
              Bash
                files: A hello.txt
            model",
        );
        recording.audit(lab);
    });
}

#[test]
fn claude_codes_permission_prompts_are_approvals() {
    use claude_code::{interactive, shell};
    let script = two_commands(shell).with_aside(&json!({ "title": "A greeting" }));
    scenario(script, |lab| {
        let recording =
            allow_then_refuse(lab, interactive(lab).arg(PROMPT), "to proceed?", "/exit");

        recording.assert_tree(
            "
            model
              Bash
                approved
                files: A hello.txt
            model
              Bash: cancelled
                denied",
        );
    });
}

#[test]
fn codexs_permission_prompts_are_approvals() {
    use codex::{interactive, shell_outside_sandbox};
    let script = two_commands(shell_outside_sandbox).with_aside(&json!({ "title": "A greeting" }));
    scenario(script, |lab| {
        let recording =
            allow_then_refuse(lab, interactive(lab).arg(PROMPT), "Yes, proceed", "/quit");

        // To Codex a refusal ends the turn, and it sends no event of that.
        recording.assert_tree(
            "
            model
              exec
                approved
                files: A hello.txt
            model
              exec: unanswered",
        );
    });
}

#[test]
fn gemini_clis_permission_prompts_are_approvals() {
    use gemini_cli::{interactive, routing, shell};
    scenario(two_commands(shell).with_aside(&routing()), |lab| {
        let recording = allow_then_refuse(lab, interactive(lab).arg(PROMPT), "Allow once", "/quit");

        recording.assert_tree(
            "
            model
              run_shell_command
                approved
                files: A hello.txt
            model
              run_shell_command: cancelled
                denied",
        );
    });
}

fn two_commands(shell: fn(&str) -> Turn) -> Script {
    Script::new(PROMPT, [shell(WRITE.line), shell(UNWANTED)])
}

/// Hesitates over each `question`, and checks that the wait is the approval's and not the tool's.
fn allow_then_refuse(lab: &Lab, agent: &Command, question: &str, quit: &str) -> Recording {
    let terminal = Terminal::open(lab, &under_wakeline(lab, agent));
    for (command, key) in [(WRITE.line, "Enter"), (UNWANTED, "Escape")] {
        terminal.wait_for(command);
        terminal.wait_for(question);
        thread::sleep(HESITATION);
        terminal.press(key);
    }
    wait_until("the question is gone", || !terminal.screen().contains(question));
    terminal.submit(quit);
    terminal.wait_for("exit code 0");

    assert!(!lab.sandbox.workspace().join("unwanted.txt").exists());
    let recording = Recording::read(lab);
    recording.audit(lab);
    recording.assert_approvals_took(HESITATION);
    recording
}
