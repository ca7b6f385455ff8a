use http::Uri;
use percent_encoding::percent_decode_str;

/// A request's path, which names the API and sometimes the model.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a>(&'a str);

impl<'a> Route<'a> {
    pub(crate) fn of(url: &'a Uri) -> Self {
        Self(url.path().trim_end_matches('/'))
    }

    pub(crate) fn is_root(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn ends_with(self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.0.ends_with(ending))
    }

    pub(crate) fn contains(self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.0.contains(part))
    }

    /// Whether this passes a vendor's own body through Bedrock or Vertex, to a model with one of
    /// these words in its id.
    pub(super) fn invokes(self, words: &[&str]) -> bool {
        let verbs = ["/invoke", "/invoke-with-response-stream", ":rawPredict", ":streamRawPredict"];
        self.ends_with(&verbs) && self.contains(words)
    }

    /// Whether the API has a separate verb for streaming, and this is it.
    pub(crate) fn streams(self) -> bool {
        self.ends_with(&["-stream", ":streamGenerateContent"])
    }

    pub(crate) fn model(self) -> Option<String> {
        Some(percent_decode_str(self.model_as_written()?).decode_utf8_lossy().into_owned())
    }

    pub(crate) fn model_as_written(self) -> Option<&'a str> {
        self.bedrock_model().or(self.google_model()).or(self.azure_deployment())
    }

    /// An ARN has slashes of its own.
    fn bedrock_model(self) -> Option<&'a str> {
        Some(self.0.split_once("/model/")?.1.rsplit_once('/')?.0)
    }

    fn google_model(self) -> Option<&'a str> {
        let (resource, _verb) = self.0.rsplit_once(':')?;
        let (collection, name) = resource.rsplit_once('/')?;
        Self(collection).ends_with(&["/models", "/tunedModels", "/endpoints"]).then_some(name)
    }

    fn azure_deployment(self) -> Option<&'a str> {
        Some(self.0.split_once("/deployments/")?.1.split_once('/')?.0)
    }
}
