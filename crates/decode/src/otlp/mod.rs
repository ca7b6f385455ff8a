//! OpenTelemetry's spans and log events, as reports.
//!
//! `protobuf` and `json` cut a request into [`Record`]s. The `dialects` say what a record's
//! attributes mean, in a [`Draft`], and `report` makes steps of that. Nothing is remembered from
//! one request to the next: the ledger puts together what came apart.

mod attributes;
mod census;
mod dialects;
mod draft;
pub mod encode;
mod exported;
mod field;
mod fragments;
mod json;
mod messages;
mod object;
mod protobuf;
mod record;
mod report;

use bytes::Bytes;
use serde_json::Value;
use wakeline_model::Report;

use self::draft::{Draft, Origin};
use self::exported::Exported;
use self::fragments::Fragments;
use self::record::Record;
use self::report::Resource;
use crate::{DecodeError, Rejections, check_values};

/// Few enough that a part is still in the processor's cache when it is recorded.
const SPAN_PART_BYTES: usize = 32 << 10;
/// The events of one call are best read together.
const LOG_PART_BYTES: usize = 2 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Traces,
    Logs,
    /// They repeat what spans and events say, so they give no reports.
    Metrics,
}

#[derive(Debug, Default, PartialEq)]
pub struct Decoded {
    pub reports: Vec<Report>,
    /// One for each span or log record that was left out.
    pub rejected: Rejections<Rejection>,
    /// How many values were too long to keep whole. Each says so where it was cut.
    pub truncated: usize,
}

/// Why a record was left out. It never quotes the record.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("record {number} of the request {cause}")]
pub struct Rejection {
    /// From 1.
    pub number: usize,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("has no valid {0} id")]
    Id(&'static str),
    #[error("has no time")]
    Time,
    #[error("is malformed: {0}")]
    Malformed(String),
}

/// Decodes an export request, as it is sent over HTTP and inside a gRPC frame. It comes in parts,
/// so that a large one is never in memory twice.
pub fn from_protobuf(
    signal: Signal,
    body: Bytes,
) -> Result<impl Iterator<Item = Decoded>, DecodeError> {
    census::check(signal, &body)?;
    let size = if signal == Signal::Logs { LOG_PART_BYTES } else { SPAN_PART_BYTES };
    let (mut slices, mut batch) = (protobuf::slices(body, size)?.into_iter(), Batch::default());
    Ok(std::iter::from_fn(move || {
        let mut bytes = slices.next()?.read(signal, &mut batch);
        while bytes < size / 2
            && let Some(slice) = slices.next()
        {
            bytes += slice.read(signal, &mut batch);
        }
        Some(std::mem::take(&mut batch.decoded))
    }))
}

/// Decodes an export request of any signal.
pub fn from_json(body: &[u8]) -> Result<Decoded, DecodeError> {
    check_values(body)?;
    let mut batch = Batch::default();
    json::read(body, &mut batch)?;
    Ok(batch.decoded)
}

/// Whether a JSON document is one for [`from_json`].
pub(crate) fn is_export(document: &Value) -> bool {
    json::TOP_KEYS.iter().any(|key| document[key].is_array())
}

#[derive(Default)]
struct Batch {
    decoded: Decoded,
    records: usize,
}

impl Batch {
    fn add(&mut self, origin: Origin<'_>, records: impl Iterator<Item = Result<Record, Cause>>) {
        self.decoded.truncated += origin.resource.take_cuts();
        let mut fragments = Fragments::default();
        for record in records {
            self.records += 1;
            match record {
                Ok(record) if Fragments::takes(&record) => fragments.add(record),
                Ok(record) => self.report(Draft::new(record, origin)),
                Err(cause) => self.decoded.rejected.push(Rejection { number: self.records, cause }),
            }
        }
        fragments.into_drafts(origin).for_each(|draft| self.report(draft));
    }

    fn report(&mut self, mut draft: Draft<'_>) {
        let reports = match Exported::take_from(&mut draft) {
            Some(exported) => exported.reports(draft),
            None => {
                dialects::read(&mut draft);
                report::of(draft)
            }
        };
        for mut report in reports {
            self.decoded.truncated += report::truncate(&mut report);
            self.decoded.reports.push(report);
        }
    }
}
