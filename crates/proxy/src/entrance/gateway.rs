//! The reverse proxy.

use std::sync::Arc;

use http::{Method, StatusCode};
use serde_json::json;

use super::{Guard, Route, TOKEN_HEADER};
use crate::body::{Request, Response, error_response, json_response};
use crate::layers::Stacks;
use crate::server::Handler;

pub(crate) struct Gateway {
    pub(crate) routes: Vec<Route>,
    pub(crate) stacks: Stacks,
    pub(crate) guard: Option<Arc<dyn Guard>>,
}

impl Handler for Gateway {
    async fn handle(&self, mut request: Request) -> Response {
        let secret = request.headers_mut().remove(TOKEN_HEADER);
        let secret = secret.and_then(|secret| secret.to_str().map(str::to_owned).ok());
        if let Some(guard) = self.guard.as_ref().filter(|_| !asks_for_health(&request))
            && let Err(denial) = guard.admit(secret).await
        {
            return denial.response();
        }
        let route = match find_route(&self.routes, &request) {
            Ok(route) => route,
            Err(own_answer) => return *own_answer,
        };
        match route.readdress(&mut request) {
            Ok(()) => self.stacks.watched.answer(request).await,
            Err(error) => error_response(StatusCode::BAD_REQUEST, &error.to_string()),
        }
    }
}

/// A named route wins over the default one. A request that none takes is answered here.
pub(crate) fn find_route<'a>(
    routes: &'a [Route],
    request: &Request,
) -> Result<&'a Route, Box<Response>> {
    let path = request.uri().path();
    if asks_for_health(request) {
        return Err(json_response(StatusCode::OK, &json!({ "status": "ok" })).into());
    }
    let matching = routes.iter().filter(|route| route.remainder(path).is_some());
    matching.min_by_key(|route| route.name().is_none()).ok_or_else(|| no_route(routes, path).into())
}

fn asks_for_health(request: &Request) -> bool {
    request.uri().path() == "/healthz" && matches!(*request.method(), Method::GET | Method::HEAD)
}

fn no_route(routes: &[Route], path: &str) -> Response {
    let routes: Vec<_> = routes.iter().map(Route::to_string).collect();
    let message = format!(
        "no route for {path}; start the path with the name of one of these: {}",
        routes.join(", ")
    );
    error_response(StatusCode::NOT_FOUND, &message)
}
