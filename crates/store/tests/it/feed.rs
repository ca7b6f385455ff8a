use wakeline_model::NameOrigin::Header;
use wakeline_model::testing::activity;
use wakeline_model::{Observation, Project, Source, StepKind};
use wakeline_store::{Batch, Cursor, Store};

use crate::Fixture;

fn thought(session: &str, name: &str, second: i64) -> Observation {
    let thought = activity(StepKind::Thought, name, (second, second), |_| {});
    thought.told_by(Source::Event, name).named(Header, session)
}

/// The names of the steps that have changed, and where to go on from.
fn news(store: &dyn Store, after: Cursor) -> (Vec<String>, Cursor) {
    let project = Project::default();
    let (upto, sessions) = (store.head().unwrap(), store.changed_after(&project, after).unwrap());
    let names = sessions.iter().flat_map(|session| {
        let changed = store.changed_steps(&project, &session.id, after..upto).unwrap();
        let steps = store.steps(&project, &session.id).unwrap().into_iter();
        steps.filter(move |step| changed.contains(&step.id)).map(|step| step.name)
    });
    (names.collect(), upto)
}

#[test]
fn a_follower_gets_each_step_once_though_its_session_is_folded_again() {
    let mut fixture = Fixture::with([thought("a", "first", 5), thought("b", "other", 6)]);
    let (names, cursor) = news(fixture.store.as_ref(), Cursor::default());
    assert_eq!(names, ["first", "other"]);
    assert_eq!(news(fixture.store.as_ref(), cursor), (vec![], cursor));

    fixture.place.open_beside().append(&Batch::of(thought("a", "late", 1))).unwrap();
    fixture.store.catch_up().unwrap();
    assert_eq!(news(fixture.store.as_ref(), cursor).0, ["late"]);
}

#[test]
fn a_rebuild_loses_nothing_for_a_follower() {
    let mut fixture = Fixture::with([thought("a", "seen", 1)]);
    let (_, cursor) = news(fixture.store.as_ref(), Cursor::default());
    fixture.store.append(&Batch::of(thought("b", "unseen", 2))).unwrap();
    fixture.store.rebuild().unwrap();
    assert_eq!(news(fixture.store.as_ref(), cursor).0, ["unseen"]);
}

#[test]
fn an_exported_step_is_stored_only_where_it_is_news() {
    let original = thought("a", "mine", 1);
    let mut copy = original.clone().told_by(Source::Event, "copy");
    (copy.placement.id, copy.placement.sources) = (Some(original.step_id()), vec![Source::Event]);
    let added = |mut to: Fixture| to.store.append(&Batch::of(copy.clone())).unwrap().observations;
    assert_eq!(added(Fixture::with([original])), 0);
    assert_eq!(added(Fixture::with([thought("a", "another", 1)])), 1);
}
