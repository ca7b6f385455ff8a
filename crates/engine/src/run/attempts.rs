//! Sees the agent through to its end, and with checks, as many starts as those allow.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use wakeline_heal::verify::Finding;
use wakeline_model::{Event, Exit, Note, SessionStatus};

use super::halt::Halt;
use super::input::Input;
use super::interrupts::Interrupts;
use super::{Child, Escorting, Run};
use crate::heal::verify::{Parting, Sequel, Verifier};
use crate::heal::{Course, Subject};
use crate::pipeline::Handle;
use crate::replay::{Performance, Played};

pub(super) struct Attempts<'a> {
    pub(super) run: &'a Run,
    pub(super) arguments: &'a [OsString],
    pub(super) escort: Option<&'a Escorting>,
    pub(super) subject: &'a Subject,
    pub(super) pipeline: Handle,
    /// See [`Launch::terms`](wakeline_model::Launch::terms).
    pub(super) terms: Option<String>,
}

pub(super) struct Outcome {
    pub(super) exit: Exit,
    /// Why Wakeline stopped it, or holds it to have failed.
    pub(super) halted: Option<String>,
    pub(super) findings: Vec<Finding>,
    pub(super) warning: Option<String>,
}

impl Attempts<'_> {
    /// Fails only if the agent never started.
    pub(super) async fn make(&self, verifier: Option<&Verifier>) -> Result<Outcome> {
        if verifier.is_some() || self.escort.is_some() {
            self.run.find_program()?;
        }
        match verifier {
            Some(verifier) => self.checked(verifier).await,
            None => Ok(self.see_through(self.first(&mut Input::Inherited)?).await),
        }
    }

    async fn checked(&self, verifier: &Verifier) -> Result<Outcome> {
        let mut interrupts = Interrupts::listen()?;
        let begun = interrupts.allow(verifier.begin()).await;
        begun.map_err(|_| anyhow!("interrupted before the agent was started"))?;
        if matches!(self.subject.course(), Course::Stopped(_)) {
            return Ok(self.outcome(Exit::Code(0)));
        }
        let mut input = if verifier.may_restart() { Input::repeatable() } else { Input::Inherited };
        let (mut child, mut starts) = (self.first(&mut input)?, 1);
        loop {
            let ended = self.see_through(child).await;
            let is_stopped = interrupts.take() || matches!(ended.exit, Exit::Stopped(_));
            let parting = match ended.halted {
                Some(_) => Parting::Halted,
                None if is_stopped => Parting::Interrupted,
                None => Parting::Done {
                    is_clean: ended.exit == Exit::Code(0),
                    starts,
                    can_repeat: input.can_repeat(),
                },
            };
            let sequel = match interrupts.allow(verifier.after(parting)).await {
                Ok(sequel) => sequel,
                Err(signal) => return Ok(ended.cut_short(signal)),
            };
            match sequel.is_restart.then(|| self.start(&mut input)) {
                Some(Ok(next)) => (child, starts) = (next, starts + 1),
                last => {
                    let warning = last.and_then(Result::err).map(|error| format!("{error:#}"));
                    return Ok(self.outcome(ended.exit).judged(
                        sequel,
                        warning,
                        verifier.is_dry_run(),
                    ));
                }
            }
        }
    }

    fn first(&self, input: &mut Input) -> Result<Child> {
        let child = self.start(input)?;
        self.pipeline.record_start(self.run.start_of(&child, self.terms.clone()));
        Ok(child)
    }

    fn start(&self, input: &mut Input) -> Result<Child> {
        let briefing = self.run.resumption.iter().flat_map(|it| it.note.clone());
        briefing.for_each(|note| self.subject.notes.post(note));
        self.run.spawn(self.arguments, input, self.escort)
    }

    async fn see_through(&self, child: Child) -> Outcome {
        let mut halt = Halt::of(child.id());
        let exit = tokio::select! {
            biased;
            never = halt.enforce(self.subject) => match never {},
            ending = tokio::task::spawn_blocking(|| child.supervise()) => {
                ending.map_or(Exit::Unseen, |ending| ending.exit)
            }
        };
        halt.end_the_rest().await;
        self.outcome(exit)
    }

    fn outcome(&self, exit: Exit) -> Outcome {
        let (exit, halted) = match self.subject.course() {
            Course::Stopped(why) => (exit.code().map_or(exit, Exit::Stopped), Some(why)),
            _ => (exit, None),
        };
        Outcome { exit, halted, findings: Vec::new(), warning: None }
    }
}

impl Outcome {
    /// For the ledger. A run that was stopped stays so, whatever its checks say.
    pub(super) fn events(&self) -> impl Iterator<Item = Event> {
        let has_failed = self.halted.is_some() && !matches!(self.exit, Exit::Stopped(_));
        let failure = Note { verdict: Some(SessionStatus::Failed), ..Note::default() };
        has_failed.then_some(Event::Note(failure)).into_iter().chain([Event::RunEnded(self.exit)])
    }

    /// A divergence is why the run has failed, whatever its checks say.
    pub(super) fn of_replay(&mut self, performance: &Performance) -> Played {
        let played = performance.played(!matches!(self.exit, Exit::Stopped(_)));
        self.halted =
            played.divergence.as_ref().map(|it| it.sentence.clone()).or(self.halted.take());
        played
    }

    fn judged(self, sequel: Sequel, warning: Option<String>, is_dry_run: bool) -> Self {
        let Sequel { findings, is_undone, .. } = sequel;
        let failure = match !is_dry_run && findings.iter().any(Finding::blocks) {
            true => Some("a hard check still fails".to_owned()),
            false => is_undone.then(|| "the agent's work broke a check, and is undone".to_owned()),
        };
        Self { halted: self.halted.or(failure), findings, warning, ..self }
    }

    /// With no verdict, it must not pass for a success.
    fn cut_short(self, signal: i32) -> Self {
        let warning = Some("the last checks were interrupted".to_owned());
        Self { exit: Exit::Stopped(128 + signal), warning, ..self }
    }
}
