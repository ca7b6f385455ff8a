//! What a step's details mean for its kind: a thought's text, a decision's choice and reason, a
//! state's two values.

use serde_json::Value;
use wakeline_engine::read::StepView;
use wakeline_engine::read::gist::{gist, of_traced, text};
use wakeline_engine::read::insights::Reduction;
use wakeline_model::{Deed, Details, Source, StepKind, StepStatus};

const ALTERNATIVES: &str = "alternatives";
const REASON: &str = "reason";
const NOTE: &str = "note";

const RESOURCE: &str = "mcp.resource.uri";

/// For a line of the tree.
pub(super) fn summary(step: &StepView) -> Option<String> {
    let Details { input, output, attributes } = &step.details;
    let attribute = |name| attributes.get(name).unwrap_or(&Value::Null);
    match step.kind {
        _ if step.process.is_some() => of_traced(&step.details).or_else(|| program(step)),
        _ if step.is_blind_spot => step.problem.clone(),
        _ if step.error.is_some() => step.error.clone(),
        StepKind::Decision => {
            let others = alternatives(step).filter(|it| *it != output).filter_map(text);
            let others = Some(Vec::from_iter(others).join(", ")).filter(|it| !it.is_empty());
            let choice = joined(text(output), ", not ", others);
            joined(choice, " · ", text(attribute(REASON)))
        }
        StepKind::StateChange | StepKind::Heal => joined(text(input), " → ", text(output)),
        StepKind::Check => (step.status == StepStatus::Ok).then(|| "passes".to_owned()),
        StepKind::Other if let Some(reduction) = Reduction::reported(attributes) => {
            Some(super::insights::reduction(reduction))
        }
        StepKind::Other if attributes.contains_key(RESOURCE) => text(attribute(RESOURCE)),
        // A span's input and output are mostly those of the steps inside it.
        StepKind::Agent | StepKind::Other if step.sources != [Source::Event] => None,
        StepKind::Agent | StepKind::Other => joined(gist(input), " → ", gist(output)),
        _ => gist(output),
    }
}

/// Headings and their bodies, for a step that is shown alone.
pub(super) fn sections(step: &StepView) -> Vec<(&'static str, String)> {
    let Details { input, output, attributes } = &step.details;
    let (before, after) = match step.kind {
        StepKind::StateChange if step.sources == [Source::Run] => {
            return Vec::from_iter(text(output).map(|files| ("Files", files)));
        }
        _ if let Some(process) = &step.process => match process.deed {
            Deed::Exec | Deed::Fork => ("Command", "Output"),
            Deed::Write => ("File", "Output"),
            Deed::Connect => ("Address", "Output"),
        },
        StepKind::Thought => ("Input", "Thought"),
        StepKind::Decision => ("Input", "Chosen"),
        StepKind::StateChange => ("From", "To"),
        StepKind::Heal => ("Trigger", "Outcome"),
        StepKind::Check => ("Check", "Output"),
        StepKind::Approval if step.sources.contains(&Source::Run) => ("Command", "Answer"),
        _ => ("Input", "Output"),
    };
    let mut sections = vec![(before, block(input)), (after, block(output))];
    let mut others = attributes.clone();
    if step.kind == StepKind::Decision {
        let listed = alternatives(step).filter_map(text).map(|it| format!("- {it}"));
        sections.push(("Alternatives", Vec::from_iter(listed).join("\n")));
        sections.push(("Reason", attributes.get(REASON).map(block).unwrap_or_default()));
        others.retain(|name, _| name != ALTERNATIVES && name != REASON);
    }
    if step.kind == StepKind::Heal {
        sections.extend(others.shift_remove(NOTE).map(|note| ("Note to the model", block(&note))));
    }
    let lines = others.iter().map(|(name, value)| format!("{name} = {value}"));
    sections.push(("Attributes", Vec::from_iter(lines).join("\n")));
    sections.retain(|(_, body)| !body.is_empty());
    sections
}

/// All that is known of a process whose command line was not kept.
fn program(step: &StepView) -> Option<String> {
    matches!(step.process.as_ref()?.deed, Deed::Exec | Deed::Fork).then(|| step.name.clone())
}

fn alternatives(step: &StepView) -> impl Iterator<Item = &Value> {
    let given = step.details.attributes.get(ALTERNATIVES).into_iter();
    given.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice))
}

fn joined(first: Option<String>, link: &str, second: Option<String>) -> Option<String> {
    [first, second].into_iter().flatten().reduce(|first, second| first + link + &second)
}

fn block(value: &Value) -> String {
    match value {
        Value::Array(_) | Value::Object(_) => format!("{value:#}"),
        other => text(other).unwrap_or_default(),
    }
}
