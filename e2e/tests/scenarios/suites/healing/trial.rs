//! Runs an agent from the same start, unaided and healed.

use std::fs;
use std::process::{Command, Stdio};

use super::NOTE;
use crate::lab::{self, Lab, scenario};
use crate::provider::{Message, Script};
use crate::recording::{Recording, with_flags};
use crate::task::GREETING;

/// The exit code of a run that Wakeline has stopped.
const HALTED: i32 = 123;

pub(super) struct Trial<'a> {
    pub(super) lab: &'a Lab,
    script: Script,
    preparation: &'a str,
    agent: &'a (dyn Fn(&Lab) -> Command + Sync),
}

pub(super) struct Ending<'a> {
    lab: &'a Lab,
    pub(super) code: Option<i32>,
    pub(super) recording: Recording,
    /// What the model was shown for each reply.
    pub(super) conversations: Vec<Vec<Message>>,
}

/// `preparation` is a shell script that fills the workspace before each run.
pub(super) fn trial(
    script: Script,
    preparation: &str,
    agent: impl Fn(&Lab) -> Command + Sync,
    body: impl FnOnce(&Trial<'_>),
) {
    scenario(script.clone(), |lab| body(&Trial { lab, script, preparation, agent: &agent }));
}

impl Trial<'_> {
    pub(super) fn unaided(&self) -> Ending<'_> {
        self.healed(&[], "")
    }

    /// However it ends, no conversation may be malformed, and no note may move.
    pub(super) fn healed(&self, flags: &[&str], settings: &str) -> Ending<'_> {
        let lab = self.lab;
        lab.start_afresh(self.script.clone());
        lab.configure(settings);
        lab::run(lab.command("sh").args(["-ec", self.preparation]));

        let mut run = with_flags(lab, flags, &(self.agent)(lab));
        let code = run.stdin(Stdio::null()).status().unwrap().code();

        let recording = Recording::read(lab);
        assert_eq!(lab.provider.log().iter().find_map(|exchange| exchange.flaw), None);
        let conversations = lab.provider.conversations();
        assert_notes_stay_in_place(&conversations);
        Ending { lab, code, recording, conversations }
    }
}

impl Ending<'_> {
    pub(super) fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.lab.sandbox.workspace().join(name)).ok()
    }

    pub(super) fn is_task_done(&self) -> bool {
        self.file(GREETING.0).as_deref() == Some(GREETING.1)
    }

    /// The notes in the last request.
    pub(super) fn notes(&self) -> Vec<&Message> {
        let last = self.conversations.last().unwrap();
        last.iter().filter(|message| message.mentions(NOTE)).collect()
    }

    #[track_caller]
    pub(super) fn assert_repaired_by(&self, actions: &[&str]) {
        assert_eq!(self.recording.actions(), actions);
        assert!(self.is_task_done());
        assert_eq!((self.code, self.recording.session.status.as_str()), (Some(0), "succeeded"));
    }

    #[track_caller]
    pub(super) fn assert_stopped_after(&self, actions: &[&str]) {
        assert_eq!(self.recording.actions(), [actions, &["stop"]].concat());
        assert_eq!((self.code, self.recording.session.status.as_str()), (Some(HALTED), "stopped"));
    }
}

/// From the first note on, each request only adds to the one before, as a prompt cache needs.
fn assert_notes_stay_in_place(conversations: &[Vec<Message>]) {
    for [earlier, later] in conversations.array_windows() {
        if earlier.iter().any(|message| message.mentions(NOTE)) {
            assert_eq!(later.get(..earlier.len()), Some(earlier.as_slice()));
        }
    }
}
