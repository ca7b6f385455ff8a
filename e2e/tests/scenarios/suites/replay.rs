//! Real agents' runs are replayed with the model switched off, and forked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::recovery::{USERS_WORK, files, sh};
use crate::agents::{claude_code, codex, framework, gemini_cli, mini_swe_agent, opencode};
use crate::lab::{Lab, run, scenario, tools};
use crate::provider::{Script, Turn};
use crate::recording::{import, query, under_wakeline, wakeline};
use crate::task::{ANSWER, COUNT, FAIL, PROMPT, SUB_ANSWER, SUB_PROMPT, WRITE};

const LOOK_AROUND: &str = "pwd; date; ls -la . src; find src; git log --oneline";
const COMMIT: &str = "git checkout -q -b greeting && git add -A && git commit -m Greet";

/// What a replay said, and where it worked.
struct Replayed {
    code: Option<i32>,
    said: String,
    copy: PathBuf,
}

pub(super) fn claude_codes_edits_by_absolute_path() {
    scenario(Script::asides_only(), |lab| {
        let path = |name| lab.sandbox.workspace().join(name);
        let edit =
            json!({"file_path": path("src/a.txt"), "old_string": "one", "new_string": "uno"});
        let turns = [
            claude_code::shell(LOOK_AROUND),
            Turn::call("Read", json!({ "file_path": path("src/a.txt") })),
            Turn::call("Edit", edit),
            Turn::call("Write", json!({"file_path": path("hello.txt"), "content": "Hello\n"})),
            claude_code::shell(COMMIT),
            Turn::say(ANSWER),
        ];
        let mut agent = claude_code::command(lab);
        agent.args(["--allowedTools", "Edit", "Write"]);
        assert_replays(lab, Script::new(PROMPT, turns), &agent);
        assert_eq!(fs::read_to_string(path("src/a.txt")).unwrap(), "uno\n");
    });
}

#[test]
fn claude_code_with_a_sub_agent_in_the_background() {
    scenario(Script::asides_only(), |lab| {
        assert_replays(lab, claude_code::delegating_script(), &claude_code::command(lab));
    });
}

#[test]
fn codex_with_a_patch_by_absolute_path_and_a_sub_agent() {
    use codex::{delegate, shell, wait_for_sub_agent};
    scenario(Script::asides_only(), |lab| {
        let path = lab.sandbox.workspace().join("hello.txt");
        let patch =
            format!("*** Begin Patch\n*** Add File: {}\n+Hello\n*** End Patch", path.display());
        let patch =
            Turn::call("exec", format!("text(await tools.apply_patch({}));", json!(patch)).into());
        let turns = [
            shell(LOOK_AROUND),
            patch,
            shell(COMMIT),
            delegate(),
            wait_for_sub_agent(),
            Turn::say(ANSWER),
        ];
        let script = Script::new(PROMPT, turns)
            .with_sub_agent(SUB_PROMPT, [shell(COUNT.line), Turn::say(SUB_ANSWER)]);
        assert_replays(lab, script, &codex::command(lab));
        assert_eq!(fs::read_to_string(path).unwrap(), "Hello\n");
    });
}

#[test]
fn gemini_cli() {
    scenario(Script::asides_only(), |lab| {
        let script = task(gemini_cli::shell, Turn::say(ANSWER)).with_aside(&gemini_cli::routing());
        assert_replays(lab, script, &gemini_cli::command(lab));
    });
}

#[test]
fn opencode() {
    scenario(Script::asides_only(), |lab| {
        assert_replays(lab, task(opencode::shell, Turn::say(ANSWER)), &opencode::command(lab));
    });
}

#[test]
fn mini_swe_agent() {
    scenario(Script::asides_only(), |lab| {
        let script = task(mini_swe_agent::shell, mini_swe_agent::submit());
        assert_replays(lab, script, &mini_swe_agent::command(lab));
    });
}

#[test]
fn langgraph_whose_mcp_server_runs_again() {
    scenario(Script::asides_only(), |lab| {
        let agent = framework::python(lab, "langgraph_client.py", &[]);
        assert_replays(lab, task(framework::shell, Turn::say(ANSWER)), &agent);
    });
}

#[test]
fn langgraph_whose_mcp_results_are_served() {
    scenario(Script::asides_only(), |lab| {
        let oracle = lab.sandbox.scratch().join("oracle");
        let ask = format!("cat {0} && rm {0}", oracle.display());
        fs::write(oracle, "It can be asked once.").unwrap();
        let wrap =
            [tools::wakeline().display().to_string(), "mcp".into(), "wrap".into(), "--".into()];
        let agent =
            framework::python(lab, "langgraph_client.py", &wrap.each_ref().map(String::as_str));
        assert_replays(
            lab,
            Script::new(PROMPT, [framework::shell(&ask), Turn::say(ANSWER)]),
            &agent,
        );
    });
}

#[test]
fn a_changed_prompt_is_reported_at_its_step_and_a_fork_is_live_only_from_its_own() {
    scenario(task(claude_code::shell, Turn::say(ANSWER)), |lab| {
        let agent = claude_code::command(lab);
        run(&mut under_wakeline(lab, &agent));
        let (program, origin) = (agent.get_program().to_str().unwrap(), show(lab, "last"));
        let calls = Vec::from_iter(steps(&origin, "model").map(|it| it["number"].to_string()));

        lab.provider.restart(Script::asides_only());
        let changed =
            replay(lab, &agent, &["--", program, "--allowedTools", "Bash", "-p", "Say bye"]);
        assert_eq!(changed.code, Some(123));
        assert!(changed.said.contains(&format!("at step {}: the prompt differs", calls[0])));
        assert!(changed.said.contains(&format!("- {PROMPT}\n  + Say bye\n")));
        assert!(lab.provider.log().is_empty());

        lab.provider
            .restart(Script::new(PROMPT, [claude_code::shell("touch fork"), Turn::say(ANSWER)]));
        let fork = replay(lab, &agent, &["--live-from", &calls[2], "--model", "claude-haiku-4-5"]);
        assert_eq!(fork.code, Some(0));
        let asked = lab.provider.model_requests();
        assert!(asked.len() == 2 && asked[0].body.to_string().contains(WRITE.prints));
        assert!(asked.iter().all(|request| request.body["model"] == "claude-haiku-4-5"));
        assert!(["fork", "hello.txt"].iter().all(|name| fork.copy.join(name).exists()));
        assert_eq!(spent(lab)["model_calls"], calls.len() + 2);
    });
}

fn task(shell: fn(&str) -> Turn, end: Turn) -> Script {
    Script::new(PROMPT, [shell("pwd; date"), shell(WRITE.line), shell(FAIL.line), end])
}

/// To the same files and tools, with no key and no call to the provider, and for nothing, even once
/// the agent's own logs are imported.
fn assert_replays(lab: &Lab, script: Script, agent: &Command) {
    let workspace = lab.sandbox.workspace();
    let state = || [files(&workspace), files(&workspace.join(".git"))];
    sh(lab, USERS_WORK);
    lab.provider.restart(script);
    run(&mut under_wakeline(lab, agent));
    let before = state();

    lab.provider.restart(Script::asides_only().with_outage(usize::MAX));
    let mut keyless = lab.wrap(agent.get_program(), agent);
    for (name, _) in
        agent.get_envs().filter(|(name, _)| name.to_string_lossy().ends_with("_API_KEY"))
    {
        keyless.env_remove(name);
    }
    let paid = spent(lab);
    let replayed = replay(lab, &keyless, &[]);
    assert_eq!(replayed.code, Some(0));
    assert_eq!(serde_json::to_value(lab.provider.log()).unwrap(), json!([]));
    assert_eq!(files(&replayed.copy), files(&workspace));
    assert_eq!(state(), before);

    import(lab);
    let (sessions, origin): (Vec<Value>, _) = (query(lab, &["sessions"]), show(lab, "last"));
    let [own, _] = sessions.as_slice() else { panic!("{sessions:#?}") };
    assert_eq!(own["replay_of"], origin["session"]["id"]);
    assert_eq!(own["model_calls"], origin["session"]["model_calls"]);
    assert_eq!(spent(lab), paid);
    let own = show(lab, own["id"].as_str().unwrap());
    assert_eq!(tool_sequence(&own, &replayed.copy), tool_sequence(&origin, &workspace));
    let ids = [&origin, &own].map(|it| it["session"]["id"].as_str().unwrap());
    print!("{}", wakeline(lab, &["diff", ids[0], ids[1]]));
    assert_eq!(query::<Value>(lab, &["diff", ids[0], ids[1]])["parting"], Value::Null);
}

fn replay(lab: &Lab, agent: &Command, arguments: &[&str]) -> Replayed {
    let mut replay = lab.wrap(tools::wakeline(), agent);
    replay.args(["replay", "last", "--yes", "--keep"]).args(arguments).stdin(Stdio::null());
    let output = replay.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    print!("{}{said}", String::from_utf8_lossy(&output.stdout));
    let copy =
        said.lines().find_map(|line| line.strip_prefix("The copy is kept in ")).unwrap().into();
    Replayed { code: output.status.code(), said, copy }
}

/// Thread by thread, as sub-agents run beside their parent.
fn tool_sequence(shown: &Value, folder: &Path) -> Vec<String> {
    let mut tools = Vec::from_iter(steps(shown, "tool"));
    tools.sort_by_key(|tool| tool["thread"]["kind"] == "sub_agent");
    let words = |it: &Value| format!("{} {} {}", it["name"], it["arguments"], it["status"]);
    tools.into_iter().map(|tool| words(tool).replace(folder.to_str().unwrap(), ".")).collect()
}

fn steps<'a>(shown: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    shown["steps"].as_array().unwrap().iter().filter(move |step| step["kind"] == kind)
}

fn show(lab: &Lab, session: &str) -> Value {
    query(lab, &["show", session])
}

fn spent(lab: &Lab) -> Value {
    query::<Value>(lab, &["token", "--period", "all"])["total"].take()
}
