use serde_json::json;
use wakeline_checkpoint::{Checkpoint, CheckpointId, Limits};

use crate::site::Site;

fn ids(checkpoints: &[Checkpoint]) -> Vec<&CheckpointId> {
    checkpoints.iter().map(|checkpoint| &checkpoint.id).collect()
}

#[test]
fn checkpoints_are_found_by_id_series_and_folder() {
    let site = Site::new();
    site.write("other/file", "");
    let [first, by_hand, last] = [Some("run"), None, Some("run")].map(|series| site.keep(series));
    let other = site.reopen("other", Limits::default());
    let elsewhere = other.keep(&other.snapshot().unwrap(), None, &json!({"why": "test"})).unwrap();

    assert_eq!(ids(&site.vault.series("run").unwrap()), [&first.id, &last.id]);
    assert_eq!(ids(&site.vault.in_folder(&site.root, Some(2)).unwrap()), [&last.id, &by_hand.id]);
    assert_eq!(site.vault.in_folder(&site.root, None).unwrap().len(), 3);
    assert!(site.vault.find("%").unwrap().is_empty());
    let found = site.vault.find(&elsewhere.id.as_str()[..10]).unwrap();
    assert_eq!(format!("{found:?}"), format!("{:?}", [elsewhere]));
}
