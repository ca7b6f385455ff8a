//! What people have said of a session. It is laid over what the sources say, whichever came later.

use wakeline_model::{DatedAnnotation, Observation, Tags};

/// They share a lane, and so come in order.
#[derive(Default)]
pub(crate) struct Annotations(Vec<DatedAnnotation>);

impl Annotations {
    pub(crate) fn see(&mut self, observation: &Observation) {
        let Some(annotation) = observation.annotation().cloned() else { return };
        let (id, at) = (observation.step_id(), observation.observed_at);
        if self.0.iter().any(|earlier| earlier.id == id) {
            return;
        }
        for earlier in &mut self.0 {
            earlier
                .annotation
                .note
                .take_if(|_| annotation.remove_note.as_ref() == Some(&earlier.id));
        }
        self.0.push(DatedAnnotation { id, at, annotation });
    }

    pub(crate) fn apply_to(&self, tags: &mut Tags) {
        self.0.iter().for_each(|dated| dated.annotation.apply_to(tags));
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.0.iter().rev().find_map(|dated| dated.annotation.pinned).unwrap_or(false)
    }

    pub(crate) fn to_vec(&self) -> Vec<DatedAnnotation> {
        self.0.clone()
    }
}
