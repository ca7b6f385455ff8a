use std::fmt;

use url::Url;
use wakeline_model::{Project, SessionId};

const PROJECT: &str = "project";

/// An address in the dashboard that signs in whoever follows it.
pub(crate) struct Link(Url);

pub(crate) enum Page {
    Overview,
    /// The overview of the demo's runs.
    Demo,
    Session {
        id: SessionId,
        step: Option<String>,
    },
}

impl Link {
    /// From the address of the overview, with the token in its query.
    pub(crate) fn parse(overview: &str) -> Result<Self, url::ParseError> {
        overview.parse().map(Self)
    }

    /// A link names its project only if that, or the one that it named before, is not the default.
    pub(crate) fn in_project(&self, project: &Project) -> Self {
        let (named, others): (Vec<_>, Vec<_>) =
            self.0.query_pairs().partition(|it| it.0 == PROJECT);
        let choice =
            (!named.is_empty() || !project.is_default()).then_some((PROJECT, project.as_str()));
        let mut url = self.0.clone();
        url.query_pairs_mut().clear().extend_pairs(choice).extend_pairs(others);
        Self(url)
    }

    pub(crate) fn to(&self, page: &Page) -> Self {
        let mut url = self.0.clone();
        let choice = match page {
            Page::Overview => None,
            Page::Demo => Some(("demo", "1")),
            Page::Session { id, step } => {
                if let Ok(mut path) = url.path_segments_mut() {
                    path.clear().extend(["sessions", id.as_str()]);
                }
                step.as_deref().map(|step| ("step", step))
            }
        };
        url.query_pairs_mut().clear().extend_pairs(choice).extend_pairs(self.0.query_pairs());
        Self(url)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
