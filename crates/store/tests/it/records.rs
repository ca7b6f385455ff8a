//! What a store keeps beside its sessions.

use jiff::Timestamp;
use wakeline_model::NameOrigin::Header;
use wakeline_model::testing::{Call, at};
use wakeline_model::{Mark, StepId};
use wakeline_store::alerts::{Cause, Raising};
use wakeline_store::figures::NoteLabel;
use wakeline_store::{Batch, Delivery, RawEntry, SessionFilter};

use crate::Fixture;

/// It would end a string, escape one and be bound, if it were SQL.
const AWKWARD: &str = "it's \\ ?fields ? 你好";

#[test]
fn the_last_entry_or_bookmark_of_a_name_stands() {
    let store = &mut Fixture::new().store;
    let entry = |name: &str, body: &str| RawEntry {
        register: "r".into(),
        name: name.into(),
        body: body.into(),
    };
    store.put_entries(&[entry(AWKWARD, "1"), entry("a", "2")]).unwrap();
    store.put_entries(&[entry(AWKWARD, "3")]).unwrap();
    assert_eq!(store.raw_entries(Some("r"), None).unwrap(), [entry("a", "2"), entry(AWKWARD, "3")]);
    assert_eq!(store.raw_entries(None, Some(AWKWARD)).unwrap(), [entry(AWKWARD, "3")]);
    assert_eq!(store.raw_entries(Some("other"), None).unwrap(), []);

    let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
    let bookmarks = vec![pair(AWKWARD, "1"), pair("other", "2"), pair(AWKWARD, "3")];
    store.append(&Batch { bookmarks, ..Batch::default() }).unwrap();
    assert_eq!(store.bookmark(AWKWARD).unwrap().as_deref(), Some("3"));
    assert_eq!(store.bookmarks("it's").unwrap(), [pair(AWKWARD, "3")]);
}

#[test]
fn each_destination_has_its_own_deliveries() {
    let store = &mut Fixture::new().store;
    let [sent, unsent] = ["a", "b"].map(StepId::from);
    let delivered = [Delivery { step: sent.clone(), root: "root".into() }];
    store.note_deliveries(Mark(1), &delivered).unwrap();
    assert_eq!(store.deliveries(Mark(1), &[&sent, &unsent]).unwrap(), delivered);
    assert_eq!(store.deliveries(Mark(2), &[&sent]).unwrap(), []);
}

#[test]
fn a_note_holds_until_its_session_or_its_terms_change() {
    let call = |second| Call::at(second).seen().named(Header, "s");
    let mut fixture = Fixture::with([call(1)]);
    let label = |fixture: &Fixture, terms: &str| NoteLabel {
        edition: fixture.store.listings(&SessionFilter::default()).unwrap()[0].edition,
        topic: "sheet".to_owned(),
        terms: terms.to_owned(),
    };
    fixture.store.keep_notes(&[(label(&fixture, "old"), vec![7])]).unwrap();
    let notes = fixture.store.notes(&["old", "new"].map(|terms| label(&fixture, terms)));
    assert_eq!(notes.unwrap(), [Some(vec![7]), None]);

    fixture.store.append(&Batch::of(call(2))).unwrap();
    assert_eq!(fixture.store.notes(&[label(&fixture, "old")]).unwrap(), [None]);
}

fn raising(id: &str, cause: i64, session: &str) -> Raising {
    let (ever, now) = (Timestamp::MIN, at(1));
    Raising {
        id: id.to_owned(),
        destination: Mark(1),
        destination_name: "hook".to_owned(),
        cause: Cause {
            mark: Mark(cause),
            part_of: None,
            seen_at: now,
            raised_since: ever,
            seen_since: ever,
        },
        session: Some(session.into()),
        at: now,
        body: format!(r#"{{"id":"{id}"}}"#),
        not_before: now,
    }
}

#[test]
fn an_alert_is_raised_once_for_a_cause_and_is_due_until_it_is_delivered() {
    let mut fixture = Fixture::new();
    let alerts = [raising("a", 1, "s"), raising("repeat", 1, "t"), raising("b", 2, "s")];
    assert_eq!(fixture.store.raise(&alerts).unwrap(), [true, false, true]);
    let due = |fixture: &Fixture, second| {
        let due = fixture.store.next_due(Mark(1), at(0), at(second)).unwrap();
        due.map(|alert| (alert.body, alert.sessions, alert.failures))
    };
    assert_eq!(due(&fixture, 1), Some((alerts[0].body.clone(), 2, 0)));

    fixture.store.note_failure(Mark(1), "a", "refused", Some(at(5))).unwrap();
    assert_eq!(due(&fixture, 4), None);
    assert_eq!(due(&fixture, 5), Some((alerts[2].body.clone(), 1, 0)));
    fixture.store.note_delivery(Mark(1), "b", at(5)).unwrap();
    assert_eq!(due(&fixture, 5), Some((alerts[0].body.clone(), 2, 1)));
    assert_eq!([true, false].map(|it| fixture.store.alerts(it, None).unwrap().len()), [1, 2]);
}
