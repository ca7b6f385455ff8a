//! When a hard check that once passed has been failing for long enough to undo what broke it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::verify::{Finding, Grade};

const HIGHEST: u32 = 100;
const MOST_NAMED_FILES: usize = 20;

/// `[heal.rollback]`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rollback {
    pub enabled: bool,
    /// Since the note.
    pub after_changes: u32,
    pub after_calls: u32,
    /// Those that something stood in the way of count too.
    pub max_rollbacks: u32,
}

/// How each hard check has fared since it last passed.
#[derive(Debug)]
pub struct Regressions {
    policy: Rollback,
    standings: BTreeMap<String, Standing>,
    rollbacks: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Regression {
    pub finding: Finding,
    pub passed_at: Timestamp,
}

#[derive(Debug)]
struct Standing {
    passed_at: Timestamp,
    breakage: Option<Breakage>,
}

#[derive(Debug)]
struct Breakage {
    latest: Finding,
    changes: u32,
    calls: u32,
}

impl Default for Rollback {
    fn default() -> Self {
        Self { enabled: true, after_changes: 3, after_calls: 8, max_rollbacks: 3 }
    }
}

impl Rollback {
    pub fn validate(&self) -> Result<(), String> {
        let bounded = [
            ("after_changes", self.after_changes),
            ("after_calls", self.after_calls),
            ("max_rollbacks", self.max_rollbacks),
        ];
        match bounded.iter().find(|(_, value)| !(1..=HIGHEST).contains(value)) {
            Some((name, _)) => Err(format!("heal.rollback.{name} must be from 1 to {HIGHEST}")),
            None => Ok(()),
        }
    }
}

impl Regressions {
    pub fn new(policy: Rollback) -> Self {
        Self { policy, standings: BTreeMap::new(), rollbacks: 0 }
    }

    /// Of the files as they were `at` that time. Returns whether the check has just broken.
    pub fn see(&mut self, finding: &Finding, at: Timestamp) -> bool {
        if finding.is_hard && finding.grade == Grade::Passed {
            let standing = Standing { passed_at: at, breakage: None };
            self.standings.insert(finding.check.clone(), standing);
        }
        let standing = self.standings.get_mut(&finding.check).filter(|_| finding.blocks());
        let Some(Standing { breakage, .. }) = standing else { return false };
        let earlier = breakage.take();
        let (changes, calls) = earlier.as_ref().map_or((0, 0), |it| (it.changes + 1, it.calls));
        *breakage = Some(Breakage { latest: finding.clone(), changes, calls });
        earlier.is_none()
    }

    /// The model is asked, with a note of all that has broken.
    pub fn count_call(&mut self) {
        let breakages = self.standings.values_mut().filter_map(|it| it.breakage.as_mut());
        breakages.for_each(|breakage| breakage.calls += 1);
    }

    /// The oldest that the agent has had its chance to mend.
    pub fn overdue(&self, is_done: bool) -> Option<Regression> {
        let Rollback { enabled, after_changes, after_calls, max_rollbacks } = self.policy;
        let overdue = self.standings.values().filter_map(|Standing { passed_at, breakage }| {
            let Breakage { latest, changes, calls } =
                breakage.as_ref().filter(|it| it.calls > 0)?;
            (is_done || *changes >= after_changes || *calls >= after_calls)
                .then(|| Regression { finding: latest.clone(), passed_at: *passed_at })
        });
        overdue.min_by_key(|it| it.passed_at).filter(|_| enabled && self.rollbacks < max_rollbacks)
    }

    /// After one that was not carried out, the agent gets as long again.
    pub fn count_rollback(&mut self, is_carried_out: bool) {
        self.rollbacks += 1;
        if is_carried_out {
            self.standings.clear();
        }
        for breakage in self.standings.values_mut().filter_map(|it| it.breakage.as_mut()) {
            (breakage.changes, breakage.calls) = (0, 0);
        }
    }
}

impl Regression {
    pub fn trigger(&self) -> String {
        format!("The check `{}` passed before, and a note has not mended it", self.finding.check)
    }

    pub fn note(&self, restored: &[String], deleted: &[String]) -> String {
        format!(
            "[Wakeline] Wakeline undid this session's changes to files since the check `{}` last \
             passed, as it kept failing.{}{}\n\nBefore that: {}",
            self.finding.check,
            listed("Restored", restored),
            listed("Deleted", deleted),
            self.finding.with_output()
        )
    }
}

fn listed(heading: &str, paths: &[String]) -> String {
    match paths.split_at(paths.len().min(MOST_NAMED_FILES)) {
        ([], _) => String::new(),
        (named, []) => format!("\n{heading}: {named:?}"),
        (named, others) => format!("\n{heading}: {named:?} and {} more", others.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+` and `-` are a check that passes and one that fails, each at the second of its place.
    /// `c` is a call, and `r` a rollback that was prevented.
    fn back_to(story: &str, is_done: bool) -> Option<i64> {
        let mut regressions = Regressions::new(Rollback::default());
        for (event, second) in story.chars().zip(0..) {
            let grade = if event == '+' { Grade::Passed } else { Grade::Failed(String::new()) };
            let finding = Finding { check: "t".into(), is_hard: true, grade, output: "".into() };
            match event {
                'c' => regressions.count_call(),
                'r' => regressions.count_rollback(false),
                _ => drop(regressions.see(&finding, Timestamp::from_second(second).unwrap())),
            }
        }
        regressions.overdue(is_done).map(|it| it.passed_at.as_second())
    }

    #[test]
    fn the_agent_first_gets_its_chance() {
        assert_eq!(back_to("+c-", true), None);
        assert_eq!(back_to("+c+c-c", true), Some(2));
        assert_eq!(back_to("+c-c-c-c", false), None);
        assert_eq!(back_to("+c-c-c-c-", false), Some(0));
        assert_eq!(back_to("+c-ccccccc", false), None);
        assert_eq!(back_to("+c-cccccccc", false), Some(0));
    }

    #[test]
    fn what_never_passed_or_was_mended_is_left_alone() {
        assert_eq!(back_to("-c-c-c-c-c-", true), None);
        assert_eq!(back_to("+c-c+c", true), None);
    }

    #[test]
    fn tries_are_bounded() {
        assert_eq!(back_to("+c-crcrc", true), Some(0));
        assert_eq!(back_to("+c-crcrcrc", true), None);
    }
}
