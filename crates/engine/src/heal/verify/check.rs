//! Runs one check, and records it as a step.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::Map;
use tokio::time::timeout;
use wakeline_heal::ModelEndpoint;
use wakeline_heal::verify::{Check, Finding, Grade, Method, Occasion, judgement};
use wakeline_model::redact::Redaction;
use wakeline_model::{ActivitySummary, Details, StepKind, StepStatus};

use super::output::Output;
use super::schema::Schema;
use super::{Verifier, command};
use crate::record::redact_script;

const LARGEST_FILE: u64 = 64 << 20;
const ANSWER: &str = "the final answer";

/// As it was when the run started, whatever the agent does to its files.
pub(super) struct Fixed {
    pub(super) check: Check,
    way: Way,
}

enum Way {
    Command(String),
    Schema(Schema, Option<PathBuf>),
    Judgement(String, Option<PathBuf>, ModelEndpoint),
}

impl Fixed {
    pub(super) fn new(check: Check, workspace: &Path) -> Result<Self> {
        let way = match check.method.clone() {
            Method::Command(script) => Way::Command(script),
            Method::Schema { schema, file } => {
                Way::Schema(Schema::read(&workspace.join(schema))?, file)
            }
            Method::Judgement { criterion, file, judge } => Way::Judgement(criterion, file, judge),
        };
        Ok(Self { check, way })
    }

    /// What is said of it, and not what it runs. A check from a flag is named by its command.
    pub(super) fn redact(&mut self, redaction: Redaction<'_>) {
        redact_script(&mut self.check.name, redaction);
        if let Method::Command(script) = &mut self.check.method {
            redact_script(script, redaction);
        }
    }
}

impl Verifier {
    pub(super) async fn run(&self, Fixed { check, way }: &Fixed, occasion: Occasion) -> Finding {
        let started_at = Timestamp::now();
        let tested = match way {
            Way::Command(script) => {
                Ok(command::run(script, &self.site, check.patience, self.output()).await)
            }
            Way::Schema(schema, file) => self.test(schema, file.as_deref()).await,
            Way::Judgement(criterion, file, judge) => {
                let judged = timeout(check.patience, self.judge(criterion, file.as_deref(), judge));
                let late = (Grade::Undecided("the judge timed out".to_owned()), String::new());
                judged.await.unwrap_or(Ok(late))
            }
        };
        let (mut grade, output) =
            tested.unwrap_or_else(|error| (Grade::Failed(format!("{error:#}")), String::new()));
        if let Grade::Failed(why) | Grade::Undecided(why) = &mut grade {
            self.redactor.with(&[]).in_place(why);
        }
        let finding = Finding { check: check.name.clone(), is_hard: check.is_hard, grade, output };
        let step = summary(&finding, started_at);
        self.healer.record(self.subject.report(step, details(check, &finding, occasion))).await;
        finding
    }

    async fn test(&self, schema: &Schema, file: Option<&Path>) -> Result<(Grade, String)> {
        let work = self.work(file).await?;
        let (grade, faults) = match file {
            Some(file) => schema.test(&file.to_string_lossy(), &work),
            None => schema.test(ANSWER, unfenced(&work)),
        };
        Ok((grade, self.bounded(&faults)))
    }

    async fn judge(
        &self,
        criterion: &str,
        file: Option<&Path>,
        judge: &ModelEndpoint,
    ) -> Result<(Grade, String)> {
        let work = self.work(file).await?;
        // Before it is cut and quoted, either of which could hide a secret's shape.
        let prompt = judgement::prompt(criterion, &self.redactor.with(&[]).text(&work));
        let asked = self.healer.ask(&self.subject, judge, judgement::INSTRUCTIONS, &prompt);
        Ok(match asked.await {
            Ok(answer) => (judgement::grade(&answer), self.bounded(&answer)),
            Err(error) => (Grade::Undecided(format!("{error:#}")), String::new()),
        })
    }

    async fn work(&self, file: Option<&Path>) -> Result<String> {
        let Some(file) = file else {
            return self.talk.lock().answer.clone().context("the agent gave no final answer");
        };
        let path = self.site.workspace.join(file);
        let read = async {
            let kind = tokio::fs::metadata(&path).await?;
            ensure!(kind.is_file() && kind.len() <= LARGEST_FILE, "not a file of up to 64 MiB");
            Ok(tokio::fs::read_to_string(&path).await?)
        };
        read.await.with_context(|| format!("{} cannot be read", file.display()))
    }

    fn output(&self) -> Output<'_> {
        Output::new(self.redactor.with(&[]))
    }

    fn bounded(&self, text: &str) -> String {
        let mut output = self.output();
        output.push(text.as_bytes());
        output.finish()
    }
}

/// Models like to put an answer in a code block.
fn unfenced(text: &str) -> &str {
    let block = text.trim().strip_prefix("```").and_then(|it| it.strip_suffix("```"));
    block.map_or(text, |block| block.strip_prefix("json").unwrap_or(block))
}

fn summary(finding: &Finding, started_at: Timestamp) -> ActivitySummary {
    let (status, error) = match finding.grade.clone() {
        Grade::Passed => (StepStatus::Ok, None),
        Grade::Failed(why) => (StepStatus::Error, Some(why)),
        Grade::Undecided(why) => (StepStatus::Cancelled, Some(why)),
    };
    let name = Some(finding.check.clone());
    let summary = ActivitySummary::new(StepKind::Check, name, started_at, Timestamp::now());
    ActivitySummary { status, error, ..summary }
}

fn details(check: &Check, finding: &Finding, occasion: Occasion) -> Details {
    let input = match &check.method {
        Method::Command(text) | Method::Judgement { criterion: text, .. } => text.clone(),
        Method::Schema { schema, .. } => schema.display().to_string(),
    };
    let attributes = Map::from_iter([
        ("occasion".to_owned(), <&str>::from(occasion).into()),
        ("hard".to_owned(), check.is_hard.into()),
    ]);
    Details { input: input.into(), output: finding.output.as_str().into(), attributes }
}
