//! Wakeline's vocabulary: observations, steps, messages, usage, prices and redaction. No I/O.
//!
//! Internal to Wakeline: not a stable API.

mod activity;
mod annotation;
mod api;
mod call;
mod content;
mod digest;
pub mod estimate;
mod exchange;
mod generated_names;
mod ids;
mod interruption;
mod labels;
mod message;
mod nesting;
mod observation;
mod placement;
mod policy;
pub mod prices;
mod process;
pub mod redact;
mod references;
mod reply;
mod report;
mod run;
mod sample;
mod sequence;
mod session;
mod signs;
mod source;
mod step;
mod tags;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod time_range;
mod totals;
mod tuning;
mod usage;
mod withholding;

pub use activity::{Activity, ActivitySummary, Decision, Phase};
pub use annotation::{Annotation, DatedAnnotation};
pub use api::Api;
pub use call::{
    CallIds, CallSummary, CalledTool, Lineage, ModelCall, Outcome, ReturnedResult, Thought, Turn,
};
pub use content::{BlobKind, Context, Document, PartRef};
pub use digest::{Digest, DigestKey, Mark};
pub use exchange::{Arrival, CapturedRequest, CapturedResponse, Ending, Exchange};
pub use generated_names::{GeneratedNames, GeneratedPattern};
pub use ids::{BadProjectName, InterruptionId, ObservationKey, Project, SessionId, StepId};
pub use interruption::{Interruption, InterruptionKind, Resolution, Ruling, Severity};
pub use labels::{Labels, NameOrigin, PushLimit, SessionName};
pub use message::{CacheMarker, Message, Part, Role, ToolCall, ToolDefinition, ToolResult};
pub use observation::{Event, Note, Observation, UnknownRequest};
pub use placement::Placement;
pub use policy::{Keep, PayloadPolicy};
pub use process::{Deed, ProcessFacts, ProcessView, Vitals};
pub use references::MEDIA_REFERENCE;
pub use reply::{CallError, ErrorKind, Reply};
pub use report::{
    Details, Input, NativeCall, NativeRequest, Prompt, Report, ReportedActivity, ReportedCall,
    Splice, SplicedPrompt, SubAgent, Subject,
};
pub use run::{Exit, Launch};
pub use sample::Sample;
pub use sequence::Sequence;
pub use session::{Crash, Session, SessionStatus};
pub use signs::{
    Act, Complaint, ComplaintKind, FileSigns, Intent, Material, ReplySigns, ResultSigns, Signs,
    TestRun,
};
pub use source::Source;
pub use step::{Detail, Remarks, Step, StepKind, StepStatus, Task, Thread, ThreadKind, ToolUse};
pub use tags::{Tags, format_tag, parse_tag};
pub use totals::Totals;
pub use tuning::{Budget, Threshold, Tuning, TuningError};
pub use usage::{Pass, Usage};
pub use withholding::{FAULT_NOT_KEPT, MESSAGE_NOT_KEPT};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
