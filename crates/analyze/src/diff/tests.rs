use wakeline_model::testing::{at, call_summary};
use wakeline_model::{Detail, Step, Thread, ThreadKind, ToolUse};

use super::{Aspect, Print, Prints, Side, align, parting, standing};

#[derive(Default)]
struct Session {
    steps: Vec<Step>,
    prints: Vec<Prints>,
}

/// Each word is a step: `prompt>reply` is a call, and `name(arguments)result` a tool. `3/` before
/// it puts it in the sub-agent that step 3 started, and `~/` makes it a side call.
fn session(story: &str, print: fn(&str) -> Print) -> Session {
    let mut session = Session::default();
    for (word, number) in story.split_whitespace().zip(1..) {
        let (owner, deed) = word.split_once('/').unwrap_or(("", word));
        let (name, detail, aspects) = match Vec::from_iter(deed.split(['>', '(', ')']))[..] {
            [prompt, reply] => {
                let call = Detail::Model { call: call_summary().into(), observations: Vec::new() };
                ("model", call, [(Aspect::Prompt, prompt), (Aspect::Reply, reply)])
            }
            [name, arguments, result] => {
                let tool = Detail::Tool(ToolUse::default());
                (name, tool, [(Aspect::Arguments, arguments), (Aspect::Result, result)])
            }
            _ => panic!("{word} is no step"),
        };
        let mut step = Step::new(number.to_string().into(), name.into(), at(number), detail);
        (step.thread, step.parent_id) = match owner {
            "" if step.tool_use().is_some() => (None, None),
            "" => (Some(Thread { id: "main".into(), kind: ThreadKind::Main }), None),
            "~" => (Some(Thread::side(&step.id)), None),
            _ => {
                (Some(Thread { id: owner.into(), kind: ThreadKind::SubAgent }), Some(owner.into()))
            }
        };
        let mut prints = Prints::default();
        aspects.into_iter().for_each(|(aspect, text)| prints.set(aspect, print(text)));
        session.steps.push(step);
        session.prints.push(prints);
    }
    session
}

fn marked(text: &str) -> Print {
    Print::default().marked(Some(text))
}

/// The pairs by their numbers and changes, and then where the sessions part.
fn told(sessions: &[Session; 2], share_folder: bool) -> String {
    let sides = sessions.each_ref().map(|it| Side { steps: &it.steps, prints: &it.prints });
    let pairs = align(sides, share_folder);
    let numbers = |steps: [Option<usize>; 2]| {
        steps.map(|step| step.map_or("-".to_owned(), |index| (index + 1).to_string())).join("=")
    };
    let words = pairs.iter().map(|pair| {
        let changes = pair.changes.iter().map(|aspect| format!(":{aspect}"));
        let unknown = pair.unknown.iter().map(|aspect| format!("?{aspect}"));
        numbers(pair.steps) + &String::from_iter(changes.chain(unknown))
    });
    let part = parting(&pairs).map(|at| format!("| {}", numbers(standing(&pairs, at))));
    Vec::from_iter(words.chain(part)).join(" ")
}

fn aligned(a: &str, b: &str) -> String {
    told(&[a, b].map(|story| session(story, Print::of_text)), true)
}

#[test]
fn an_extra_round_does_not_shift_the_rest() {
    assert_eq!(
        aligned("go> read(a) > test() >done", "go> read(a) > read(b) > test() >done"),
        "1=1 2=2 -=3 -=4 3=5 4=6 5=7 | 3=3"
    );
}

#[test]
fn a_change_says_what_it_is_in() {
    assert_eq!(
        aligned("go> edit(a) > test()ok >done", "run> edit(b) > test()no >sorry"),
        "1=1:prompt 2=2:arguments 3=3 4=4:result 5=5:reply | 1=1"
    );
    assert_eq!(aligned("go> read(a)", "go> grep(a)"), "1=1 2=- -=2 | 2=2");
    assert_eq!(aligned("go> read(a) >done", "go> read(a)"), "1=1 2=2 3=- | 3=2");
    assert_eq!(aligned("go> ls(a)", "run> > ls(b)"), "1=1:prompt 2=- -=2 -=3 | 1=1");
    assert_eq!(aligned("go>", ""), "1=- | 1=-");
}

#[test]
fn what_runs_at_once_may_come_in_any_order() {
    assert_eq!(
        aligned(
            "~/title>T go> task(x) task(y) 3/x> 4/y> 3/ls() 4/pwd() >done",
            "go> task(y) task(x) 2/y> 2/pwd() ~/title>T 3/x> 3/ls() >done"
        ),
        "1=6 2=1 3=3 5=7 7=8 4=2 6=4 8=5 9=9"
    );
}

#[test]
fn sessions_part_inside_a_sub_agent_before_it_returns_and_in_a_side_call_last() {
    assert_eq!(
        aligned("~/title>T go> task(x)yes 3/x>yes", "~/title>U go> task(x)no 3/x>no"),
        "1=1:reply 2=2 3=3:result 4=4:reply | 4=4"
    );
    assert_eq!(aligned("go>done ~/title>T", "go>done"), "1=1 2=- | 2=1");
}

#[test]
fn marks_that_differ_show_a_change_only_within_one_folder() {
    let with_both = |text: &str| Print::of_text(text).marked(Some(text));
    let sessions =
        [session("go> > read(a) > read(b)", with_both), session("go> > read(b)", marked)];
    assert_eq!(told(&sessions, true), "1=1 2=- 3=- 4=2 5=3 | 2=2");
    let sessions = [session("go> read(a)", marked), session("go> read(b)", marked)];
    assert_eq!(told(&sessions, true), "1=1 2=2:arguments | 2=2");
    assert_eq!(told(&sessions, false), "1=1 2=2?arguments");
}

#[test]
fn every_step_of_long_sessions_is_in_one_pair_and_in_order() {
    let story = |stride: usize| {
        String::from_iter(
            (0..2_000).map(|round| format!("> tool{}({}) ", round % 7, round * stride)),
        )
    };
    let sessions = [2, 3].map(|stride| session(&story(stride), Print::of_text));
    let pairs =
        align(sessions.each_ref().map(|it| Side { steps: &it.steps, prints: &it.prints }), true);
    for side in [0, 1] {
        assert!(pairs.iter().filter_map(|pair| pair.steps[side]).eq(0..4_000));
    }
}
