//! Asks another model the same.

use http::Uri;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::providers::Route;

/// Changes the name in the URL and in the decompressed body, and no other byte. `None` if neither
/// names a model.
pub fn with_model(url: &Uri, body: &[u8], model: &str) -> Option<(Uri, Vec<u8>)> {
    #[derive(Deserialize)]
    struct Named<'a> {
        #[serde(borrow)]
        model: Option<&'a RawValue>,
    }

    let body = str::from_utf8(body).ok()?;
    let in_body = serde_json::from_str::<Named<'_>>(body).ok()?.model.map(RawValue::get);
    let in_url = Route::of(url).model_as_written();
    in_url.or(in_body)?;
    let mut parts = url.clone().into_parts();
    let target = replace(url.path_and_query()?.as_str(), in_url, model);
    parts.path_and_query = Some(target.parse().ok()?);
    let body = replace(body, in_body, &Value::from(model).to_string());
    Some((Uri::from_parts(parts).ok()?, body.into()))
}

/// `part` is a slice of `whole`.
fn replace(whole: &str, part: Option<&str>, new: &str) -> String {
    let Some(part) = part else { return whole.to_owned() };
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    [&whole[..start], new, &whole[start + part.len()..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(url: &str, body: &str) -> Option<String> {
        let (url, body) = with_model(&url.parse().unwrap(), body.as_bytes(), "b")?;
        Some(format!("{url} {}", String::from_utf8(body).unwrap()))
    }

    #[test]
    fn only_the_name_changes_wherever_the_api_has_it() {
        assert_eq!(
            edited("http://h/v1/messages", r#"{"x": {"model":"a"}, "model" : "a", "t":1.0}"#),
            Some(r#"http://h/v1/messages {"x": {"model":"a"}, "model" : "b", "t":1.0}"#.into())
        );
        assert_eq!(
            edited("http://h/v1beta/models/a:generateContent?alt=a", "{}"),
            Some("http://h/v1beta/models/b:generateContent?alt=a {}".into())
        );
        assert_eq!(edited("http://h/v1/messages", "{}"), None);
    }
}
