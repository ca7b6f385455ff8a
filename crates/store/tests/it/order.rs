use wakeline_model::NameOrigin::{Agent, Run, Trace};
use wakeline_model::testing::{Call, observation};
use wakeline_model::{CallError, ErrorKind, Event, Exit, Observation, Outcome};

use crate::{Fixture, in_any_order};

/// A resumed run with a side call, a sub-agent, a retry and a crash; and two chats with no name.
fn story() -> Vec<Observation> {
    let agent = |second| Call::at(second).with_tools();
    let busy = CallError { kind: ErrorKind::Provider, code: None, message: "busy".to_owned() };
    let started = |second| observation(second, Event::RunStarted(Default::default()));
    let first_run = [
        started(0),
        Call::at(1).system("router").asking("route").seen(),
        agent(3).asking("go").calling("a", "Task", "look").replying("r1").seen().named(Agent, "c"),
        agent(5).asking("look").calling("b", "grep", "x").replying("s1").seen(),
        agent(7).after("s1").returning("b", "", true).seen(),
        agent(9).after("r1").returning("a", "", false).ending(Outcome::Failed(busy)).seen(),
        observation(11, Event::RunEnded(Exit::Signal(9))),
    ];
    let second_run = [
        started(12),
        agent(13).after("r1").returning("a", "", false).seen().named(Agent, "c"),
        observation(15, Event::Loss { calls: 2 }),
        observation(16, Event::RunEnded(Exit::Code(0))),
    ];
    let chats = [
        Call::at(20).asking("a").replying("a1").seen(),
        Call::at(22).asking("b").replying("b1").seen().named(Trace, "t1"),
        Call::at(24).after("a1").asking("a?").replying("a2").seen(),
        Call::at(26).after("b1").asking("b?").seen().named(Trace, "t2"),
        Call::at(28).after("a2").asking("a!").seen(),
    ];
    let first_run = first_run.map(|it| it.named(Run, "run-1"));
    let second_run = second_run.map(|it| it.named(Run, "run-2"));
    first_run.into_iter().chain(second_run).chain(chats).collect()
}

#[test]
fn the_story_is_three_sessions_with_three_interruptions_in_any_order() {
    let ledger = in_any_order(story());
    let steps: Vec<_> = ledger.sessions.iter().map(|(_, steps)| steps.len()).collect();
    assert_eq!(steps, [2, 3, 9]);
    let kinds: Vec<_> = ledger.interruptions.iter().map(|(_, it)| it.kind.to_string()).collect();
    assert_eq!(kinds, ["agent_crash", "llm_error", "tool_failure"]);
}

#[test]
fn a_rebuild_gives_the_same_ledger() {
    let mut fixture = Fixture::with(story());
    let before = fixture.ledger();
    fixture.store.rebuild().unwrap();
    assert_eq!(fixture.ledger(), before);
}
