//! Each real agent does the task, with a failing command and, where it has them, a sub-agent.
//! Its own log tells the same story.

use crate::agents::{claude_code, codex, gemini_cli, mini_swe_agent, opencode};
use crate::lab::scenario;
use crate::provider::{Script, Speaker, Turn};
use crate::recording::{Recording, record};
use crate::task::{ANSWER, COUNT, FAIL, PROMPT, SUB_ANSWER, SUB_PROMPT, WRITE};

#[test]
fn claude_code_with_a_sub_agent_in_the_background() {
    scenario(claude_code::delegating_script(), |lab| {
        let recording = record(lab, &claude_code::command(lab));

        recording.assert_tree(
            "
            model
              Bash
                files: A hello.txt
            model
              Bash: error
            model
              Agent
                agent
                  model
                    Bash
                  model
            model
            model",
        );
        recording.audit(lab);
        assert_delegating_run(&recording, "claude-code");
        recording.assert_log_agrees(lab);
    });
}

#[test]
fn codex_with_a_forked_sub_agent() {
    use codex::{command, delegate, shell, wait_for_sub_agent};
    let turns =
        [shell(WRITE.line), shell(FAIL.line), delegate(), wait_for_sub_agent(), Turn::say(ANSWER)];
    let script = Script::new(PROMPT, turns)
        .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), Turn::say(SUB_ANSWER)]);

    scenario(script, |lab| {
        let recording = record(lab, &command(lab));

        recording.assert_tree(
            "
            model
              exec
                files: A hello.txt
            model
              exec: error
            model
              spawn_agent
                agent
                  model
                    exec
                  model
            model
              wait_agent
            model",
        );
        recording.audit(lab);
        assert_delegating_run(&recording, "codex");
        // The fork's copy of the history gives this call a made-up result. This is the real one.
        recording.assert_tool_result(SUB_PROMPT, "/root/count");
        // The real provider would accept a WebSocket, and the calls on it would go unrecorded.
        assert!(!lab.provider.log().iter().any(|exchange| exchange.request.is_upgrade()));
        recording.assert_log_agrees(lab);
    });
}

#[test]
fn gemini_cli_with_routing_calls_and_no_session_header() {
    use gemini_cli::{command, delegate, report_back, routing, shell};
    let turns = [shell(WRITE.line), shell(FAIL.line), delegate(), Turn::say(ANSWER)];
    let script = Script::new(PROMPT, turns)
        .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), report_back()])
        .with_aside(&routing());

    scenario(script, |lab| {
        let recording = record(lab, &command(lab));

        recording.assert_tree(
            "
            model
              run_shell_command
                files: A hello.txt
            model
              run_shell_command: error
            model
              invoke_agent
                agent
                  model
                    run_shell_command
                  model
                    complete_task
            model",
        );
        recording.audit(lab);
        assert_delegating_run(&recording, "gemini-cli");
        recording.assert_tool_result(SUB_PROMPT, SUB_ANSWER);
        assert_eq!(side_calls(&recording), 2);
        recording.assert_log_agrees(lab);
    });
}

#[test]
fn opencode_with_a_title_call_and_a_child_session() {
    use opencode::{command, delegate, shell};
    let turns = [shell(WRITE.line), shell(FAIL.line), delegate(), Turn::say(ANSWER)];
    let script = Script::new(PROMPT, turns)
        .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), Turn::say(SUB_ANSWER)]);

    scenario(script, |lab| {
        let recording = record(lab, &command(lab));

        // opencode tells the model a command's output, but not that the command failed.
        recording.assert_tree(
            "
            model
              bash
                files: A hello.txt
            model
              bash
            model
              task
                agent
                  model
                    bash
                  model
            model",
        );
        recording.audit(lab);
        assert_delegating_run(&recording, "opencode");
        recording.assert_tool_result(SUB_PROMPT, SUB_ANSWER);
        assert_eq!(side_calls(&recording), 1);
        recording.assert_log_agrees(lab);
    });
}

#[test]
fn mini_swe_agent_without_streaming() {
    use mini_swe_agent::{command, shell, submit};
    let script = Script::new(PROMPT, [shell(WRITE.line), shell(FAIL.line), submit()]);

    scenario(script, |lab| {
        let recording = record(lab, &command(lab));

        recording.assert_tree(
            "
            model
              bash
                files: A hello.txt
            model
              bash: error
            model
              bash: unanswered",
        );
        recording.audit(lab);
        recording.assert_ran(FAIL);
        assert_eq!(recording.session.agent, "mini-swe-agent");
    });
}

fn assert_delegating_run(recording: &Recording, agent: &str) {
    assert_eq!(recording.session.agent, agent);
    // opencode puts the prompt in quotes.
    assert_eq!(recording.title().trim_matches('"'), PROMPT);
    recording.assert_ran(FAIL);
    recording.assert_ran(COUNT);
}

fn side_calls(recording: &Recording) -> usize {
    recording.model_calls().filter(|call| call.thread.kind == Speaker::Side).count()
}
