//! Files of what can also be sent to the server: OTLP's JSON, and Wakeline's own events.

use serde_json::{Value, json};
use wakeline_model::{NameOrigin, Report};

use super::{BadRecord, Decoder, Format, Origin, Record, fingerprint};
use crate::{events, otlp};

pub(super) const OTLP: Format =
    Format { name: "OTLP JSON", recognises: otlp::is_export, decoder: |_| Box::new(Exports) };

pub(super) const EVENTS: Format = Format {
    name: "Wakeline events",
    recognises: events::is_event,
    decoder: |origin| Box::new(Events { origin: origin.clone(), decoder: None }),
};

/// Each record is an export request.
struct Exports;

impl Decoder for Exports {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let decoded = match otlp::from_json(record.text.as_bytes()) {
            Ok(decoded) => decoded,
            // Parsing it apart mends a broken character, or else finds the line that is at fault.
            Err(_) => {
                let mended = record.parse::<Value>()?.to_string();
                otlp::from_json(mended.as_bytes()).map_err(|error| record.bad(error))?
            }
        };
        out.extend(decoded.reports);
        let Some(first) = decoded.rejected.first() else { return Ok(()) };
        Err(match decoded.rejected.total() - 1 {
            0 => record.bad(first),
            more => record.bad(format!("{first}, and {more} more are left out")),
        })
    }

    fn replay(&mut self, _: &Record<'_>) {}
}

struct Events {
    origin: Origin,
    decoder: Option<events::Decoder>,
}

impl Decoder for Events {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let event: Value = record.parse()?;
        let decoder = self.decoder.get_or_insert_with(|| {
            // Files in different folders are often named alike.
            let Origin { written_at, folder, stem, .. } = &self.origin;
            let session = format!("{stem}-{}", &fingerprint(&json!([folder, event]))[..8]);
            events::Decoder::of_file(*written_at).in_session(NameOrigin::Agent, session)
        });
        out.extend(decoder.decode(event).map_err(|error| record.bad(error))?);
        Ok(())
    }
}
