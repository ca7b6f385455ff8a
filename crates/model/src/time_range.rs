//! The times that are recorded. Stores count nanoseconds in 64 bits, and `+` and `-` panic near the
//! ends of the calendar, so no source may bring a time from there.

use jiff::Timestamp;

use crate::{Report, Subject};

const EARLIEST: Timestamp = Timestamp::UNIX_EPOCH;
/// The start of 2200.
const LATEST: Timestamp = Timestamp::constant(7_258_118_400, 0);

impl Report {
    /// Moves each time that lies outside the range to the nearer end of it.
    #[must_use]
    pub fn within_time_range(mut self) -> Self {
        let bound = |time: &mut Timestamp| *time = (*time).clamp(EARLIEST, LATEST);
        let bound_both = |start: &mut Timestamp, end: &mut Timestamp| {
            bound(start);
            bound(end);
        };
        match &mut self.subject {
            Subject::Call(call) => {
                let call = &mut call.summary;
                bound_both(&mut call.started_at, &mut call.ended_at);
            }
            Subject::Activity(activity) => {
                let step = &mut activity.summary;
                bound_both(&mut step.started_at, &mut step.ended_at);
                if let Some(call) = step.roll_up.as_deref_mut() {
                    bound_both(&mut call.started_at, &mut call.ended_at);
                }
            }
            Subject::Request(request) => bound_both(&mut request.started_at, &mut request.ended_at),
            Subject::Note(at, note) => {
                bound(at);
                note.vitals.iter_mut().for_each(|vitals| bound(&mut vitals.at));
            }
            Subject::Exit(at, _) => bound(at),
        }
        self
    }
}
