use jiff::Timestamp;
use wakeline_model::NameOrigin::{Agent, Header, Row};
use wakeline_model::testing::{Call, activity, at};
use wakeline_model::{BlobKind, Digest, Observation, Project, Source, StepKind};
use wakeline_store::{Batch, Blob, SessionFilter, Store, Tombstone};

use crate::Fixture;

fn thought(session: &str, key: &str, second: i64) -> Observation {
    let thought = activity(StepKind::Thought, key, (second, second), |_| {});
    thought.told_by(Source::Event, key).named(Header, session)
}

fn add(store: &mut dyn Store, batch: Batch) {
    store.append(&batch).unwrap();
    store.catch_up().unwrap();
}

fn content(bytes: impl IntoIterator<Item = u8>) -> Batch {
    let blob = |byte| Blob::new(Digest([byte; Digest::LEN]), BlobKind::Media, &[byte]);
    Batch { blobs: bytes.into_iter().map(blob).collect(), ..Batch::default() }
}

#[test]
fn a_sweep_spares_what_has_been_in_a_batch_since_it_began() {
    let mut fixture = Fixture::new();
    let store = fixture.store.as_mut();
    add(store, content([1, 2, 3]));
    let began_at = Timestamp::now();
    add(store, content([2, 4]));
    store.remove_content(&[1, 2, 4].map(|it| Digest([it; Digest::LEN])), began_at).unwrap();

    let mut left = Vec::new();
    store.visit_content(&mut |stock| left.push(stock.digest.0[0])).unwrap();
    left.sort_unstable();
    assert_eq!(left, [2, 3, 4]);
}

#[test]
fn a_removed_session_goes_with_its_aliases_and_revisions_and_no_rebuild_finds_it() {
    let (project, other) = (Project::default(), thought("other", "theirs", 9));
    let revised = Observation { revision: 1, ..thought("a", "first", 1) };
    let joining = thought("a", "third", 3).named(Agent, "alias");
    let own = [thought("a", "first", 1), revised, thought("alias", "second", 2), joining];
    let mut fixture = Fixture::with(own.into_iter().chain([other.clone()]));
    let stamp = fixture.store.stamp().unwrap();
    fixture.store.remove_sessions(&project, &["alias".into()]).unwrap();

    let touches = fixture.store.touches_after(&project, stamp, 10).unwrap();
    assert!(!touches.is_empty() && touches.iter().all(|touch| touch.listing.is_none()));
    assert!(fixture.store.find_sessions(&project, "a").unwrap().is_empty());
    let expected = Fixture::with([other]).ledger();
    assert_eq!(fixture.ledger(), expected);
    fixture.store.rebuild().unwrap();
    assert_eq!(fixture.ledger(), expected);
}

#[test]
fn a_call_that_continues_a_removed_session_starts_another() {
    let next = Call::at(2).after("Hello").replying("Bye").seen();
    let mut fixture = Fixture::with([Call::at(1).asking("hi").replying("Hello").seen()]);
    let id = fixture.ids(&SessionFilter::default()).remove(0);
    fixture.store.remove_sessions(&Project::default(), &[id.into()]).unwrap();
    add(fixture.store.as_mut(), Batch::of(next.clone()));
    assert_eq!(fixture.ledger(), Fixture::with([next]).ledger());
}

#[test]
fn a_tombstone_covers_a_key_for_ever_and_a_name_or_a_user_up_to_its_time() {
    let (mut fixture, project) = (Fixture::new(), Project::default());
    let tombstones = [
        Tombstone::of_key(&project, &"buried".into()),
        Tombstone::of_name(&project, &"a".into(), at(5)),
        Tombstone::of_user(&project, "ann", at(5)),
    ];
    fixture.store.bury(&tombstones).unwrap();
    fixture.store.bury(&[Tombstone::of_name(&project, &"a".into(), at(1))]).unwrap();
    let by_ann = |mut observation: Observation| {
        observation.labels.user = Some("ann".to_owned());
        observation
    };
    let observations = vec![
        thought("b", "buried", 9),
        thought("a", "by name", 5),
        by_ann(thought("b", "by user", 5)),
        by_ann(thought("b", "later by user", 6)),
        thought("a", "later by name", 7),
        thought("c", "another data set's row", 1).named(Row, "a"),
        Observation { project: "other".into(), ..thought("a", "buried", 1) },
    ];
    add(fixture.store.as_mut(), Batch { observations, ..Batch::default() });

    let mut stored = Vec::from_iter(fixture.ledger().steps().map(|step| step.name.clone()));
    stored.sort();
    assert_eq!(stored, ["another data set's row", "later by name", "later by user"]);
    assert_eq!(
        fixture.ids(&SessionFilter { project: "other".into(), ..Default::default() }),
        ["a"]
    );

    let first = fixture.store.tombstones_after(None, 2).unwrap();
    let rest = fixture.store.tombstones_after(Some(first[1].mark), 2).unwrap();
    assert!(rest.len() == 1 && tombstones.iter().all(|it| first.contains(it) || rest.contains(it)));
}
