use serde_json::{Value, json};
use wakeline_ebpf::sighting::{Image, Life};
use wakeline_model::testing::{Call, at};

use super::*;

fn process(pid: u32) -> ProcessId {
    ProcessId { pid, start_ticks: 0 }
}

fn runs(second: i64, (pid, parent): (u32, u32), command: &[&str]) -> Act {
    let image =
        Image { command: command.iter().map(|it| (*it).into()).collect(), ..Image::default() };
    let life = Life { parent: Some(process(parent)), image, ..Life::default() };
    Act { process: process(pid), at: at(second), doing: Doing::Living(life.into()) }
}

/// The call at `second` asks for a tool with each of these arguments.
fn ask(causes: &mut Causes, second: i64, arguments: &[Value]) -> (Vec<StepId>, Vec<Act>) {
    let ids = Vec::from_iter((0..arguments.len()).map(|position| format!("{second}-{position}")));
    let call = ids.iter().fold(Call::at(second), |call, id| call.calling(id, "tool", "")).call;
    let part = |(id, arguments): (&String, &Value)| {
        let (id, arguments) = (Some(id.clone()), arguments.clone());
        Part::ToolCall(ToolCall { id, name: "tool".into(), arguments })
    };
    let step = StepId::from(second.to_string());
    let explained =
        causes.learn(&step, &call, &Vec::from_iter(ids.iter().zip(arguments).map(part)));
    ((0..ids.len()).map(|position| step.tool_call(position)).collect(), explained)
}

#[test]
fn parallel_tools_are_told_apart_through_an_agents_quoting() {
    let mut causes = Causes::default();
    let commands = [json!({"command": "echo 'a b'"}), json!({"command": "echo 'a b' | wc"})];
    let (tools, _) = ask(&mut causes, 0, &commands);
    let long = runs(2, (2, 1), &["bash", "-c", r#"eval 'echo '"'"'a b'"'"' | wc' < /dev/null"#]);
    assert_eq!(causes.place(long).as_ref(), Some(&tools[1]));
    assert_eq!(causes.place(runs(2, (3, 1), &["echo", "a b"])).as_ref(), Some(&tools[0]));
    assert_eq!(causes.place(runs(2, (4, 2), &["echo", "a b"])), None, "it stays under its shell");
    assert_eq!(causes.place(runs(2, (5, 1), &["git", "status"])), None);
}

#[test]
fn a_file_and_a_host_are_found_in_arguments() {
    let mut causes = Causes::default();
    let arguments = [json!({"path": "./src/a.rs"}), json!({"url": "https://docs.test/page"})];
    let (tools, _) = ask(&mut causes, 0, &arguments);
    let mut place = |doing| causes.place(Act { process: process(1), at: at(2), doing });
    assert_eq!(place(Doing::Writing("/app/src/a.rs".into())).as_ref(), Some(&tools[0]));
    assert_eq!(place(Doing::Writing("/app/log".into())), None);
    let (peer, host) = (([10, 0, 0, 1], 443).into(), Some("docs.test".into()));
    assert_eq!(place(Doing::Connecting { peer, host }).as_ref(), Some(&tools[1]));
}

#[test]
fn a_command_that_starts_while_the_reply_streams_is_placed_afterwards() {
    let mut causes = Causes::default();
    let (before, during) = (runs(4, (2, 1), &["make"]), runs(5, (3, 1), &["make"]));
    assert_eq!((causes.place(before), causes.place(during.clone())), (None, None));
    let (tools, explained) = ask(&mut causes, 5, &[json!({"command": "make"})]);
    assert_eq!(explained, std::slice::from_ref(&during));
    assert_eq!(causes.place(during).as_ref(), Some(&tools[0]));
}

#[test]
fn a_shell_that_outlives_its_tool_serves_the_next() {
    let mut causes = Causes::default();
    ask(&mut causes, 0, &[json!({"command": "bash"})]);
    causes.place(runs(2, (2, 1), &["bash"]));
    causes.learn(&"answer".into(), &Call::at(3).returning("0-0", "tool", false).call, &[]);
    let (tools, _) = ask(&mut causes, 5, &[json!({"input": "make"})]);
    assert_eq!(causes.place(runs(7, (3, 2), &["make"])).as_ref(), Some(&tools[0]));
}
