//! `PROPTEST_CASES` gives each property that many cases.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::edits::{Edit, PROTECTED, edits};
use super::oracle::{Survey, stamps};
use super::site::{Fault, Site};
use crate::{Checkpoint, Plan, Result};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// A workspace that was edited after a checkpoint.
struct Story {
    site: Site,
    checkpoint: Checkpoint,
    edited: Survey,
    rolled_back: Survey,
}

impl Story {
    fn play(before: &[Edit], after: &[Edit], test: impl FnOnce(&Self)) {
        let mut site = Site::new();
        site.protect(&[PROTECTED]);
        before.iter().for_each(|edit| edit.make(&site));
        let (checkpoint, wanted) = (site.checkpoint(), site.survey());
        after.iter().for_each(|edit| edit.make(&site));
        let edited = site.survey();
        let rolled_back = edited.rolled_back_to(&wanted, PROTECTED);
        let story = Self { site, checkpoint, edited, rolled_back };

        let untouchable = story.untouchable();
        test(&story);
        assert_eq!(story.untouchable(), untouchable);
    }

    fn untouchable(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let Site { root, outside, .. } = &self.site;
        let (inner, outer) = (Survey::of(root), Survey::of(outside));
        let is_git = |path: &&Path| path.iter().any(|name| name == ".git");
        let git = inner.paths().filter(is_git).map(|path| root.join(path));
        (stamps(git.chain(outer.paths().map(|path| outside.join(path)))), outer)
    }

    fn roll_back(&self, fault: Fault) -> Result<Plan> {
        self.site.roll_back(&self.checkpoint, fault)
    }

    #[track_caller]
    fn expect(&self, outcome: Result<Plan>, survey: &Survey) {
        outcome.unwrap();
        assert_eq!(self.site.survey(), *survey);
        assert!(self.site.last().unwrap().is_finished);
    }

    #[track_caller]
    fn undo_to(&self, survey: &Survey) {
        let undone = self.site.undo(Fault::None);
        assert_eq!(undone.as_ref().unwrap().blocked, []);
        self.expect(undone, survey);
    }

    #[track_caller]
    fn finish_to(&self, survey: &Survey) {
        let finished = self.site.finish(Fault::None);
        assert_eq!(finished.as_ref().unwrap().blocked, []);
        self.expect(finished, survey);
    }
}

/// Write 0 begins the journal, so that there is nothing to finish or undo when it fails.
fn faults(is_killed: bool) -> impl Iterator<Item = Fault> {
    (1..).map(if is_killed { Fault::Killed } else { Fault::Fails })
}

#[test]
fn a_rollback_restores_exactly_and_its_undo_returns_exactly() {
    proptest!(seeded(200), |(before in edits(20), after in edits(12))| {
        Story::play(&before, &after, |story| {
            story.expect(story.roll_back(Fault::None), &story.rolled_back);
            story.undo_to(&story.edited);
            story.undo_to(&story.rolled_back);
        });
    });
}

#[test]
fn a_rollback_that_stops_at_any_write_can_be_finished_and_can_be_undone() {
    proptest!(seeded(20), |(before in edits(12), after in edits(8), is_killed: bool)| {
        Story::play(&before, &after, |story| {
            for fault in faults(is_killed).take_while(|fault| story.roll_back(*fault).is_err()) {
                story.finish_to(&story.rolled_back);
                story.undo_to(&story.edited);
                story.roll_back(fault).unwrap_err();
                story.undo_to(&story.edited);
            }
            assert_eq!(story.site.survey(), story.rolled_back);
        });
    });
}

#[test]
fn an_undo_that_stops_at_any_write_can_be_finished_and_can_be_undone() {
    proptest!(seeded(10), |(before in edits(12), after in edits(8), is_killed: bool)| {
        Story::play(&before, &after, |story| {
            story.roll_back(Fault::None).unwrap();
            for fault in faults(is_killed).take_while(|fault| story.site.undo(*fault).is_err()) {
                story.finish_to(&story.edited);
                story.undo_to(&story.rolled_back);
                story.site.undo(fault).unwrap_err();
                story.undo_to(&story.rolled_back);
            }
            assert_eq!(story.site.survey(), story.edited);
        });
    });
}

#[test]
fn no_series_of_kills_loses_either_end() {
    let kills = prop::collection::vec((1..40_usize, any::<bool>()), 1..6);
    proptest!(seeded(40), |(before in edits(20), after in edits(12), first in 1..60_usize, kills in kills)| {
        Story::play(&before, &after, |story| {
            let _ = story.roll_back(Fault::Killed(first));
            let mut ends = [&story.rolled_back, &story.edited];
            for &(write, finishes) in &kills {
                if finishes {
                    let _ = story.site.finish(Fault::Killed(write));
                } else {
                    let _ = story.site.undo(Fault::Killed(write));
                    ends.reverse();
                }
            }
            story.finish_to(ends[0]);
            story.undo_to(ends[1]);
        });
    });
}
