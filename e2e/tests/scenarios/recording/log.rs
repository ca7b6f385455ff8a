//! Checks an agent's own log against the recording of the same run.

use std::fs;

use super::{Recording, wakeline};
use crate::lab::Lab;
use crate::provider::Speaker;
use crate::task::WRITE;

/// From the usual folders.
pub(crate) fn import(lab: &Lab) {
    print!("{}", wakeline(lab, &["import"]));
}

impl Recording {
    /// Imported beside the recording, the log adds no step. Alone, it has every call but those on
    /// the side, which agents do not log.
    pub(crate) fn assert_log_agrees(&self, lab: &Lab) {
        import(lab);
        let joined = Self::read(lab);
        joined.audit_bills(lab);
        assert_eq!(joined.session.status, self.session.status);
        joined.assert_sources_include(&["proxy", "log"]);

        fs::remove_dir_all(lab.sandbox.wakeline_home()).unwrap();
        import(lab);
        let logged = Self::read(lab);
        let counts = |recording: &Self| {
            let calls = recording.model_calls().filter(|call| call.thread.kind != Speaker::Side);
            let usages = calls.map(|call| (call.thread.kind, call.usage.unwrap()));
            let mut counts =
                Vec::from_iter(usages.map(|(kind, it)| (it.input_tokens, it.output_tokens, kind)));
            counts.sort_by_key(|count| count.0);
            counts
        };
        assert_eq!(counts(&logged), counts(self));
        assert_eq!(logged.session.id, self.session.id);
        assert_eq!(logged.session.folder, self.session.folder);
        assert_eq!(logged.session.tool_calls, self.session.tool_calls);
        logged.assert_ran(WRITE);
    }

    /// Of every call.
    pub(crate) fn assert_sources_are(&self, sources: &[&str]) {
        self.model_steps().for_each(|step| assert_eq!(step.sources, sources, "{step:#?}"));
    }

    /// Of each call of the conversation.
    pub(crate) fn assert_sources_include(&self, sources: &[&str]) {
        for step in &self.steps {
            if step.as_model().is_some_and(|call| call.thread.kind != Speaker::Side) {
                let has = |source: &&str| step.sources.iter().any(|it| it == source);
                assert!(sources.iter().all(has), "{step:#?}");
            }
        }
    }
}
