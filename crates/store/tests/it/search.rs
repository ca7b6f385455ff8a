use std::collections::HashSet;

use jiff::Timestamp;
use wakeline_model::NameOrigin::Header;
use wakeline_model::testing::Call;
use wakeline_model::{BlobKind, Digest, Mark};
use wakeline_store::{Batch, Blob, Block, Filed, IndexUpdate, Mention, Store, Stretch, Term};

use crate::Fixture;

fn document(passage: i64) -> Digest {
    Digest([passage as u8; Digest::LEN])
}

/// Passage 1 has the terms 10 and 11, and passage 2 has 11 and 12. Each is in a call of its own.
fn indexed() -> Fixture {
    let mut fixture = Fixture::with([1, 2].map(|it| Call::at(it).seen().named(Header, "s")));
    let blobs = [1, 2].map(|it| Blob::new(document(it), BlobKind::Document, b"{}")).into();
    fixture.store.append(&Batch { blobs, ..Batch::default() }).unwrap();
    let to = fixture.store.index_progress().unwrap().folded;
    let mention = |(Filed { seq, session, observation }, passage): (Filed, i64)| Mention {
        passage: Mark(passage),
        session,
        seq,
        observed_at: observation.observed_at,
        document: document(passage),
        form: 0,
        may_be_echo: false,
    };
    let block = |(passage, terms): (i64, [Term; 2])| Block {
        passages: vec![Mark(passage)],
        terms: terms.into(),
    };
    let update = IndexUpdate {
        from: 0,
        to,
        blocks: [(1, [10, 11]), (2, [11, 12])].map(block).into(),
        mentions: fixture
            .store
            .filed_between(0, to)
            .unwrap()
            .into_iter()
            .zip(1..)
            .map(mention)
            .collect(),
    };
    assert_eq!([(); 2].map(|()| fixture.store.extend_index(&update).unwrap()), [true, false]);
    fixture
}

fn passages(store: &dyn Store, terms: &[Term]) -> Vec<i64> {
    let found = store.candidates(terms, Stretch { before: i64::MAX, blocks: 10 }).unwrap();
    found.mentions.iter().map(|mention| mention.passage.0).collect()
}

#[test]
fn candidates_have_all_of_the_terms_and_come_the_latest_first() {
    let store = &*indexed().store;
    let searches: [&[Term]; 4] = [&[11], &[10, 11], &[10, 12], &[]];
    assert_eq!(
        searches.map(|terms| passages(store, terms)),
        [vec![2, 1], vec![1], vec![], vec![2, 1]]
    );

    let first = store.candidates(&[11], Stretch { before: i64::MAX, blocks: 1 }).unwrap();
    let rest =
        store.candidates(&[11], Stretch { before: first.stopped_at.unwrap(), blocks: 2 }).unwrap();
    assert_eq!((rest.mentions.len(), rest.stopped_at), (1, None));
    assert_eq!(
        store.mentioner(&rest.mentions[0]).unwrap().observed_at,
        rest.mentions[0].observed_at
    );
}

#[test]
fn the_index_forgets_content_that_was_removed() {
    let mut fixture = indexed();
    let store = fixture.store.as_mut();
    store.remove_content(&[document(1)], Timestamp::now()).unwrap();
    store.compact(&|| true).unwrap();
    assert_eq!(passages(store, &[11]), [2]);
    assert_eq!(store.known_passages(&[Mark(1), Mark(2)]).unwrap(), HashSet::from([Mark(2)]));
}
