//! Changes of a session's course, by healing or by a person.

use jiff::Timestamp;
use wakeline_heal::{Action, ActionKind, Mode, Outcome, clause};
use wakeline_model::{Details, SessionId, SessionStatus, Subject as About};

use super::control::{Declined, LiveCourse, LiveState, Notice, Steering, SteeringAction};
use super::{Course, Healer, Subject};
use crate::agents::OWN_WORDS;
use crate::layers::Note;

/// Of what a person writes, in characters.
const LONGEST_TEXT: usize = 8_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum By {
    Healing,
    /// Who is obeyed in a dry run too.
    Person,
}

impl Healer {
    /// Leaves the session to a person, or stops it where there is none.
    pub(crate) async fn hand_over(&self, subject: &Subject, trigger: String) {
        let course = if self.is_attended { Course::Paused } else { Course::Stopped };
        self.steer(subject, course(trigger)).await;
    }

    /// Records the change of course, and then makes it. Nothing follows a stop.
    pub(crate) async fn steer(&self, subject: &Subject, course: Course) {
        self.turn(subject, course, By::Healing).await;
    }

    pub(super) async fn obey(&self, subject: &Subject, steering: Steering) -> Result<(), Declined> {
        let text = steering.text.filter(|text| !text.trim().is_empty());
        if text.as_ref().is_some_and(|text| text.chars().count() > LONGEST_TEXT) {
            return Err(Declined::Invalid(format!("the text has over {LONGEST_TEXT} characters")));
        }
        let why = |deed| match &text {
            Some(reason) => format!("A person {deed} it: {}", clause(reason)),
            None => format!("A person {deed} it"),
        };
        let course = match steering.action {
            SteeringAction::Pause => Course::Paused(why("paused")),
            SteeringAction::Continue => Course::Going,
            SteeringAction::Stop => Course::Stopped(why("stopped")),
            SteeringAction::Note => return self.pass_on(subject, text).await,
        };
        let has_turned = self.turn(subject, course, By::Person).await;
        if has_turned { Ok(()) } else { Err(already(&subject.course())) }
    }

    pub(super) fn state(&self, subject: &Subject) -> LiveState {
        let (course, reason) = subject.course().split();
        let (mut approvals, name) = (self.desk.waiting(), self.name_of(subject));
        approvals.retain(|approval| approval.session_id == name);
        let can_steer = course != LiveCourse::Stopped;
        LiveState { can_steer, state: Some(course), reason, approvals }
    }

    /// One by which a person's commands find its session.
    pub(super) fn name_of(&self, subject: &Subject) -> SessionId {
        subject.name.as_ref().map_or(&self.holder, |name| &name.id).clone()
    }

    pub(super) fn announce(&self, notice: Notice) {
        let (herald, is_attended) = (self.herald, self.is_attended);
        tokio::task::spawn_blocking(move || herald(&notice, is_attended));
    }

    /// Returns whether the course has changed.
    async fn turn(&self, subject: &Subject, course: Course, by: By) -> bool {
        let _turn = subject.steering.lock().await;
        let Some((action, outcome)) = change(subject.course(), &course) else { return false };
        if by == By::Healing && self.mode == Mode::DryRun {
            return self.begin(subject, action).await.is_some();
        }
        let action = if by == By::Person { of_person(action) } else { action };
        let mut undertaking = self.undertake(subject, action).await;
        if let Course::Paused(why) = &course {
            self.announce(Notice::Paused { session: self.name_of(subject), why: why.clone() });
        }
        let is_stop = matches!(course, Course::Stopped(_));
        subject.set_course(course);
        undertaking.end(Outcome::Done(outcome.to_owned())).await;
        // A run has its status from the way in which its agent ends.
        if is_stop && self.subjects.run().is_none() {
            self.record_stop(subject).await;
        }
        true
    }

    async fn record_stop(&self, subject: &Subject) {
        let note =
            wakeline_model::Note { verdict: Some(SessionStatus::Stopped), ..Default::default() };
        self.record(subject.report(About::Note(Timestamp::now(), note), Details::default())).await;
    }

    async fn pass_on(&self, subject: &Subject, text: Option<String>) -> Result<(), Declined> {
        let text = text.ok_or_else(|| Declined::Invalid("a note needs its text".to_owned()))?;
        if let stopped @ Course::Stopped(_) = subject.course() {
            return Err(already(&stopped));
        }
        let note = format!("{OWN_WORDS} A person who watches this session writes: {text}");
        let action = Action::new(ActionKind::Note, format!("A person wrote: {}", clause(&text)));
        let action = of_person(action.with("note", note.as_str()));
        let mut undertaking = self.undertake(subject, action).await;
        subject.notes.post(Note::of_action(note));
        undertaking.end(Outcome::Done("It goes with the next call".to_owned())).await;
        Ok(())
    }
}

impl Course {
    fn split(self) -> (LiveCourse, Option<String>) {
        match self {
            Self::Going => (LiveCourse::Going, None),
            Self::Paused(why) => (LiveCourse::Paused, Some(why)),
            Self::Stopped(why) => (LiveCourse::Stopped, Some(why)),
        }
    }
}

/// With its outcome.
fn change(from: Course, to: &Course) -> Option<(Action, &'static str)> {
    Some(match (from, to) {
        (Course::Going, Course::Paused(why)) => {
            (Action::new(ActionKind::Pause, why), "Its next call waits")
        }
        (Course::Paused(why), Course::Going) => {
            (Action::new(ActionKind::Continue, format!("It was paused: {why}")), "It goes on")
        }
        (Course::Going | Course::Paused(_), Course::Stopped(why)) => {
            (Action::new(ActionKind::Stop, why), "Its calls are refused")
        }
        _ => return None,
    })
}

fn of_person(action: Action) -> Action {
    action.with("by", "person")
}

fn already(course: &Course) -> Declined {
    Declined::Invalid(format!("the session is already {}", course.clone().split().0))
}
