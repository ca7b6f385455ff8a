//! The same thing read again, with nothing having changed it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wakeline_model::StepStatus;

use super::ToolRun;
use super::access::{self, Access};
use crate::arguments::strings;
use crate::fingerprint::fingerprint;
use crate::insights::amounts::add_tokens;
use crate::insights::outline::{Line, Link};
use crate::insights::text::excerpt;

/// Arguments that say why, not what.
const REMARKS: [&str; 3] = ["description", "explanation", "justification"];
/// Some shells put the time taken in a header of a few lines, which ends so.
const END_OF_HEADER: &str = "\nOutput:\n";
const LONGEST_HEADER: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct RepeatedRead {
    pub tool: String,
    /// The file or address, if the arguments were kept.
    pub target: Option<String>,
    /// With the first.
    pub reads: usize,
    /// Of all but the first.
    pub estimated_tokens: Option<u64>,
    pub steps: Vec<Link>,
}

#[derive(Default)]
pub(in crate::insights) struct Reads<'a> {
    /// By the name of the file, and then by who asked for what.
    open: HashMap<Option<String>, HashMap<(Line<'a>, u64), Series>>,
    repeated: Vec<RepeatedRead>,
}

struct Series {
    read: RepeatedRead,
    result: Option<u64>,
}

impl<'a> Reads<'a> {
    pub(in crate::insights) fn see(&mut self, run: &ToolRun<'a, '_>) {
        match Access::of(&run.step.name, run.arguments) {
            Access::Read(target) if run.step.status == StepStatus::Ok => self.read(run, target),
            Access::Read(_) => {}
            // With no arguments to go by, it may have changed anything.
            _ if run.arguments.is_null() && run.result.is_none() => self.close_all(),
            Access::Edit(path)
                if !matches!(run.step.status, StepStatus::Error | StepStatus::Cancelled) =>
            {
                let texts = path.as_deref().map_or_else(|| strings(run.arguments), |it| vec![it]);
                for name in texts.into_iter().flat_map(access::names) {
                    let edited = self.open.remove(&Some(name.to_owned())).unwrap_or_default();
                    edited.into_values().for_each(|series| self.close(series));
                }
            }
            Access::Edit(_) | Access::Other => {}
        }
    }

    pub(in crate::insights) fn finish(mut self) -> Vec<RepeatedRead> {
        self.close_all();
        self.repeated.sort_by_key(|read| read.steps.first().map(|step| step.number));
        self.repeated
    }

    fn read(&mut self, run: &ToolRun<'a, '_>, target: Option<String>) {
        let Some(request) = request(run) else { return };
        let result = run.result.map(|result| fingerprint(without_header(result)));
        let name = target.as_deref().and_then(|it| access::names(it).last()).map(str::to_owned);
        let of_file = self.open.entry(name).or_default();
        let key = (run.line, request);
        if let Some(Series { read, .. }) = of_file.get_mut(&key).filter(|it| it.result == result) {
            read.reads += 1;
            read.estimated_tokens = add_tokens(read.estimated_tokens, run.result_tokens);
            return read.steps.push(run.link.clone());
        }
        let read = RepeatedRead {
            tool: run.step.name.clone(),
            target: target.as_deref().map(excerpt),
            reads: 1,
            estimated_tokens: None,
            steps: vec![run.link.clone()],
        };
        if let Some(outdated) = of_file.insert(key, Series { read, result }) {
            self.close(outdated);
        }
    }

    fn close_all(&mut self) {
        let all = std::mem::take(&mut self.open).into_values().flat_map(HashMap::into_values);
        all.for_each(|series| self.close(series));
    }

    fn close(&mut self, Series { read, .. }: Series) {
        self.repeated.extend((read.reads > 1).then_some(read));
    }
}

/// The same for two calls that ask for the same, so another stretch of a file is another read.
fn request(run: &ToolRun<'_, '_>) -> Option<u64> {
    let tool = &run.step.name;
    let Value::Object(mut arguments) = run.arguments.clone() else {
        return Some(fingerprint(&(tool, run.step.tool_use()?.arguments_mark?)));
    };
    arguments.retain(|name, _| !REMARKS.contains(&name.as_str()));
    Some(fingerprint(&(tool, arguments)))
}

fn without_header(result: &str) -> &str {
    let split = result.split_once(END_OF_HEADER);
    split.filter(|(header, _)| header.len() <= LONGEST_HEADER).map_or(result, |(_, output)| output)
}
