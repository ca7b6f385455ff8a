//! What an alert says.

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use wakeline_model::{
    InterruptionId, InterruptionKind, Project, Session, SessionId, Severity, StepId, Tags,
};

use super::Per;
use crate::home::random;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// In characters. A few such lines fit any chat's limit on a message.
const LONGEST_LINE: usize = 800;

/// Its JSON is stored, and is what a plain webhook or a command is sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    /// The same at each destination, and in each attempt.
    pub id: String,
    pub rule: String,
    #[serde(rename = "type")]
    pub kind: AlertKind,
    pub severity: Severity,
    pub at: Timestamp,
    pub summary: String,
    /// The model, tool or source that it is about.
    pub subject: Option<String>,
    #[serde(default)]
    pub project: Project,
    pub session_id: Option<SessionId>,
    /// How many sessions its cause has shown in so far.
    pub sessions: u32,
    pub agent: Option<String>,
    pub user: Option<String>,
    pub tags: Tags,
    pub step_id: Option<StepId>,
    pub interruption_id: Option<InterruptionId>,
    pub spending: Option<Spent>,
    pub url: Option<String>,
    /// Shows the step in a terminal.
    pub command: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AlertKind {
    CostBudget,
    TokenBudget,
    /// A rule on cost or tokens has met calls that it cannot count.
    Blind,
    Silence,
    DataLoss,
    /// By healing, as is the next.
    Paused,
    Stopped,
    /// A tool call waits for a person.
    Approval,
    Test,
    #[serde(untagged)]
    #[strum(transparent)]
    Interruption(InterruptionKind),
}

/// In US dollars, or in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub used: f64,
    pub limit: f64,
    pub per: Per,
}

/// Where a step can be seen.
#[derive(Debug, Clone)]
pub(crate) struct Links {
    dashboard: String,
}

impl Alert {
    pub(super) fn new(rule: &str, kind: AlertKind, summary: String, at: Timestamp) -> Self {
        Self {
            id: hex::encode(random::<8>()),
            rule: rule.to_owned(),
            kind,
            severity: kind.severity(),
            at,
            summary,
            subject: None,
            project: Project::default(),
            session_id: None,
            sessions: 0,
            agent: None,
            user: None,
            tags: Tags::new(),
            step_id: None,
            interruption_id: None,
            spending: None,
            url: None,
            command: None,
        }
    }

    pub(super) fn about(self, session: &Session, step: Option<&StepId>, links: &Links) -> Self {
        Self {
            session_id: Some(session.id.clone()),
            sessions: 1,
            agent: session.labels.agent_name().map(str::to_owned),
            user: session.labels.user.clone(),
            tags: session.labels.tags.clone(),
            step_id: step.cloned(),
            url: Some(links.url(&session.id, step)),
            command: show_command(&session.id, step),
            ..self
        }
    }

    /// Its link and its command lead there too.
    pub(super) fn in_project(self, project: &Project) -> Self {
        let joint = |url: &str| if url.contains('?') { '&' } else { '?' };
        let flag = format!("wakeline --project {project}");
        Self {
            project: project.clone(),
            url: self.url.map(|url| format!("{url}{}project={project}", joint(&url))),
            command: self.command.map(|command| command.replacen("wakeline", &flag, 1)),
            ..self
        }
    }

    /// It holds no recorded text.
    pub fn title(&self) -> String {
        format!("Wakeline: {} ({})", self.kind, self.severity)
    }

    /// All that a person is told but the title and the link. None holds a control character.
    pub fn lines(&self) -> Vec<String> {
        let fact = |name, value: Option<&str>| Some(format!("{name} {}", value?));
        let others = self.sessions.saturating_sub(1);
        let session = fact("session", self.session_id.as_ref().map(SessionId::as_str))
            .map(|it| if others > 0 { format!("{it} and {others} more") } else { it });
        let facts = [
            fact("Rule", Some(&self.rule)),
            fact("project", (!self.project.is_default()).then_some(self.project.as_str())),
            fact("agent", self.agent.as_deref()),
            fact("user", self.user.as_deref()),
            session,
            Some(self.at.strftime("%Y-%m-%d %H:%M UTC").to_string()),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
        [&self.summary, &facts].into_iter().chain(&self.command).map(|it| one_line(it)).collect()
    }
}

impl AlertKind {
    fn severity(self) -> Severity {
        match self {
            Self::Interruption(kind) => kind.severity(),
            Self::CostBudget | Self::TokenBudget | Self::Silence | Self::DataLoss => Severity::High,
            Self::Paused | Self::Stopped => Severity::Critical,
            Self::Blind | Self::Approval => Severity::Medium,
            Self::Test => Severity::Low,
        }
    }
}

impl Links {
    pub(crate) fn to(dashboard: &str) -> Self {
        Self { dashboard: dashboard.trim_end_matches('/').to_owned() }
    }

    pub(super) fn front_page(&self) -> String {
        format!("{}/", self.dashboard)
    }

    fn url(&self, session: &SessionId, step: Option<&StepId>) -> String {
        let session = utf8_percent_encode(session.as_str(), RESERVED);
        let step = step.map(|id| format!("?step={}", utf8_percent_encode(id.as_str(), RESERVED)));
        format!("{}/sessions/{session}{}", self.dashboard, step.unwrap_or_default())
    }
}

/// Safe to paste into a shell. `None` for a name that no quoting hides from a terminal.
fn show_command(session: &SessionId, step: Option<&StepId>) -> Option<String> {
    let session = session.as_str();
    let step = step.map_or(Vec::new(), |step| vec!["--step", step.as_str()]);
    let arguments = match session.starts_with('-') {
        true => [step, vec!["--", session]],
        false => [vec![session], step],
    };
    let command = shlex::try_join(["wakeline", "show"].into_iter().chain(arguments.concat()));
    command.ok().filter(|command| !command.contains(steers))
}

/// Of bounded length, and with nothing that steers a terminal or reorders what is shown.
pub(super) fn one_line(text: &str) -> String {
    let mut rest = text.chars().map(|c| if steers(c) { ' ' } else { c });
    let line = String::from_iter(rest.by_ref().take(LONGEST_LINE));
    if rest.next().is_some() { line + "…" } else { line }
}

fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_of_a_session_stays_one_word_in_a_link_and_a_command() {
        let (session, step) = ("-a b/$(c)?".into(), "s1".into());
        assert_eq!(
            Links::to("https://w.test/base/").url(&session, Some(&step)),
            "https://w.test/base/sessions/-a%20b%2F%24%28c%29%3F?step=s1"
        );
        assert_eq!(
            show_command(&session, Some(&step)).unwrap(),
            "wakeline show --step s1 -- '-a b/$(c)?'"
        );
    }

    #[test]
    fn no_type_of_alert_has_the_name_of_a_type_of_interruption() {
        for name in <InterruptionKind as strum::VariantNames>::VARIANTS {
            let kind: AlertKind = serde_json::from_value((*name).into()).unwrap();
            assert!(matches!(kind, AlertKind::Interruption(_)) && kind.to_string() == *name);
        }
    }
}
