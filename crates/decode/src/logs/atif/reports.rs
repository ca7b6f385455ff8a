//! What an importer needs to know of the reports that trajectories gave.

use std::collections::BTreeSet;

use wakeline_model::{Input, ObservationKey, Part, Report, SessionId, Subject};

/// How the keys of calls and results begin.
pub(super) const KEY: &str = "atif:";
const EXPORT_KEY: &str = "atif:export:";

/// Of the note that ends one of Wakeline's own exports.
pub(super) fn export_key(session: &SessionId) -> ObservationKey {
    format!("{EXPORT_KEY}{session}").into()
}

pub fn is_of_trajectory(report: &Report) -> bool {
    report.key.as_str().starts_with(KEY)
}

/// `None` for all but the report that ends one of Wakeline's own exports.
pub fn exported_session(report: &Report) -> Option<SessionId> {
    report.key.as_str().strip_prefix(EXPORT_KEY).map(Into::into)
}

/// The paths of the images and sounds that could not be read.
pub fn missing_media(reports: &[Report]) -> BTreeSet<&str> {
    let parts = reports.iter().filter(|report| is_of_trajectory(report)).flat_map(parts);
    let paths = parts.filter_map(|part| match part {
        Part::Media { source, .. } => Some(source.as_str()),
        _ => None,
    });
    paths.filter(|path| !path.starts_with("data:") && !path.contains("://")).collect()
}

/// With those within results.
fn parts(report: &Report) -> Vec<&Part> {
    let mut parts = Vec::new();
    if let Subject::Activity(tool) = &report.subject {
        parts.extend(tool.result.iter().flat_map(|result| &result.content));
    }
    if let Some(call) = report.call()
        && let Input::Continued { prompt, .. } = &call.input
    {
        let heard = prompt.messages.iter().flat_map(|message| &message.parts);
        let results = heard.clone().filter_map(Part::as_tool_result).flat_map(|it| &it.content);
        parts.extend(heard.chain(results).chain(&prompt.system).chain(&call.output));
    }
    parts
}
