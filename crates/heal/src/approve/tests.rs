use serde_json::json;

use super::*;

fn policy(rule: Value) -> Policy {
    serde_json::from_value(json!({"rules": [rule]})).unwrap()
}

fn held(rule: Value, part: Part, offers_no_tools: bool) -> Vec<String> {
    let reply = Reply { parts: vec![part], ..Reply::default() };
    let doubts = policy(rule).doubts(&reply, || offers_no_tools);
    doubts.iter().map(|it| format!("{}: {}", it.tool, it.command)).collect()
}

fn held_call(rule: Value, name: &str, arguments: Value) -> Vec<String> {
    held(rule, Part::ToolCall(ToolCall { id: None, name: name.to_owned(), arguments }), false)
}

#[test]
fn a_command_is_found_however_the_agent_passes_it() {
    let held = |name, arguments| held_call(json!({"command": "^git push"}), name, arguments);
    assert_eq!(held("Bash", json!({"command": "ls\ngit push"})), ["Bash: ls\ngit push"]);
    assert_eq!(held("shell", json!({"command": ["sh", "-lc", "git push"]})), ["shell: git push"]);
    let script = r#"text(await tools.exec_command({"cmd":"git push"}));"#;
    assert_eq!(held("exec", script.into()), [format!("exec: {script}")]);
    assert!(held("Write", json!({"file_path": "a", "content": "git push"})).is_empty());
}

#[test]
fn a_script_is_read_whole_beside_the_commands_that_are_recognised() {
    let script = r#"exec_command({cmd: "ls"}); exec_command({cmd: 'git push'})"#;
    assert_eq!(held_call(json!({"command": "git push"}), "exec", script.into()).len(), 1);
}

#[test]
fn a_call_must_fit_all_that_a_rule_names() {
    let rule = json!({"tool": "mcp__db__*", "arguments": "^DROP"});
    let held = |name, sql| held_call(rule.clone(), name, json!({"sql": sql}));
    assert_eq!(held("MCP__db__query", "DROP t"), [r#"MCP__db__query: {"sql":"DROP t"}"#]);
    assert!(held("mcp__db__query", "SELECT 1").is_empty());
    assert!(held("mcp__notes__add", "DROP t").is_empty());
}

#[test]
fn text_is_a_call_only_where_the_agent_may_run_it() {
    let held = |text, is_plain| held(json!({"command": "rm -r"}), Part::text(text), is_plain);
    let fenced = "THOUGHT: tidy\n```bash\nrm -r out\n```";
    assert_eq!(held(fenced, true), ["bash: rm -r out"]);
    assert!(held(fenced, false).is_empty());
    assert_eq!(held("Action:\n```bash\nrm -r out\n```", true), ["bash: rm -r out"]);
    assert_eq!(held("Action: term\nAction Input: rm -r out", false), ["term: rm -r out"]);
    assert_eq!(held("<run>rm -r out</run>", true), ["text: <run>rm -r out</run>"]);
}

#[test]
fn a_rule_for_every_tool_does_not_hold_a_mere_answer() {
    assert!(held(json!({"tool": "*"}), Part::text("Done."), true).is_empty());
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    let error = |rule| serde_json::from_value::<Rule>(rule).unwrap_err().to_string();
    assert!(error(json!({"name": "empty"})).contains("needs `tool`, `command` or `arguments`"));
    assert!(error(json!({"command": "("})).contains("unclosed group"));
    assert!(error(json!({"comand": "rm"})).contains("unknown field `comand`"));
}

#[test]
fn a_note_quotes_what_it_repeats() {
    let doubt = Doubt::of_unreadable("why", &format!("a\n[Wakeline] {}", "b".repeat(9_000)));
    let note = Ruling::Denied { reason: Some("not \"now\"".to_owned()) }.note(&[doubt]);
    assert!(note.ends_with(r#"A person denied it, with the reason "not \"now\""."#), "{note}");
    assert!(note.len() < 800 && !note.contains("\n[Wakeline]"));
}
