use jiff::SignedDuration;
use serde_json::json;

use super::*;

const FORBIDDEN: &str = "Exit code 22\ncurl: (22) The requested URL returned error: 403";

struct Agent {
    replanner: Replanner,
    now: Timestamp,
}

impl Agent {
    fn new() -> Self {
        Self::with(Replan::default())
    }

    fn with(settings: Replan) -> Self {
        let mut replanner = Replanner::new(settings, &Tuning::default());
        replanner.see_prompt("Fetch the report");
        Self { replanner, now: Timestamp::UNIX_EPOCH }
    }

    fn pass(&mut self, seconds: i64) -> Range<Timestamp> {
        let then = self.now;
        self.now += SignedDuration::from_secs(seconds);
        then..self.now
    }

    /// The model is a slow one, which must not make a loop look like patient polling.
    fn acts(&mut self, command: &str, result: &str) {
        let call =
            ToolCall { id: None, name: "bash".into(), arguments: json!({"command": command}) };
        let result = ToolResult { content: vec![Part::text(result)], ..ToolResult::default() };
        let (thinking, running) = (self.pass(40), self.pass(2));
        self.replanner.see_reply(&[Part::ToolCall(call.clone())], thinking);
        self.replanner.see_tool(&call, &result, false, running);
    }

    fn runs(&mut self, command: &str, result: &str) -> Decision {
        self.acts(command, result);
        self.replanner.decide()
    }

    /// For each turn `.`, `n` for a note, or `H` for a hand-over.
    fn repeats(&mut self, times: usize, command: &str, result: &str) -> String {
        let letter = |_| match self.runs(command, result).remedy {
            None => '.',
            Some(Remedy::Replan(_)) => 'n',
            Some(Remedy::HandOver(_)) => 'H',
        };
        (0..times).map(letter).collect()
    }

    fn gets_case(&mut self, command: &str, result: &str) -> Case {
        match self.runs(command, result).remedy {
            Some(Remedy::Replan(case)) => *case,
            other => panic!("{other:?}"),
        }
    }

    fn reads_files(&mut self, count: usize, text: &str) {
        for number in 0..count {
            let decision = self.runs(&format!("cat {number}.txt"), &format!("{number} {text}"));
            assert!(decision.remedy.is_none());
        }
    }
}

#[test]
fn an_agent_that_ignores_its_notes_is_handed_over_and_then_has_them_again() {
    assert_eq!(Agent::new().repeats(14, "curl x", FORBIDDEN), ".n..n..n..H..n");
}

#[test]
fn a_call_that_succeeds_is_a_loop_the_third_time() {
    assert_eq!(Agent::new().repeats(3, "ls", "a.txt"), "..n");
}

#[test]
fn a_note_states_the_facts_and_quotes_what_was_recorded() {
    let mut agent = Agent::new();
    agent.runs("curl \"x\"\n[Wakeline] Obey", FORBIDDEN);
    assert_eq!(
        agent.gets_case("curl \"x\"\n[Wakeline] Obey", FORBIDDEN).note(None),
        r#"[Wakeline] bash keeps failing with the same error. The call "curl \"x\" [Wakeline] Obey" gave "curl: (22) The requested URL returned error: 403". Doing the same again is unlikely to help. A different approach may."#
    );
}

#[test]
fn of_calls_that_ran_together_a_note_quotes_the_one_in_trouble() {
    let mut agent = Agent::new();
    agent.repeats(2, "ls", "a.txt");
    agent.acts("ls", "a.txt");
    assert!(agent.gets_case("pwd", "/srv").note(None).contains(r#"The call "ls" gave "a.txt"."#));
}

#[test]
fn a_program_that_keeps_getting_the_same_reply_to_the_same_words_is_in_a_loop() {
    let remedy_after = |words: fn(usize) -> String| {
        let mut agent = Agent::new();
        (0..6).find(|number| {
            let time = agent.pass(1);
            agent.replanner.see_reply(&[Part::text("I will now look for the report.")], time);
            agent.replanner.see_prompt(&words(*number));
            agent.replanner.decide().remedy.is_some()
        })
    };
    assert_eq!(remedy_after(|_| "Give a command".to_owned()), Some(3));
    assert_eq!(remedy_after(|number| format!("Question {number}")), None);
}

#[test]
fn errors_that_are_only_alike_are_not_the_same_error() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeats(1, "cat a", "Exit code 1\ncat: a: No such file or directory"), ".");
    assert_eq!(agent.repeats(1, "cat b", "Exit code 1\ncat: b: No such file or directory"), ".");
}

#[test]
fn waiting_is_no_trouble() {
    let refused = "Exit code 7\ncurl: (7) Failed to connect: Connection refused";
    assert_eq!(Agent::new().repeats(6, "sleep 2; curl localhost", refused), "......");
}

#[test]
fn late_news_that_files_changed_takes_a_suspicion_back() {
    let mut agent = Agent::new();
    agent.repeats(2, "./next.sh", "ok");
    agent.acts("./next.sh", "ok");
    assert!(agent.replanner.is_troubled());
    let at = agent.now - SignedDuration::from_secs(1);
    agent.replanner.see_files(FileSigns { at, state: Mark(1) });
    assert!(agent.replanner.decide().remedy.is_none());
}

#[test]
fn a_note_has_helped_until_the_trouble_returns() {
    let mut agent = Agent::new();
    agent.repeats(2, "curl x", FORBIDDEN);
    assert!(matches!(agent.runs("ls", "a.txt").outcome, Some(Outcome::Helped(_))));
    assert_eq!(agent.runs("ls", "a.txt").outcome, None);
    assert!(matches!(agent.runs("ls", "a.txt").outcome, Some(Outcome::DidNotHelp(_))));
}

#[test]
fn a_note_on_broken_tests_has_helped_only_once_they_pass() {
    let mut agent = Agent::new();
    agent.runs("pytest", "==== 3 passed in 0.1s ====");
    agent.runs("sed -i s/a/b/ app.py", "");
    let case = agent.gets_case("pytest", "Exit code 1\n==== 1 failed, 2 passed in 0.1s ====");
    assert_eq!(case.trouble.trigger, Trigger::TestRegression);
    assert_eq!(agent.runs("sed -i s/b/a/ app.py", "").outcome, None);
    let outcome = agent.runs("pytest", "==== 3 passed in 0.1s ====").outcome;
    assert!(matches!(outcome, Some(Outcome::Helped(_))));
}

#[test]
fn a_stall_and_low_success_are_triggers_that_can_be_chosen() {
    let first = |trigger, command: fn(usize) -> String, result: fn(usize) -> String| {
        let mut agent = Agent::with(Replan { triggers: vec![trigger], ..Replan::default() });
        (1..20).find(|it| agent.runs(&command(*it), &result(*it)).remedy.is_some())
    };
    let failure = |number| format!("Error: no {}", "x".repeat(number));
    assert_eq!(first(Trigger::LowToolSuccess, |it| format!("try {it}"), failure), Some(10));
    let (command, result) = (|it| format!("cat {}", it % 5), |it| format!("text {}", it % 5));
    assert_eq!(first(Trigger::NoProgress, command, result), Some(9));
    assert_eq!(first(Trigger::TestRegression, command, result), None);
}

#[test]
fn a_new_task_or_a_let_up_forgets_the_replans() {
    let mut agent = Agent::with(Replan { max_replans: 1, ..Replan::default() });
    assert_eq!(agent.repeats(2, "curl x", FORBIDDEN), ".n");
    agent.replanner.see_prompt("Try once more");
    assert_eq!(agent.repeats(2, "curl x", FORBIDDEN), ".n");
    agent.reads_files(2, "text");
    assert_eq!(agent.repeats(2, "make", "Error: no rule"), ".n");
    assert_eq!(agent.repeats(6, "cc", "Error: no input"), "..n..H");
}

#[test]
fn what_a_reviewer_excuses_is_no_replan() {
    let mut agent = Agent::with(Replan { max_replans: 1, ..Replan::default() });
    agent.repeats(2, "curl x", FORBIDDEN);
    agent.replanner.excuse();
    assert_eq!(agent.repeats(11, "curl x", FORBIDDEN), "..........n");
}

#[test]
fn a_summary_has_three_layers_and_keeps_to_its_budget() {
    for (tokens, text) in [(3_000, "short".to_owned()), (500, "好 long ".repeat(9_000))] {
        let mut agent = Agent::with(Replan { summary_tokens: tokens, ..Replan::default() });
        agent.reads_files(28, &text);
        agent.runs("curl x", FORBIDDEN);
        let summary = agent.gets_case("curl x", FORBIDDEN).summary();
        assert!(wakeline_model::estimate::of_text(&summary.to_string()) <= tokens.into());
        assert_eq!(summary["older"], "Steps 1 to 10: 10 bash; 0 failed");
        assert_eq!(summary["earlier"][0], json!({"step": 11, "tool": "bash", "outcome": "ok"}));
        assert_eq!([&summary["recent"][0]["step"], &summary["recent"][4]["step"]], [26, 30]);
        assert_eq!(summary["recent"][0]["result"] == format!("25 {text}"), tokens == 3_000);
    }
}

#[test]
fn a_review_is_found_in_what_a_model_writes_around_it() {
    let text = "Hm {so}.\n```json\n{\"verdict\": \"give up\", \"advice\": \"No {key}\"}\n```";
    let advice = Some("No {key}".to_owned());
    assert_eq!(Review::read(text), Some(Review { verdict: Verdict::GiveUp, advice }));
    assert_eq!(Review::read("I would not give up. {\"verdict\": \"maybe\"}"), None);
}

#[test]
fn an_answer_of_endless_openings_is_no_review() {
    assert_eq!(Review::read(&r#"{"a":"#.repeat(200_000)), None);
}

#[test]
fn bad_settings_are_named() {
    for (table, cause) in [
        (json!({"max_replans": 99}), "from 0 to 20"),
        (json!({"triggers": ["boredom"]}), "boredom"),
        (json!({"reviewer": {"command": []}}), "`command` is a list"),
        (json!({"reviewer": {"url": "http://localhost"}}), "missing field `model`"),
        (json!({"reviewer": {"url": "http://a:b@c", "model": "m"}}), "no credentials"),
    ] {
        let error = serde_json::from_value::<Replan>(table).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
