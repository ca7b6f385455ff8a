//! A live session, as healing knows it.

use std::sync::Arc;
use std::time::Instant;

use http::Extensions;
use parking_lot::Mutex;
use tokio::sync::{RwLock, watch};
use wakeline_model::{Labels, SessionName};

use crate::Intake;
use crate::layers::Notes;

pub(crate) struct Subject {
    /// None for a run, whose intake names it.
    pub(crate) name: Option<SessionName>,
    pub(crate) labels: Labels,
    pub(crate) started: Instant,
    pub(crate) notes: Notes,
    /// Read by each reply from its last content until it is counted, and written by each request.
    pub(super) settling: Arc<RwLock<()>>,
    pub(super) steering: tokio::sync::Mutex<()>,
    course: watch::Sender<Course>,
    parts: Mutex<Extensions>,
}

/// Each with its reason, in a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Course {
    Going,
    Paused(String),
    Stopped(String),
}

impl Subject {
    pub(super) fn new(name: Option<SessionName>, labels: Labels, intake: &Intake) -> Arc<Self> {
        let (started, notes) = (Instant::now(), Notes::new(name.clone(), intake.clone()));
        let (settling, steering, parts) = Default::default();
        let course = watch::Sender::new(Course::Going);
        Arc::new(Self { name, labels, started, notes, settling, steering, course, parts })
    }

    /// What one part remembers of this session.
    pub(crate) fn memory<T: Default + Send + 'static>(&self) -> Arc<Mutex<T>> {
        Arc::clone(self.parts.lock().get_or_insert_default::<Arc<Mutex<T>>>())
    }

    pub(crate) fn course(&self) -> Course {
        self.course.borrow().clone()
    }

    pub(super) fn set_course(&self, course: Course) {
        self.course.send_replace(course);
    }

    /// Waits out a pause. Fails with the reason if it is stopped.
    pub(crate) async fn may_go_on(&self) -> Result<(), String> {
        match self.wait_for(|course| !matches!(course, Course::Paused(_))).await {
            Course::Stopped(why) => Err(why),
            _ => Ok(()),
        }
    }

    pub(crate) async fn stopped(&self) {
        self.wait_for(|course| matches!(course, Course::Stopped(_))).await;
    }

    async fn wait_for(&self, is_it: impl FnMut(&Course) -> bool) -> Course {
        let _ = self.course.subscribe().wait_for(is_it).await;
        self.course()
    }
}
