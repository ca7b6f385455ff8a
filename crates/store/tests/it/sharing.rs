use wakeline_model::NameOrigin::Header;
use wakeline_model::testing::Call;
use wakeline_model::{BlobKind, Digest, Project};
use wakeline_store::{Batch, Blob};

use crate::Fixture;
use crate::place::Place;

#[test]
fn writers_that_start_together_on_no_store_lose_nothing() {
    let place = &Place::new();
    std::thread::scope(|scope| {
        for writer in 0..6 {
            scope.spawn(move || {
                let mut store = place.open_beside();
                for call in 0..5 {
                    let call = Call::at(call * 10 + writer).seen().named(Header, "shared");
                    store.append(&Batch::of(call)).unwrap();
                }
            });
        }
    });
    let mut store = place.open();
    store.catch_up().unwrap();
    assert_eq!(store.steps(&Project::default(), &"shared".into()).unwrap().len(), 30);
}

#[test]
fn content_and_observations_come_back_as_they_went_in() {
    let digest = Digest([7; Digest::LEN]);
    let bytes = Vec::from_iter(0..=255);
    let blob = Blob::new(digest, BlobKind::Media, &bytes);
    let call = Call::at(0).asking("你好").calling("a", "bash", "ls").seen();
    let batch = Batch {
        blobs: vec![blob.clone(), blob.clone()],
        observations: vec![call.clone()],
        ..Batch::default()
    };
    let mut store = Fixture::new();
    store.store.append(&batch).unwrap();
    assert_eq!(store.store.content(digest).unwrap(), Some(bytes));
    assert_eq!(store.store.content(Digest([8; Digest::LEN])).unwrap(), None);
    assert_eq!(store.store.observation(&call.project, &call.key).unwrap(), Some(call));
}
