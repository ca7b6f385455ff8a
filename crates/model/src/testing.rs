//! Plain values for tests to vary.

use jiff::{SignedDuration, Timestamp};

use crate::{
    Activity, ActivitySummary, Api, CallIds, CallSummary, CalledTool, Digest, Event, Lineage, Mark,
    ModelCall, NameOrigin, Observation, Outcome, PartRef, Pass, Phase, Project, ReturnedResult,
    SessionName, Signs, Source, StepId, StepKind, Turn, Usage,
};

/// Seconds after the start of 2026.
pub fn at(second: i64) -> Timestamp {
    Timestamp::constant(1_767_225_600, 0) + SignedDuration::from_secs(second)
}

pub fn usage(input: u64, output: u64) -> Usage {
    Usage { input_tokens: Some(input), output_tokens: Some(output), ..Usage::default() }
}

pub fn mark(text: &str) -> Mark {
    crate::DigestKey::new(b"", &Project::default()).mark([text])
}

pub fn call_summary() -> CallSummary {
    CallSummary {
        api: Some(Api::OpenaiChat),
        url: Some("https://api.openai.com/v1/chat/completions".to_owned()),
        model: Some("gpt-4o".to_owned()),
        streamed: Some(false),
        http_status: Some(200),
        finish_reason: Some("stop".to_owned()),
        passes: vec![Pass { usage: usage(100, 10), ..Pass::default() }],
        ..CallSummary::between(at(0), at(1))
    }
}

/// An observation of no session, keyed by its time.
pub fn observation(second: i64, event: Event) -> Observation {
    Observation::new(Source::Proxy, format!("at-{second}").into(), at(second), event)
}

/// A step that lasts from `start` to `end`, and that `adjust` says the rest of.
pub fn activity(
    kind: StepKind,
    name: &str,
    (start, end): (i64, i64),
    adjust: impl FnOnce(&mut ActivitySummary),
) -> Observation {
    let mut summary = ActivitySummary::new(kind, non_empty(name), at(start), at(end));
    adjust(&mut summary);
    let activity = Activity {
        summary,
        arguments: None,
        result: None,
        arguments_mark: None,
        signs: Signs::default(),
    };
    observation(end, Event::Activity(Box::new(activity)))
}

/// One half of a tool call or an approval.
pub fn half(kind: StepKind, phase: Phase, call_id: &str, name: &str, second: i64) -> Observation {
    activity(kind, name, (second, second), |it| {
        (it.phase, it.call_id) = (phase, non_empty(call_id))
    })
}

impl Observation {
    #[must_use]
    pub fn told_by(self, source: Source, key: &str) -> Self {
        Self { source, key: key.into(), ..self }
    }

    #[must_use]
    pub fn under(mut self, parent_key: &str) -> Self {
        self.placement.parent = Some(StepId::of(&parent_key.into()));
        self
    }

    #[must_use]
    pub fn named(mut self, origin: NameOrigin, id: &str) -> Self {
        self.names.push(SessionName { origin, id: id.into() });
        self
    }
}

/// Builds a model call that lasts one second. Replies are known by any word, such as `"r1"`.
#[must_use]
pub struct Call {
    second: i64,
    pub call: ModelCall,
}

impl Call {
    pub fn at(second: i64) -> Self {
        let summary =
            CallSummary { started_at: at(second), ended_at: at(second + 1), ..call_summary() };
        let call = ModelCall {
            summary,
            ids: CallIds::default(),
            context: None,
            reply: None,
            response_headers: Default::default(),
            betas: None,
            lineage: Lineage { history: Some(Mark(second)), ..Lineage::default() },
            tool_calls: Vec::new(),
            tool_results: Vec::new(),
            is_fragment: false,
            thought: None,
            signs: None,
        };
        Self { second, call }
    }

    pub fn system(mut self, prompt: &str) -> Self {
        self.call.lineage.system = Some(mark(prompt));
        self
    }

    pub fn with_tools(mut self) -> Self {
        self.call.lineage.tools = Some(mark("tools"));
        self
    }

    pub fn asking(mut self, prompt: &str) -> Self {
        self.call.lineage.opening = vec![mark(prompt)];
        self.call.lineage.history = Some(mark(prompt));
        self.call.lineage.turn = Some(Turn { prompt: Some(prompt.to_owned()) });
        self
    }

    pub fn after(mut self, reply: &str) -> Self {
        self.call.lineage.follows.push(mark(reply));
        self
    }

    pub fn replying(mut self, reply: &str) -> Self {
        self.call.lineage.offers.push(mark(reply));
        self
    }

    /// An empty `id` is none.
    pub fn calling(mut self, id: &str, name: &str, argument: &str) -> Self {
        self.call.tool_calls.push(CalledTool {
            id: non_empty(id),
            name: name.to_owned(),
            arguments: mark(argument),
            prompts: vec![mark(argument)],
            delegates_to: (name == "Task").then(|| "helper".to_owned()),
            derived: None,
            problem: None,
            intent: None,
        });
        self
    }

    /// The result is stored at the place that it has among this call's results.
    pub fn returning(mut self, id: &str, name: &str, is_error: bool) -> Self {
        let position = self.call.tool_results.len();
        self.call.tool_results.push(ReturnedResult {
            call_id: non_empty(id),
            name: non_empty(name),
            is_error,
            stored_at: PartRef { document: Digest([0; Digest::LEN]), position },
            signs: None,
        });
        self
    }

    pub fn with_id(mut self, response: &str) -> Self {
        self.call.ids.response = non_empty(response);
        self
    }

    pub fn using(mut self, input: Option<u64>) -> Self {
        let pass = |input| Pass { usage: usage(input, input / 10), ..Pass::default() };
        self.call.summary.passes = Vec::from_iter(input.map(pass));
        self
    }

    pub fn by_sub_agent(mut self, id: &str) -> Self {
        self.call.lineage.sub_agent = Some(id.to_owned());
        self
    }

    pub fn ending(mut self, outcome: Outcome) -> Self {
        self.call.summary.outcome = outcome;
        self
    }

    pub fn seen(self) -> Observation {
        observation(self.second + 1, Event::ModelCall(Box::new(self.call)))
    }
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
