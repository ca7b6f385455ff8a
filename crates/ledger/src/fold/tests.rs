use std::collections::BTreeMap;

use wakeline_model::testing::{Call, activity, at, observation};
use wakeline_model::{
    CallError, ErrorKind, Event, Exit, Outcome, SessionStatus, Source, StepKind, StepStatus,
    ThreadKind,
};

use super::*;

struct Folded {
    session: Session,
    steps: Vec<Step>,
    crashes: Vec<Crash>,
}

fn fold(observations: impl IntoIterator<Item = Observation>) -> Folded {
    let observations: Vec<_> = observations.into_iter().collect();
    let mut fold = SessionFold::starting_with(&observations[0]);
    let (mut steps, mut crashes) = (BTreeMap::new(), Vec::new());
    for change in observations.iter().flat_map(|observation| fold.apply(observation)) {
        match change {
            Change::Step(step) => drop(steps.insert(step.id.clone(), *step)),
            Change::Removed(id) => drop(steps.remove(&id)),
            Change::Crash(crash) => crashes.push(crash),
            Change::NoCrash(id) => crashes.retain(|crash| crash.id != id),
        }
    }
    let steps = crate::arrange(steps.into_values().collect());
    Folded { session: fold.session(), steps, crashes }
}

fn fold_calls<const N: usize>(calls: [Call; N]) -> Folded {
    fold(calls.map(Call::seen))
}

impl Folded {
    /// Each step as `name<number of its parent`, and `~` before a side call.
    fn outline(&self) -> String {
        let describe = |step: &Step| {
            let is_side = step.thread.as_ref().unwrap().kind == ThreadKind::Side;
            let name = if step.call().is_some() { "chat" } else { &step.name };
            let parent = self.steps.iter().position(|it| Some(&it.id) == step.parent_id.as_ref());
            let parent = parent.map(|index| format!("<{}", index + 1)).unwrap_or_default();
            format!("{}{name}{parent}", if is_side { "~" } else { "" })
        };
        self.steps.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    fn tasks(&self) -> Vec<&str> {
        self.steps
            .iter()
            .map(|step| step.task.as_ref().unwrap().title.as_deref().unwrap())
            .collect()
    }

    /// For each tool step, the place of its result in the request that brought it.
    fn results(&self) -> Vec<Option<usize>> {
        let tools = self.steps.iter().filter_map(Step::tool_use);
        tools.map(|tool| tool.result.map(|result| result.position)).collect()
    }
}

fn agent(second: i64) -> Call {
    Call::at(second).system("agent").with_tools()
}

fn overloaded() -> Outcome {
    Outcome::Failed(CallError { kind: ErrorKind::Provider, code: None, message: "busy".into() })
}

#[test]
fn a_tool_lasts_from_the_reply_that_calls_it_to_the_request_that_answers_it() {
    let folded = fold_calls([
        agent(0).asking("fix it").calling("a", "read", "x").calling("b", "bash", "y").replying("r"),
        agent(5).after("r").returning("b", "", true).returning("a", "", false),
    ]);
    assert_eq!(folded.outline(), "chat read<1 bash<1 chat");
    assert_eq!(folded.results(), [Some(1), Some(0)]);
    let (read, bash) = (&folded.steps[1], &folded.steps[2]);
    assert_eq!((read.status, bash.status), (StepStatus::Ok, StepStatus::Error));
    assert_eq!((read.started_at, read.ended_at), (at(1), Some(at(5))));
}

#[test]
fn results_with_no_id_pair_by_name_and_order() {
    let folded = fold_calls([
        agent(0).calling("", "a", "").calling("", "b", "").calling("", "a", "").replying("r"),
        agent(2).after("r").returning("", "b", false).returning("minted", "a", false),
    ]);
    assert_eq!(folded.results(), [Some(1), Some(0), None]);
}

#[test]
fn a_reused_id_answers_the_nearest_call_and_a_retry_answers_nothing() {
    let folded = fold_calls([
        agent(0).asking("go").calling("0", "abandoned", "").replying("r1"),
        agent(2).asking("no, this").after("r1").calling("0", "kept", "").replying("r2"),
        agent(4).after("r2").returning("0", "", false).ending(overloaded()),
        agent(6).after("r2").returning("0", "", false),
    ]);
    assert_eq!(folded.results(), [None, Some(0)]);
}

#[test]
fn each_user_turn_is_a_task_and_a_retry_is_not() {
    let folded = fold_calls([
        agent(0).asking("one").ending(overloaded()),
        agent(2).asking("one").calling("a", "bash", "").replying("r1"),
        agent(4).after("r1").returning("a", "", false).replying("r2"),
        agent(6).after("r2").asking("two"),
    ]);
    assert_eq!(folded.tasks(), ["one", "one", "one", "one", "two"]);
    assert_eq!(folded.steps[0].task, folded.steps[1].task);
    assert!(folded.steps.iter().all(|step| step.thread == folded.steps[0].thread));
    assert_eq!(folded.session.title.as_deref(), Some("one"));
}

#[test]
fn routing_and_title_calls_are_side_calls_whenever_they_come() {
    let folded = fold_calls([
        Call::at(0).system("router").asking("which model?"),
        agent(2).asking("fix it").replying("r1"),
        Call::at(4).system("titler").asking("name this"),
        Call::at(6).system("router").after("r1").asking("which model now?"),
        agent(8).after("r1").asking("thanks"),
    ]);
    assert_eq!(folded.outline(), "~chat chat ~chat ~chat chat");
    assert_eq!(folded.tasks(), ["fix it", "fix it", "fix it", "fix it", "thanks"]);
    assert_eq!(folded.session.title.as_deref(), Some("fix it"));
}

#[test]
fn structured_output_through_a_forced_tool_is_no_conversation_and_no_open_step() {
    let forced = |second| {
        let mut call = Call::at(second).with_tools().asking("grade").calling("a", "verdict", "");
        call.call.lineage.forces_tool = true;
        call.seen()
    };
    let folded = fold([forced(0), agent(2).asking("go").seen()]);
    assert_eq!(folded.session.title.as_deref(), Some("go"));
    assert_eq!(folded.outline(), "~chat ~verdict<1 chat");
    let exit = observation(9, Event::RunEnded(Exit::Code(1)));
    assert_eq!(fold([forced(0), exit]).session.verdict, Some(SessionStatus::Failed));
}

#[test]
fn a_chat_without_tools_is_the_main_conversation() {
    let folded = fold_calls([
        Call::at(0).system("titler").asking("name this"),
        Call::at(2).system("chat").asking("hi").replying("r1"),
        Call::at(4).system("chat").after("r1").asking("bye"),
    ]);
    assert_eq!(folded.outline(), "~chat chat chat");
    assert_eq!(folded.session.title.as_deref(), Some("hi"));
}

#[test]
fn parallel_sub_agents_nest_under_the_calls_that_hold_their_prompts() {
    let folded = fold_calls([
        agent(0)
            .asking("go")
            .calling("a", "Task", "left")
            .calling("b", "ask", "right")
            .replying("r"),
        Call::at(2).system("sub").asking("right"),
        Call::at(4).with_tools().asking("left").calling("c", "grep", "").replying("s"),
        Call::at(6).with_tools().after("s").returning("c", "", false),
        agent(9).after("r").returning("a", "", false).returning("b", "", false),
    ]);
    assert_eq!(
        folded.outline(),
        "chat Task<1 ask<1 ask<3 chat<4 helper<2 chat<6 grep<7 chat<6 chat"
    );
    assert_eq!((folded.steps[5].started_at, folded.steps[5].ended_at), (at(4), Some(at(7))));
    assert!(folded.tasks().iter().all(|task| *task == "go"));
}

#[test]
fn a_declared_sub_agent_nests_though_it_copies_history_and_outlives_its_tool() {
    let folded = fold_calls([
        agent(0).asking("go").calling("a", "Task", "encrypted").replying("r1"),
        agent(2).after("r1").returning("a", "", false),
        agent(4).after("r1").by_sub_agent("x").asking("look"),
        agent(6).by_sub_agent("x"),
    ]);
    assert_eq!(folded.outline(), "chat Task<1 chat helper<2 chat<4 chat<4");
}

#[test]
fn a_forked_sub_agents_made_up_result_answers_nothing() {
    let folded = fold_calls([
        agent(0).asking("go").calling("a", "Task", "look").replying("r"),
        agent(2).after("r").by_sub_agent("x").returning("a", "", true),
        agent(4).after("r").returning("a", "", false),
    ]);
    assert_eq!((folded.steps[1].status, folded.steps[1].ended_at), (StepStatus::Ok, Some(at(4))));
}

#[test]
fn a_call_that_routes_a_sub_agents_prompt_is_a_side_call() {
    let folded = fold_calls([
        agent(0).asking("go").calling("a", "Task", "look"),
        Call::at(2).system("router").asking("look"),
        Call::at(4).with_tools().asking("look"),
    ]);
    assert_eq!(folded.outline(), "chat Task<1 ~chat helper<2 chat<4");
}

#[test]
fn a_declared_side_call_begins_no_task_though_it_has_the_history_and_tools() {
    let mut suggestion = agent(2).after("r").asking("suggest a prompt");
    suggestion.call.lineage.is_side = true;
    let folded = fold_calls([agent(0).asking("go").replying("r"), suggestion]);
    assert_eq!((folded.outline().as_str(), folded.tasks()), ("chat ~chat", vec!["go", "go"]));
}

#[test]
fn a_sub_agent_that_answers_before_its_callers_reply_ends_is_adopted() {
    let mut slow = agent(0).asking("go").calling("a", "Task", "look").seen();
    slow.observed_at = at(9);
    let folded = fold([agent(2).by_sub_agent("x").asking("look").seen(), slow]);
    assert_eq!(folded.outline(), "chat Task<1 helper<2 chat<3");
}

#[test]
fn an_unrelated_conversation_is_no_sub_agent_of_an_open_tool() {
    let folded =
        fold_calls([agent(0).asking("a").calling("a", "bash", "ls"), agent(2).asking("b")]);
    assert_eq!(folded.outline(), "chat bash<1 chat");
}

#[test]
fn the_session_is_shown_under_its_best_name() {
    let first = Call::at(0).seen().named(NameOrigin::Run, "run");
    let second = |origin| Call::at(2).seen().named(NameOrigin::Run, "run").named(origin, "other");
    let shown = |origin| fold([first.clone(), second(origin)]).session.id.to_string();
    assert_eq!([NameOrigin::Agent, NameOrigin::Trace].map(shown), ["other", "run"]);
}

#[test]
fn an_exit_is_a_crash_only_by_a_signal_or_in_the_middle_of_a_step() {
    let finished = || agent(1);
    let mid_tool = || agent(1).calling("a", "bash", "");
    let cases = [
        (mid_tool(), Exit::Code(0), SessionStatus::Succeeded),
        (finished(), Exit::Code(1), SessionStatus::Failed),
        (finished().ending(overloaded()), Exit::Code(1), SessionStatus::Failed),
        (mid_tool(), Exit::Code(1), SessionStatus::Crashed),
        (finished().ending(Outcome::Cancelled), Exit::Code(1), SessionStatus::Crashed),
        (finished(), Exit::Code(137), SessionStatus::Crashed),
        (finished(), Exit::Signal(11), SessionStatus::Crashed),
        (mid_tool(), Exit::Stopped(130), SessionStatus::Stopped),
        (mid_tool(), Exit::Unseen, SessionStatus::Ended),
    ];
    for (call, exit, status) in cases {
        let started = observation(0, Event::RunStarted(Default::default()));
        let live = [started, call.seen()];
        assert_eq!(fold(live.clone()).session.verdict, Some(SessionStatus::Running));

        let folded = fold(live.into_iter().chain([observation(9, Event::RunEnded(exit))]));
        assert_eq!(folded.session.verdict, Some(status), "{exit:?}");
        let evidence = folded.crashes.first().map(|crash| crash.step.as_ref());
        let last_step = folded.steps.last().map(|step| &step.id);
        assert_eq!(evidence, (status == SessionStatus::Crashed).then_some(last_step));
    }
}

#[test]
fn a_tool_that_nests_in_itself_without_end_is_not_all_one_step() {
    let span = |level: i64| {
        let tool = activity(StepKind::Tool, "ls", (-level, level), |_| {});
        tool.told_by(Source::Otlp, &level.to_string()).under(&(level + 1).to_string())
    };
    let steps = fold((1..=160).map(span)).steps;
    let tools = steps.iter().filter(|step| step.kind() == StepKind::Tool);
    assert_eq!(Vec::from_iter(tools.map(|step| step.aliases.len())), [15; 10]);
}

#[test]
fn each_of_many_deaths_is_one_crash_though_two_sources_tell_of_it() {
    let death = |minute: i64| {
        let seen = observation(60 * minute + 9, Event::RunEnded(Exit::Signal(9)));
        let told = observation(60 * minute, Event::RunEnded(Exit::Signal(9)));
        [seen.told_by(Source::Ebpf, &minute.to_string()), told]
    };
    let Folded { session, crashes, .. } = fold((0..100).flat_map(death));
    let times = Vec::from_iter(session.crashes.iter().map(|crash| crash.at));
    assert_eq!(times, Vec::from_iter((0..100).map(|minute| at(60 * minute))));
    assert_eq!(crashes, session.crashes);
}
