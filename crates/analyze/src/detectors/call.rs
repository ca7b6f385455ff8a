//! Failures of one model call. Only its status, its error and its finish are read, so no words
//! in an answer can raise one.

use wakeline_model::InterruptionKind::{self, *};
use wakeline_model::{
    CallError, CallSummary, ErrorKind, Outcome, ReplySigns, Step, Threshold, Tuning,
};

use super::{Diagnosis, quoting};
use crate::findings::Cause;
use crate::pattern::pattern;

/// A model may take this long over each token that it writes, and not be slow.
const SECONDS_PER_TOKEN: f64 = 0.05;

pub(crate) fn diagnose(
    step: &Step,
    call: &CallSummary,
    reply: &ReplySigns,
    tuning: &Tuning,
) -> Option<Diagnosis> {
    let model = &step.name;
    let (kind, summary) = match &call.outcome {
        Outcome::Failed(error) => {
            let kind = classify(call.http_status, error);
            (kind, quoting(explain(kind, model, call.http_status, error), &error.message))
        }
        Outcome::Complete if reply.is_refusal || was_filtered(call) => {
            (SafetyFilter, format!("A safety filter stopped the reply of {model}"))
        }
        Outcome::Complete if call.hit_token_limit => {
            (TokenLimit, format!("The reply of {model} was cut off at the limit on output tokens"))
        }
        Outcome::Complete if garbled_a_call(call) => {
            (InvalidToolCall, format!("{model} wrote a tool call that its provider could not read"))
        }
        Outcome::Complete if reply.is_empty => {
            (EmptyResponse, format!("{model} replied with no text and no tool call"))
        }
        Outcome::Incomplete => return None,
        Outcome::Complete | Outcome::Cancelled => {
            let seconds = delay(call).filter(|it| *it > tuning.amount(Threshold::SlowSeconds))?;
            (SlowResponse, format!("{model} kept the agent waiting for {seconds:.0} s"))
        }
    };
    let code = call.error().filter(|_| kind == LlmError).map(|it| (call.http_status, &it.code));
    Some(Diagnosis { kind, cause: Cause::of((model, code)), summary })
}

/// Words say more than a status: a 429 may be an empty account, and a 400 a bad key.
fn classify(status: Option<u16>, error: &CallError) -> InterruptionKind {
    let code = error.code.as_deref().unwrap_or_default();
    let said = format!("{code} {}", error.message).to_lowercase().replace(['_', '-'], " ");
    match error.kind {
        ErrorKind::ContextOverflow => ContextOverflow,
        ErrorKind::Truncated => SseTruncated,
        ErrorKind::Network if tells_of_timeout(&said) => NetworkTimeout,
        ErrorKind::Network if said.contains("certificate") => LlmError,
        ErrorKind::Network if status.is_none() => ServiceUnavailable,
        ErrorKind::Network => LlmError,
        ErrorKind::Provider => {
            let status = status.filter(|status| *status >= 400).or_else(|| told_status(&said));
            (by_telling_words(&said).or_else(|| by_status(status?)))
                .or_else(|| by_usual_words(&said).filter(|_| status.is_none_or(|it| it >= 500)))
                .unwrap_or(LlmError)
        }
    }
}

fn told_status(said: &str) -> Option<u16> {
    let status = pattern!(r"(?:^ ?|\b(?:http|status|error|code):? )([45]\d\d)\b");
    status.captures(said)?[1].parse().ok()
}

fn by_telling_words(said: &str) -> Option<InterruptionKind> {
    let exhausted = pattern!(
        r"insufficient (?:quota|credits?|balance|funds)|credit balance|billing (?:hard|error|not active)",
        r"|usage limit|spend(?:ing)? (?:limit|cap)|budget (?:has been )?exceeded|hit your limit",
        r"|out of (?:memory|credits)|more system memory|no space left|per ?day\b|daily (?:quota|limit)",
    );
    let filtered = pattern!(
        r"content ?(?:filter|policy|management policy)|safety (?:system|filter|reasons)|usage polic",
        r"|responsible ?ai|data inspection failed|prohibited content|\bmoderation\b",
    );
    let unauthenticated = pattern!(
        r"api key (?:not valid|invalid|expired)|(?:invalid|incorrect) (?:x )?api key",
        r"|authentication (?:error|failed)|unauthenticated|expired ?token",
    );
    let malformed = pattern!(
        r"tool (?:use|result)\W* (?:ids?|blocks?)\b.*(?:without|must|corresponding)|unexpected \W?tool use id",
        r"|role \W?tool\W? must|\W?tool calls\W? must be followed|roles? must alternate",
        r"|message order|tool call id.* not found in",
        r"|no tool (?:output|call) found|without its required|function (?:response|call) (?:turn|parts)",
        r"|(?:first|last|final) message must|must (?:start|end) with a user|expected toolresult",
        r"|\W?thinking\W? block|missing a thought signature|alternate between|previous response (?:with id|not found)",
    );
    let kinds = [
        (exhausted, ResourceExhaustion),
        (filtered, SafetyFilter),
        (unauthenticated, AuthError),
        (malformed, StateMachineError),
        (pattern!(r"tool use failed|tool call validation failed"), InvalidToolCall),
    ];
    kinds.iter().find(|(words, _)| words.is_match(said)).map(|(_, kind)| *kind)
}

fn by_status(status: u16) -> Option<InterruptionKind> {
    match status {
        401 | 403 | 407 => Some(AuthError),
        402 | 507 => Some(ResourceExhaustion),
        408 | 504 | 522 | 524 => Some(NetworkTimeout),
        429 => Some(RateLimit),
        502 | 503 | 521 | 523 | 529 => Some(ServiceUnavailable),
        _ => None,
    }
}

/// For an error inside a stream, or in a log that has no status.
fn by_usual_words(said: &str) -> Option<InterruptionKind> {
    let limited = pattern!(r"rate ?limit|too many requests|throttl|resource exhausted");
    let down =
        pattern!(r"overloaded|unavailable|(?:at|over) capacity|connection ?(?:refused|error)");
    let barred =
        pattern!(r"permission ?(?:error|denied)|unauthori[sz]ed|authentication|access ?denied");
    match said {
        _ if limited.is_match(said) => Some(RateLimit),
        _ if tells_of_timeout(said) => Some(NetworkTimeout),
        _ if down.is_match(said) => Some(ServiceUnavailable),
        _ if barred.is_match(said) => Some(AuthError),
        _ => None,
    }
}

fn tells_of_timeout(said: &str) -> bool {
    pattern!(r"timed? ?out|deadline").is_match(said)
}

fn explain(kind: InterruptionKind, model: &str, status: Option<u16>, error: &CallError) -> String {
    let what = match (kind, error.kind) {
        (ContextOverflow, _) => {
            return format!("The request did not fit the context window of {model}");
        }
        (SseTruncated, _) => return format!("The stream from {model} broke off"),
        (ServiceUnavailable, ErrorKind::Network) => return format!("{model} could not be reached"),
        (LlmError, ErrorKind::Network) => return format!("The connection to {model} failed"),
        (AuthError, _) => "refused the credentials",
        (RateLimit, _) => "hit a rate limit",
        (NetworkTimeout, _) => "timed out",
        (ServiceUnavailable, _) => "was unavailable",
        (ResourceExhaustion, _) => "ran out of credit, quota or memory",
        (StateMachineError, _) => "refused a malformed conversation",
        (SafetyFilter, _) => "was stopped by a safety filter",
        (InvalidToolCall, _) => "wrote a tool call that was refused",
        _ => "failed",
    };
    match status {
        None => format!("{model} {what}"),
        Some(status @ ..300) => format!("{model} {what} inside an HTTP {status}"),
        Some(status) => format!("{model} {what} with HTTP {status}"),
    }
}

fn was_filtered(call: &CallSummary) -> bool {
    let filtered = pattern!(
        r"^(?i-u:content[_-]filter(?:ed)?|refusal|guardrail_intervened|sensitive|blocklist|spii",
        r"|(?:image_)?(?:safety|prohibited_content|recitation))$",
    );
    call.finish_reason.as_deref().is_some_and(|reason| filtered.is_match(reason))
}

fn garbled_a_call(call: &CallSummary) -> bool {
    let words = ["malformed_function_call", "unexpected_tool_call", "malformed_tool_use"];
    let reason = call.finish_reason.as_deref().unwrap_or_default();
    words.iter().any(|word| reason.eq_ignore_ascii_case(word))
}

/// The seconds that writing does not account for. Without usage, a log's pause may be anyone's.
fn delay(call: &CallSummary) -> Option<f64> {
    let usage = call.usage().or(call.estimated_usage);
    let (seconds, tokens) = match call.first_token_ms {
        Some(first) => (first as f64 / 1e3, usage.and_then(|usage| usage.reasoning_tokens)),
        None => (call.ended_at.duration_since(call.started_at).as_secs_f64(), usage?.output_tokens),
    };
    Some(seconds - tokens.unwrap_or(0) as f64 * SECONDS_PER_TOKEN)
}
