//! A suite's results, as CI systems read them.

use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::suite::{Trial, Verdict};
use crate::ui::text;

pub(super) fn write(suite: &str, trials: &[Trial], out: impl Write) -> io::Result<()> {
    let count = |is_it: fn(&Verdict) -> bool| {
        trials.iter().filter(|trial| is_it(&trial.verdict)).count().to_string()
    };
    let attributes = [
        ("name", legal(suite)),
        ("tests", trials.len().to_string()),
        ("failures", count(|it| matches!(it, Verdict::Failed { .. }))),
        ("errors", count(|it| matches!(it, Verdict::Broken(_)))),
        ("skipped", count(|it| matches!(it, Verdict::Interrupted))),
        ("time", seconds(trials.iter().map(|trial| trial.took).sum())),
    ];
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
        let cases = |xml: &mut _| trials.iter().try_for_each(|trial| case(xml, suite, trial));
        xml.create_element("testsuite")
            .with_attributes(attributes)
            .write_inner_content(cases)
            .map(drop)
    })?;
    writeln!(xml.into_inner())
}

fn case(xml: &mut Writer<impl Write>, suite: &str, trial: &Trial) -> io::Result<()> {
    let (suite, name, time) = (legal(suite), legal(&trial.name), seconds(trial.took));
    let attributes = [("classname", &*suite), ("name", &*name), ("time", &*time)];
    let case = xml.create_element("testcase").with_attributes(attributes);
    let (kind, why, details) = match &trial.verdict {
        Verdict::Passed => return case.write_empty().map(drop),
        Verdict::Failed { why, details } => ("failure", why.as_str(), details.as_str()),
        Verdict::Broken(why) => ("error", why.as_str(), ""),
        Verdict::Interrupted => ("skipped", "the suite was interrupted", ""),
    };
    let fault = |xml: &mut Writer<_>| {
        let fault = xml.create_element(kind).with_attribute(("message", &*legal(why)));
        fault.write_text_content(BytesText::new(&legal(details))).map(drop)
    };
    case.write_inner_content(fault).map(drop)
}

/// XML cannot hold most control characters, nor these two, even escaped.
fn legal(recorded: &str) -> String {
    text::block(recorded).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn seconds(duration: Duration) -> String {
    format!("{:.3}", duration.as_secs_f64())
}
