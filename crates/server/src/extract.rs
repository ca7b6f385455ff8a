//! Like axum's `Query` and `Json`, but a mistake is refused in the API's own form.

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use http::request::Parts;
use serde::de::DeserializeOwned;

use crate::refusal::Refusal;

pub(crate) struct Params<T>(pub(crate) T);

pub(crate) struct Payload<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let query =
            Query::try_from_uri(&request.uri).map_err(|it| Refusal::malformed(it.body_text()));
        query.map(|Query(params)| Self(params))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Payload<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        match Json::<T>::from_request(request, state).await {
            Ok(Json(payload)) => Ok(Self(payload)),
            Err(rejection) => Err(Refusal::malformed(rejection.body_text())),
        }
    }
}
