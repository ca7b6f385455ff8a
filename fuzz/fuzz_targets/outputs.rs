//! What is read from the words of a tool or a model: errors, test runs, invisible characters,
//! claims, actions, verdicts.
//!
//! The input is any text.

#![no_main]

use wakeline_analyze::insights::invisible_in;
use wakeline_analyze::signs::{self, Output};
use wakeline_decode::{prose, separate_reasoning};
use wakeline_fuzz::KEY;
use wakeline_heal::approve::deeds;
use wakeline_heal::replan::Review;
use wakeline_heal::verify::judgement;
use wakeline_model::{Part, Reply};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    check_as_result(&text);
    check_as_reply(&text);
});
wakeline_fuzz::use_structured_mutator!();

fn check_as_result(text: &str) {
    let (output, is_flagged) = (Output::of_text(text), text.len().is_multiple_of(2));
    output.signs(&KEY, is_flagged);
    if let Some(complaint) = output.complaint(is_flagged) {
        assert!(output.text().contains(complaint), "the result does not say {complaint:?}");
    }
    // An excerpt is slow, and the product makes only one of each kind.
    for (found, excerpt) in invisible_in(text).take(4) {
        assert!(!matches!(found, ' '..='~' | '\t' | '\n' | '\r'), "{found:?} in {excerpt:?}");
    }
}

fn check_as_reply(text: &str) {
    let reply = Reply { parts: separate_reasoning(vec![Part::text(text)]), ..Reply::default() };
    signs::reply(&KEY, &reply.parts);
    deeds(&reply, true);
    judgement::grade(text);
    prose::observation(text);

    if let Some(thought) = prose::turn(text).thought {
        assert!(text.contains(thought), "the reply does not think {thought:?}");
    }
    if let Some(scratchpad) = prose::scratchpad(text) {
        let rest = text.strip_prefix(scratchpad.before);
        assert!(rest.is_some_and(|it| it.contains(scratchpad.observation)), "{scratchpad:?}");
    }
    if let Some(advice) = Review::read(text).and_then(|review| review.advice) {
        assert!(!advice.contains(char::is_control), "{advice:?} is not one plain line");
    }
}
