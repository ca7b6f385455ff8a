use std::fs::{self, File};
use std::io;

use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Deserializer, Value};
use wakeline_decode::read_message;
use wakeline_e2e::corpus;
use wakeline_heal::replan::{Remedy, Replan, Replanner};
use wakeline_model::{Api, Part, Role, ToolCall, Tuning};

/// Of runs.
#[derive(Debug, Default)]
struct Counts {
    all: usize,
    noted: usize,
    stopped: usize,
}

#[test]
fn few_successful_runs_of_the_corpus_get_a_note_and_none_is_stopped() {
    let Some(corpus) = corpus("replanning in trajectories") else { return };
    let [mut failed, mut succeeded] = <[Counts; 2]>::default();
    let files = fs::read_dir(corpus.join("trajectories")).unwrap().map(|it| it.unwrap().path());
    for file in files.filter(|path| path.extension().is_some_and(|it| it == "gz")) {
        let text = io::read_to_string(GzDecoder::new(File::open(file).unwrap())).unwrap();
        for run in Deserializer::from_str(&text).into_iter::<Value>().map(Result::unwrap) {
            let messages = run["messages"].as_array().unwrap();
            match run["success"].as_bool() {
                _ if !messages.iter().any(|it| it["tool_calls"][0].is_object()) => {}
                Some(true) => succeeded.add(&replay(messages)),
                Some(false) => failed.add(&replay(messages)),
                None => {}
            }
        }
    }
    println!("successful: {succeeded:?}\nfailed: {failed:?}");
    assert_eq!((succeeded.all, failed.all), (167, 254));
    assert!(succeeded.noted * 100 <= succeeded.all * 3 && succeeded.stopped == 0);
    assert!(failed.noted >= 70);
}

impl Counts {
    fn add(&mut self, remedies: &[Remedy]) {
        self.all += 1;
        self.noted += usize::from(!remedies.is_empty());
        self.stopped += usize::from(remedies.iter().any(|it| matches!(it, Remedy::HandOver(_))));
    }
}

/// The corpus has no times, so each message takes a second.
fn replay(messages: &[Value]) -> Vec<Remedy> {
    let mut replanner = Replanner::new(Replan::default(), &Tuning::default());
    let (mut remedies, mut calls) = (Vec::new(), Vec::<ToolCall>::new());
    let at = |second| Timestamp::UNIX_EPOCH + SignedDuration::from_secs(second);
    for (message, second) in messages.iter().map(|it| read_message(Api::OpenaiChat, it)).zip(0..) {
        let (parts, time) = (message.parts.iter(), at(second)..at(second + 1));
        match message.role {
            Role::System => {}
            Role::User => parts.filter_map(Part::as_text).for_each(|it| replanner.see_prompt(it)),
            Role::Assistant => {
                remedies.extend(replanner.decide().remedy);
                calls = parts.filter_map(Part::as_tool_call).cloned().collect();
                replanner.see_reply(&message.parts, time);
            }
            Role::Tool => {
                for result in parts.filter_map(Part::as_tool_result) {
                    let call = calls.iter().find(|call| call.id == result.call_id).unwrap();
                    replanner.see_tool(call, result, false, time.clone());
                }
            }
        }
    }
    remedies.extend(replanner.decide().remedy);
    remedies
}
