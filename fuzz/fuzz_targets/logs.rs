//! A file to import: its records, and every format of log and trajectory.
//!
//! The input is the file.

#![no_main]

use wakeline_decode::logs::{AnyLog, Decoded, Origin, Splitter, atif};
use wakeline_decode::mend_utf8;
use wakeline_fuzz::NOW;

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(&mend_utf8(input)));
wakeline_fuzz::use_structured_mutator!();

fn check(file: &str) {
    let origin = Origin { written_at: NOW, folder: Some("folder".to_owned()), ..Origin::default() };
    let (mut log, mut decoded) = (AnyLog::new(origin), Decoded::default());
    let mut splitter = Splitter::default();
    for (line, number) in file.split_inclusive('\n').zip(1_u64..) {
        splitter.push(line, &mut |record| {
            assert!((1..=number).contains(&record.line), "a record is on a line yet to come");
            log.read(record, &mut decoded);
        });
    }
    assert_eq!(splitter.lines(), file.matches('\n').count() as u64, "lines are miscounted");
    log.flush(&mut decoded);
    atif::missing_media(&decoded.reports);
}
